import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { filter } from 'scoria/filters';
import sharp from 'sharp';
import { useFolder } from '../support/folder.js';
import { fullScale, reference } from './reference.js';

export function noise(width, height, { channels = 4, Type = Uint8Array, seed = 1 } = {}) {
  const data = new Type(width * height * channels);
  const scale = Type === Float32Array ? 1 : fullScale(data) + 1;
  for (let i = 0, state = seed; i < data.length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    data[i] = ((state >>> 8) / 2 ** 24) * scale;
  }
  return { width, height, channels, data };
}

export function paint(width, height, colorAt, Type = Uint8Array) {
  const channels = colorAt(0, 0).length;
  const data = new Type(width * height * channels);
  for (let i = 0; i < width * height; i++) data.set(colorAt(i % width, Math.floor(i / width)), i * channels);
  return { width, height, channels, data };
}

export function pixelAt({ width, height, data }, x, y) {
  const channels = data.length / width / height;
  return [...data.subarray((y * width + x) * channels, (y * width + x + 1) * channels)];
}

/** `tolerance` is in the data's own units. */
export function assertClose(actual, wanted, tolerance) {
  assert.deepEqual(
    [actual.width, actual.height, actual.data.length],
    [wanted.width, wanted.height, wanted.data.length],
  );
  const channels = wanted.data.length / wanted.width / wanted.height;
  for (let i = 0; i < wanted.data.length; i++) {
    const pixel = Math.floor(i / channels);
    // Where alpha has cancelled to nothing, the colour is one rounding error over another.
    if (Math.abs(wanted.alpha?.[pixel]) < 1 / 512 && i % channels < channels - 1) continue;
    const allowed = tolerance * (actual.data instanceof Float32Array ? Math.max(1, Math.abs(wanted.data[i])) : 1);
    if (Math.abs(actual.data[i] - wanted.data[i]) <= allowed) continue;
    const place = `(${pixel % wanted.width}, ${Math.floor(pixel / wanted.width)}), channel ${i % channels}`;
    assert.fail(`at ${place}: expected ${wanted.data[i]}, received ${actual.data[i]}`);
  }
}

export function chainOf(gpu, input, chain, options) {
  return chain.reduce((each, [name, settings]) => each[name](settings), filter(gpu, input, options));
}

/** Half a level is the rounding itself. */
const TOLERANCES = { 255: 0.6, 65535: 16, 1: 5e-4 };

export async function assertMatchesReference(gpu, pixels, chain, options) {
  const result = await chainOf(gpu, pixels, chain, options).toPixels();
  assertClose(result, reference(pixels, chain, options), TOLERANCES[fullScale(pixels.data)]);
  return result;
}

/** Gives a function from a name to its path, in a folder that each test has to itself. */
export function useFiles() {
  const folder = useFolder();
  return (name = '') => join(folder.path, name);
}

/** As PNG and ICC store numbers. */
export function bigEndian(...words) {
  return Buffer.from(Uint32Array.from(words).buffer).swap32();
}

/** Adds a chunk after a PNG's header. */
export function withPngChunk(png, type, bytes) {
  const chunk = Buffer.concat([Buffer.from(type), Buffer.from(bytes)]);
  return Buffer.concat([
    png.subarray(0, 33),
    bigEndian(bytes.length),
    chunk,
    bigEndian(crc32(chunk)),
    png.subarray(33),
  ]);
}

/** These are 16x16 pixels of (200, 80, 60), from libavif's `avifenc`. The premultiplied one has alpha 128. */
export function avifFixture(name) {
  return readFileSync(new URL(`fixtures/${name}.avif`, import.meta.url));
}

export function withSharp({ width, height, channels, data }) {
  return sharp(data, { raw: { width, height, channels } });
}
