import { ValidationError } from '../base/errors.js';
import type { RecordedCommands } from './generated/types.js';
import { Op } from './ops.js';

const INITIAL_WORDS = 1 << 12;
const RETAINED_WORDS = 1 << 22;
const MAX_WORDS = 1 << 26;

/** The most that one submit or command list may hold, in bytes. */
export const MAX_SUBMIT_BYTES = MAX_WORDS * 4;

export function submitTooLarge(): ValidationError {
  return new ValidationError('cmd', 'one submit holds at most 256 MiB of commands; split it into several');
}

/** A place between two operations. */
export interface Place {
  readonly words: number;
  readonly calls: number;
}

const START: Place = { words: 0, calls: 0 };

/** What the addon replays. */
export interface Words {
  readonly words: Uint32Array;
  readonly length: number;
  /** The name and the arguments of each call that `Op.Call` and a chained `Op.BeginRendering` consume. */
  readonly calls: readonly unknown[];
}

/** A view of the operations between two places, which is good until the words change. */
export function wordsBetween({ words, calls }: Words, from: Place = START, to: Place): Words {
  return {
    words: words.subarray(from.words, to.words),
    length: to.words - from.words,
    calls: calls.slice(from.calls, to.calls),
  };
}

/** Commands as 32-bit words in a reused array, which the addon replays in one call. */
export class Stream implements Words {
  words = new Uint32Array(INITIAL_WORDS);
  floats = new Float32Array(this.words.buffer);
  bytes = new Uint8Array(this.words.buffer);
  length = 0;
  // Quicker to read than the length of `words`.
  #capacity = INITIAL_WORDS;
  readonly calls: unknown[] = [];

  /** Appends an operation and gives the index of its first operand. This may replace `words`. */
  op(op: Op, operands: number): number {
    const at = this.length;
    if (at + operands >= this.#capacity) this.#grow(at + operands + 1);
    this.length = at + operands + 1;
    this.words[at] = op;
    return at + 1;
  }

  /** Appends words to the last operation and gives the index of the first. This may replace `words`. */
  extend(count: number): number {
    const at = this.length;
    if (at + count > this.#capacity) this.#grow(at + count);
    this.length = at + count;
    return at;
  }

  /** Appends an operation whose first operands are a buffer and an offset, and gives the index of the next. */
  opOnBuffer(op: Op, buffer: number, offset: number, moreOperands: number): number {
    const at = this.op(op, 3 + moreOperands);
    this.words[at] = buffer;
    this.setSize(at + 1, offset);
    return at + 3;
  }

  /** Fills two words with a `VkDeviceSize`. */
  setSize(at: number, size: number): void {
    this.words[at] = size;
    this.words[at + 1] = size < 2 ** 30 ? 0 : size / 2 ** 32;
  }

  call<Name extends keyof RecordedCommands>(name: Name, args: RecordedCommands[Name]): void {
    this.op(Op.Call, 0);
    this.calls.push(name, args);
  }

  get end(): Place {
    return { words: this.length, calls: this.calls.length };
  }

  append({ words, length, calls }: Words): void {
    if (length === 0) return;
    const at = this.extend(length);
    this.words.set(words.subarray(0, length), at);
    for (const value of calls) this.calls.push(value);
  }

  copy(): Words {
    return { words: this.words.slice(0, this.length), length: this.length, calls: [...this.calls] };
  }

  truncate({ words, calls }: Place): void {
    this.length = words;
    this.calls.length = calls;
  }

  clear(): void {
    // A huge array is kept only while it goes on being needed.
    const oversized = this.words.length > Math.max(RETAINED_WORDS, this.length * 4);
    this.length = 0;
    if (this.calls.length > 0) this.calls.length = 0;
    if (oversized) this.#resize(INITIAL_WORDS);
  }

  #grow(needed: number): void {
    if (needed > MAX_WORDS) throw submitTooLarge();
    this.#resize(Math.min(Math.max(needed, this.words.length * 2), MAX_WORDS));
  }

  #resize(capacity: number): void {
    const words = new Uint32Array(capacity);
    words.set(this.words.subarray(0, this.length));
    this.words = words;
    this.#capacity = capacity;
    this.floats = new Float32Array(words.buffer);
    this.bytes = new Uint8Array(words.buffer);
  }
}
