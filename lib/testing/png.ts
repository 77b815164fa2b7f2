import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { limitOpenFiles, replaceFile } from '../base/files.js';
import type { Rgba } from './rgba.js';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

/** The file's own bytes, whatever its colour profile says. */
export async function readPng(path: string): Promise<Rgba> {
  // From memory, as sharp would remember a path's old contents.
  const [file, { default: sharp }] = await Promise.all([limitOpenFiles(() => readFile(path)), import('sharp')]);
  if (file.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER) {
    throw new Error('it is a Git LFS pointer, not the picture. Fetch that with `git lfs pull`.');
  }
  const decoder = sharp(file, { ignoreIcc: true }).toColourspace('srgb').ensureAlpha();
  const { data, info } = await decoder.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

export async function encodePng({ width, height, data }: Rgba): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  return sharp(data, { raw: { width, height, channels: 4 } })
    .png({ adaptiveFiltering: true })
    .toBuffer();
}

export async function writePng(path: string, picture: Rgba): Promise<void> {
  const bytes = await encodePng(picture);
  await mkdir(dirname(path), { recursive: true });
  await replaceFile(path, bytes);
}
