// A scene and its samples as one small file: the scene as JSON, a line break, and the channels as floats.
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { CHANNELS } from './scene-shaders.js';

export const SCENE_FOLDER = fileURLToPath(new URL('../fixtures/scenes', import.meta.url));

export function encodeRecording(scene, channels) {
  const bytes = Buffer.concat([
    Buffer.from(`${JSON.stringify(scene)}\n`),
    ...channels.map(({ buffer }) => Buffer.from(buffer)),
  ]);
  return brotliCompressSync(bytes);
}

export function decodeRecording(file) {
  const bytes = brotliDecompressSync(file);
  const end = bytes.indexOf('\n');
  const values = new Float32Array(Uint8Array.from(bytes.subarray(end + 1)).buffer);
  const length = values.length / CHANNELS.length;
  return {
    scene: JSON.parse(bytes.subarray(0, end)),
    channels: CHANNELS.map((_, i) => values.slice(i * length, (i + 1) * length)),
  };
}
