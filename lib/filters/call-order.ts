// Keeps the calls on an image in order while a filter has yet to record its write to it.
//
// The device runs work in the order in which it is recorded, but a filter that waits for a file or for the compiler
// records late. So it takes a turn on the image, and until that has come the image's own methods queue up behind it.
import { types } from 'node:util';
import { type Bytes, bytesOf } from '../base/bytes.js';
import type { Device, Image, ImageReadOptions, Region } from '../index.js';

const DEFERRED_METHODS = ['read', 'write', 'dispose'] as const;

/** For each image that has calls waiting, a promise that resolves once the last of them has been recorded. */
const lastTurns = new WeakMap<Image, Promise<unknown>>();

/** A submit cannot be put off, as its callback runs at once. So it is refused the image. Each value ends that refusal. */
const reservations = new WeakMap<Image, () => void>();
const RESERVED =
  'is still to be written by a filter that is waiting for its file or its compiler; await `toImage` first';

export function hasWaitingCalls(image: Image): boolean {
  return lastTurns.has(image);
}

/** Throws what `image.write` would, by writing to an image of the same shape. */
function checkWrite(gpu: Device, { width, height, format, mipLevels }: Image, data: Bytes, region?: Region): void {
  const twin = gpu.createImage({ width, height, format, mipLevels, uninitialized: true });
  try {
    twin.write(data, region);
  } finally {
    twin.dispose();
  }
}

/** Keeps the array's type, which decides how half floats are read. A Buffer's own `slice` would share its memory. */
function copyOf(data: Bytes): Bytes {
  return Uint8Array.prototype.slice.call(types.isTypedArray(data) ? data : bytesOf(data, 'data'));
}

function deferMethods(gpu: Device, image: Image): void {
  const methods: Pick<Image, (typeof DEFERRED_METHODS)[number]> = {
    read: ((options?: ImageReadOptions) => inTurn(gpu, image, () => image.read(options))) as Image['read'],
    write(data, region) {
      checkWrite(gpu, image, data, region);
      const copy = { data: copyOf(data), region: { ...region } };
      // Only a device that is lost or disposed fails now, and the filter reports that.
      inTurn(gpu, image, () => image.write(copy.data, copy.region)).catch(() => undefined);
    },
    dispose: () => void inTurn(gpu, image, () => image.dispose()),
  };
  if (!reservations.has(image)) reservations.set(image, image.reserve(RESERVED));
  for (const name of DEFERRED_METHODS) Object.defineProperty(image, name, { value: methods[name], configurable: true });
}

function restoreMethods(image: Image): void {
  reservations.get(image)?.();
  reservations.delete(image);
  for (const name of DEFERRED_METHODS) Reflect.deleteProperty(image, name);
}

/** Calls `record` once `ready` has settled and every earlier call on the image has been recorded. */
export function inTurn<T>(
  gpu: Device,
  image: Image,
  record: () => T | Promise<T>,
  ready?: Promise<unknown>,
): Promise<T> {
  const turn: Promise<unknown> = Promise.allSettled([lastTurns.get(image), ready]);
  lastTurns.set(image, turn);
  deferMethods(gpu, image);
  return turn.then(() => {
    restoreMethods(image);
    try {
      return record();
    } finally {
      if (lastTurns.get(image) === turn) lastTurns.delete(image);
      else deferMethods(gpu, image);
    }
  });
}
