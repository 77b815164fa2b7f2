import { types } from 'node:util';
import { expected } from './check.js';

/** Binary data in any of JavaScript's containers. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
}

/** The same memory, as bytes. A detached array is refused, since it is empty. */
export function bytesOf(value: unknown, path: string): Uint8Array {
  if (!isBytes(value) || value.byteLength === 0) {
    throw expected(path, 'a typed array or an ArrayBuffer that is neither empty nor detached', value);
  }
  if (value instanceof Uint8Array) return value;
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

/** Truly empty, and not detached, which only an attempt to use it shows. */
export function isEmptyArray(value: unknown): boolean {
  try {
    return ArrayBuffer.isView(value) && value.byteLength === 0 && new Uint8Array(value.buffer, 0, 0).length === 0;
  } catch {
    return false;
  }
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

export const MIB = 2 ** 20;
