// The pieces of work that each contender does in its own way, and what each must produce.
import assert from 'node:assert/strict';
import { FRAME_CHECKS } from './frames/scenes.js';

/** One piece of work, set up and ready to be repeated. */
export interface Trial {
  run(): unknown;
  /** What the last run produced; not timed. */
  output(): Promise<Uint8Array> | Uint8Array;
}

/** Draw i fills pixel i of a square target, wrapping round, with the red of choice i mod `CHOICES`. */
export const SIDE = 256;
export const CHOICES = 13;
export const redOf = (choice: number): number => (choice + 1) * 16;

export const choices = <T>(make: (red: number) => T): T[] => Array.from({ length: CHOICES }, (_, i) => make(redOf(i)));

/** A trial whose run gives its own output, and may reuse the last. */
export function keepingResult(run: (last: Uint8Array | undefined) => Promise<Uint8Array>): Trial {
  let last: Uint8Array | undefined;
  return { run: async () => (last = await run(last)), output: () => last as Uint8Array };
}

export const WRITE_BYTES = 64;
export const RESOURCE_SIDE = 32;
export const HEAVY = { width: 3840, height: 2160 };

export function pattern(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let i = 0; i < length; i++) bytes[i] = (i * 31 + (i >> 11)) & 0xff;
  return bytes;
}

/** The width of a 16:9 picture. */
export const widthFor = (height: number): number => (height * 16) / 9;

function drawn(draws: number): Uint8Array {
  const pixels = new Uint32Array(SIDE * SIDE);
  for (let i = 0; i < draws; i++) pixels[i % pixels.length] = 0xff00_0000 | redOf(i % CHOICES);
  return new Uint8Array(pixels.buffer);
}

const equals =
  (expected: (size: number) => Uint8Array) =>
  (output: Uint8Array, size: number): void => {
    assert.ok(Buffer.compare(output, expected(size)) === 0, 'wrong output');
  };
const words = (value: number, count: number): Uint8Array => new Uint8Array(new Uint32Array(count).fill(value).buffer);
const checkDraws = equals(drawn);
const checkPicture = equals((height) => pattern(widthFor(height) * height * 4));
const checkResource = equals(() => pattern(RESOURCE_SIDE ** 2 * 4));

/** The heavy shader writes its fragment's width and height into green and blue. */
function checkHeavy(output: Uint8Array, side: number): void {
  assert.equal(output.length, HEAVY.width * HEAVY.height * 4);
  for (let i = 0; i < output.length; i += 4) assert.ok(output[i + 1] === side && output[i + 2] === side, 'wrong rate');
}

export const CHECKS = {
  ...FRAME_CHECKS,
  constants: checkDraws,
  rawConstants: checkDraws,
  recording: checkDraws,
  textures: checkDraws,
  vertexBuffers: checkDraws,
  uniformOffsets: checkDraws,
  pipelines: checkDraws,
  passes: checkDraws,
  submits: checkDraws,
  list: checkDraws,
  roundTrip: checkDraws,
  transfer: checkPicture,
  transferInto: checkPicture,
  heavy: checkHeavy,
  dispatches: equals((count) => words(count, 64)),
  createBuffers: checkResource,
  createImages: checkResource,
  writes: equals((count) => pattern(count * WRITE_BYTES)),
  reads: equals(() => pattern(WRITE_BYTES)),
  coldPipelines: equals(() => words(1, 64)),
  warmPipelines: equals(() => words(1, 64)),
};

export type WorkName = keyof typeof CHECKS;
export type Job = readonly [work: WorkName, size: number];

/** What a contender's file exports by default. It leaves out the work that it cannot do. */
export type Contender = (adapter: string) => Promise<Works> | Works;
export type Works = Partial<Record<WorkName, (size: number) => Promise<Trial> | Trial>>;
