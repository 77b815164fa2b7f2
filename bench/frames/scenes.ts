// Frames shaped like those of real renderers, as plain data, with the pixels or values that each must produce.
// Every frame draws item i into cell i of a square target, so that one pixel of each cell shows whether it was right.
import assert from 'node:assert/strict';

export const FRAME_SIDE = 1024;
export const CELL = 8;
export const MATERIALS = 500;
export const TEXTURE_SIDE = 64;

export const times = <T>(length: number, make: (i: number) => T): T[] => Array.from({ length }, (_, i) => make(i));

/** The top left corner of a cell, in pixels. */
function cornerOf(item: number, cell = CELL): [number, number] {
  const across = FRAME_SIDE / cell;
  return [(item % across) * cell, Math.floor(item / across) * cell];
}

const toClip = (pixels: number): number => (pixels * 2) / FRAME_SIDE - 1;

/** Takes the unit cube to a square of the target, in Vulkan's clip space. */
export function placement([x, y]: readonly number[], side: number, z = 0.25): Float32Array {
  const scale = (side * 2) / FRAME_SIDE;
  return Float32Array.of(scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, 0.5, 0, toClip(x), toClip(y), z, 1);
}

const levelOf = (material: number): number => (material * 37) % 251;

/** One grey all over. */
export function texelsOf(material: number, side = TEXTURE_SIDE): Uint8Array {
  return new Uint8Array(side * side * 4).fill(levelOf(material));
}

/** A unit cube. A vertex is a position, a normal and texture coordinates. */
export const CUBE = {
  stride: 32,
  vertices: Float32Array.from(
    times(24, (i) => {
      const [axis, far, u, v] = [i >> 3, (i >> 2) & 1, i & 1, (i >> 1) & 1];
      const along = (values: number[]): number[] => times(3, (k) => values[(k - axis + 3) % 3]);
      return [...along([far, u, v]), ...along([far * 2 - 1, 0, 0]), u, v];
    }).flat(),
  ),
  indices: Uint16Array.from(times(36, (i) => Math.floor(i / 6) * 4 + [0, 1, 2, 2, 1, 3][i % 6])),
};

export interface SceneObject {
  readonly model: Float32Array;
  /** A 3x3 matrix. */
  readonly normal: Float32Array;
  readonly tint: Float32Array;
  /** Indices of materials. Nearly every object has a pair of its own. */
  readonly albedo: number;
  readonly detail: number;
}

export function sceneObject(i: number): SceneObject {
  return {
    model: placement(cornerOf(i), CELL),
    normal: Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, (i % 200) / 255),
    tint: Float32Array.of(1, 1 - (i % 2) / 2, 1, 1),
    albedo: i % MATERIALS,
    detail: (i * 7 + Math.floor(i / MATERIALS)) % MATERIALS,
  };
}

function objectColor(i: number): number[] {
  const { albedo, detail, tint } = sceneObject(i);
  return [levelOf(albedo), levelOf(detail) * tint[1], i % 200];
}

/** The unit square, as two triangles. */
const SQUARE = [
  [0, 0],
  [1, 0],
  [0, 1],
  [0, 1],
  [1, 0],
  [1, 1],
];

export const BONES = 64;
const CHARACTER_CELL = 16;

/** Each bone moves one small square, whose depth is its shade. A vertex is a corner and a bone's index. */
export const SKIN = Float32Array.from(times(BONES * 6, (i) => [...SQUARE[i % 6], Math.floor(i / 6)]).flat());

function boneCorner(character: number, bone: number): number[] {
  const [x, y] = cornerOf(character, CHARACTER_CELL);
  return [x + (bone % 8) * 2, y + (bone >> 3) * 2];
}

export function bonesOf(character: number): Float32Array[] {
  return times(BONES, (bone) => placement(boneCorner(character, bone), 2, ((character + bone) % 255) / 255));
}

export const TENSORS = 300;
export const TENSOR_WORDS = 1024;

/** The two inputs and the output of a node, all different. */
export function nodeOf(i: number): [number, number, number] {
  const first = Math.imul(i + 1, 0x9e37_79b1) >>> 8;
  return [first % TENSORS, (first + 1 + (i % 97)) % TENSORS, (first + 100 + (i % 193)) % TENSORS];
}

export const tensorOf = (index: number): Uint32Array => Uint32Array.from(times(TENSOR_WORDS, (i) => index * 7919 + i));

export const DEFERRED = {
  cascades: 4,
  casters: 500,
  shadowSide: 512,
  variants: 8,
  lights: 256,
  lightSide: 64,
  postPasses: 12,
};

export const lightOf = (i: number): { model: Float32Array; color: Float32Array } => ({
  model: placement(cornerOf(i, DEFERRED.lightSide), DEFERRED.lightSide),
  color: Float32Array.of(1, 1, 1, 1),
});

export const SPRITES = { perLayer: 50, perDraw: 5, stride: 12 };

/** A vertex is a position in clip space, and a shade. */
export function layerVertices(layer: number): Float32Array {
  return Float32Array.from(
    times(SPRITES.perLayer * 6, (i) => {
      const sprite = layer * SPRITES.perLayer + Math.floor(i / 6);
      const [x, y] = cornerOf(sprite);
      const [u, v] = SQUARE[i % 6];
      return [toClip(x + CELL * u), toClip(y + CELL * v), (sprite % 255) / 255];
    }).flat(),
  );
}

export const STREAMING = { side: 128, perFrame: 50 };

/** A tile is a square with its corner and its side, in clip space. */
export const tileOf = (i: number): Float32Array =>
  Float32Array.of(...cornerOf(i).map(toClip), (CELL * 2) / FRAME_SIDE, 0);

export const ARRAY_TEXTURES = 1000;

function checkPixel(output: Uint8Array, [x, y]: readonly number[], expected: readonly number[]): void {
  const at = (y * FRAME_SIDE + x) * 4;
  const isNear = expected.every((value, channel) => Math.abs(output[at + channel] - value) <= 1);
  assert.ok(isNear, `pixel ${x}, ${y} is ${output.subarray(at, at + 3).join()}, not ${expected.join()}`);
}

const eachCell =
  (colorOf: (i: number) => number[]) =>
  (output: Uint8Array, count: number): void => {
    for (let i = 0; i < count; i++)
      checkPixel(
        output,
        cornerOf(i).map((edge) => edge + CELL / 2),
        colorOf(i),
      );
  };

function checkGraph(output: Uint8Array, nodes: number): void {
  const tensors = times(TENSORS, tensorOf);
  for (const [a, b, sum] of times(nodes, nodeOf))
    tensors[sum] = tensors[a].map((value, i) => value * 3 + tensors[b][i]);
  assert.ok(Buffer.concat(tensors.map(({ buffer }) => new Uint8Array(buffer))).equals(output), 'wrong tensors');
}

const checkObjects = eachCell(objectColor);
const checkArray = eachCell((i) => [levelOf(i % ARRAY_TEXTURES)]);

export const FRAME_CHECKS = {
  objects: checkObjects,
  objectList: checkObjects,
  stereoObjects(output: Uint8Array, count: number): void {
    checkObjects(output, count);
    // The second eye sees each object one cell lower.
    checkObjects(output.subarray((FRAME_SIDE + CELL) * FRAME_SIDE * 4), count);
  },
  skinning(output: Uint8Array, characters: number): void {
    for (let i = 0; i < characters * BONES; i++) {
      const [character, bone] = [Math.floor(i / BONES), i % BONES];
      checkPixel(output, boneCorner(character, bone), [(character + bone) % 255]);
    }
  },
  graph: checkGraph,
  besideOneTexture: eachCell(() => [levelOf(1)]),
  besideArray: checkArray,
  besideTable: checkArray,
  deferred: eachCell((i) => objectColor(i).map((value, channel) => value + (channel === 2 ? DEFERRED.postPasses : 0))),
  sprites: eachCell((i) => [levelOf(Math.floor(i / SPRITES.perDraw) % MATERIALS), i % 255]),
  streaming: eachCell((i) => [levelOf(i)]),
};
