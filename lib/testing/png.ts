import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { replaceFile } from '../base/files.js';
import type { Rgba } from './rgba.js';

/** The file's own bytes, whatever its colour profile says. */
export async function readPng(path: string): Promise<Rgba> {
  // From memory, as sharp would remember a path's old contents.
  const [file, { default: sharp }] = await Promise.all([readFile(path), import('sharp')]);
  const decoder = sharp(file, { ignoreIcc: true }).toColourspace('srgb').ensureAlpha();
  const { data, info } = await decoder.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

export async function writePng(path: string, { width, height, data }: Rgba): Promise<void> {
  const { default: sharp } = await import('sharp');
  const encoder = sharp(data, { raw: { width, height, channels: 4 } }).png({ adaptiveFiltering: true });
  await mkdir(dirname(path), { recursive: true });
  await replaceFile(path, await encoder.toBuffer());
}
