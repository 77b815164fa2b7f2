// Makes KTX2 files, and reads textures as a shader sees them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { deflateSync } from 'node:zlib';

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A Zstandard frame of one raw block. */
const zstdFrame = (data) =>
  Buffer.concat([
    words(0xfd2fb528),
    Buffer.of(0xa0),
    words(data.length),
    words((data.length << 3) | 1).subarray(0, 3),
    data,
  ]);

const SCHEMES = { none: [0, (data) => data], zstd: [2, zstdFrame], zlib: [3, deflateSync] };

/** `channels` lists the ids of 8-bit samples; 15 is alpha. */
export function makeKtx2({ vkFormat, size: [width, height = 0, depth = 0], levels, ...rest }) {
  const { layers = 0, faces = 1, levelCount = levels.length, srgb, channels = [], scheme = 'none', swizzle } = rest;
  const samples = channels.flatMap((id, i) => [(8 * i) | (7 << 16) | (id << 24), 0, 0, 255]);
  const blockBytes = 24 + 4 * samples.length;
  const descriptor = words(
    4 + blockBytes,
    0,
    2 | (blockBytes << 16),
    0x101 | ((srgb ? 2 : 1) << 16),
    0,
    0,
    0,
    ...samples,
  );
  const keys = swizzle ? Buffer.concat([words(16), Buffer.from(`KTXswizzle\0${swizzle}\0`)]) : Buffer.alloc(0);
  const [schemeId, compress] = SCHEMES[scheme];
  const stored = levels.map((level) => compress(level));
  const descriptorAt = 80 + 24 * levels.length;
  const keysAt = descriptorAt + descriptor.length;
  let at = keysAt + keys.length;
  const index = stored.flatMap(({ length }, i) => [(at += length) - length, 0, length, 0, levels[i].length, 0]);
  return Buffer.concat([
    Buffer.from('\xabKTX 20\xbb\r\n\x1a\n', 'latin1'),
    words(vkFormat, 1, width, height, depth, layers, faces, levelCount, schemeId),
    words(descriptorAt, descriptor.length, keysAt, keys.length, 0, 0, 0, 0, ...index),
    descriptor,
    keys,
    ...stored,
  ]);
}

let encoderModule;

function loadEncoder() {
  const folder = fileURLToPath(new URL('../../node_modules/@loaders.gl/textures/dist/libs', import.meta.url));
  // The encoder is CommonJS in a package of ES modules, so Node can neither import nor require it.
  const source = `${readFileSync(`${folder}/basis_encoder.js`, 'utf8')}; return BASIS;`;
  return compileFunction(source, ['require', '__dirname'])(createRequire(import.meta.url), folder)({ print() {} });
}

/** Has Binomial's encoder make a file with every mip level, from square RGBA images. */
export async function makeBasis(images, side, { codec, cube = false }) {
  const basis = await (encoderModule ??= loadEncoder());
  basis.initializeBasis();
  const encoder = new basis.BasisEncoder();
  encoder.setCreateKTX2File(true);
  encoder.setFormatMode(basis.basis_tex_format[codec].value);
  encoder.setKTX2UASTCSupercompression(true);
  encoder.setQualityLevel(255);
  encoder.setMipGen(true);
  encoder.setTexType(basis.basis_texture_type[cube ? 'cBASISTexTypeCubemapArray' : 'cBASISTexType2DArray'].value);
  images.forEach((image, i) => encoder.setSliceSourceImage(i, image, side, side, basis.ldr_image_type.cRGBA32.value));
  const file = new Uint8Array(1 << 18);
  const length = encoder.encode(file);
  encoder.delete();
  assert.ok(length > 0);
  return file.slice(0, length);
}

const FETCH = `#version 450
  #extension GL_EXT_samplerless_texture_functions : require
  layout(binding = 0) uniform texture2DArray source;
  layout(binding = 1) buffer Texels { vec4 texels[]; };
  void main() {
    uvec3 at = gl_WorkGroupID, size = gl_NumWorkGroups;
    texels[(at.z * size.y + at.y) * size.x + at.x] = texelFetch(source, ivec3(at), 0);
  }`;

/** One level of every layer, as RGBA floats. */
export async function fetchTexels(gpu, image, mipLevel) {
  const kernel = await gpu.createComputePipeline({ shader: FETCH });
  const groups = [Math.max(image.width >> mipLevel, 1), Math.max(image.height >> mipLevel, 1), image.layers];
  const Texels = gpu.createBuffer({ size: groups.reduce((a, b) => a * b, 16) });
  const source = image.createView({ dimension: '2d-array', mipLevel });
  await gpu.submit((cmd) => cmd.dispatch(kernel, { groups, bind: { source, Texels } }));
  const texels = new Float32Array(Texels.size / 4);
  await Texels.read({ into: texels });
  Texels.dispose();
  return texels;
}

export function noise(length, seed = 1) {
  return Buffer.alloc(length).map(() => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 24);
}

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const at = actual.findIndex((value, i) => !(Math.abs(value - expected[i]) <= tolerance));
  assert.equal(at, -1, `element ${at} is ${actual[at]}, not ${expected[at]}`);
}

export const toLinear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
