// Gathers one tick's writes, submits and reads into a batch, sends it, and settles its promise when the GPU is done.
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import { MIB } from '../../base/bytes.js';
import { Op, Stream, type Vulkan, type Words } from '../../binding/index.js';
import { addBarrier, Work } from './barriers.js';
import { UseTracker } from './use-tracker.js';
import type { Quirks } from '../adapter/quirks.js';

// A batch leaves early once it is this large, so that the GPU works while the rest is prepared.
const BATCH_WORDS = 1 << 15;
const BATCH_BYTES = 2 * MIB;
// The high-water mark: past any of these, the caller blocks until the GPU catches up.
const MAX_PENDING_BATCHES = 256;
const MAX_PENDING_BYTES = 512 * MIB;
// What the driver keeps for one recorded word, roughly.
const BYTES_PER_WORD = 32;

/** Something that goes back to a pool once the GPU is done with it. */
export interface Recyclable {
  /** What to destroy, where it is not to be pooled. */
  readonly handles: readonly number[];
  recycle(): void;
}

export type Trash = number | Recyclable;

class Batch {
  bytes = 0;
  readonly trash: Trash[] = [];
  readonly readers: (() => void)[] = [];
  done: Promise<void> | undefined;
  resolve: (() => void) | undefined;
  reject: ((error: Error) => void) | undefined;

  constructor(readonly serial: number) {}

  promise(): Promise<void> {
    return (this.done ??= new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    }));
  }
}

export class Queue {
  /** The open batch's commands. Declare each use to `tracker` first, and call `commit` afterwards. */
  readonly stream = new Stream();
  readonly tracker = new UseTracker(this.stream);
  /** Runs before `stream`: one barrier for all of the batch's new images. */
  readonly #prologue = new Stream();
  completedSerial = 0;
  lost: Error | undefined;
  closed = false;
  #open = new Batch(1);
  readonly #inFlight: Batch[] = [];
  #pendingBytes = 0;
  #flushScheduled = false;
  #watching = false;
  #pollUntil = 0;
  /** What was disposed during a callback, whose commands may still use it. */
  #held: { trash: Trash[]; bytes: number; jobs: (() => void)[] } | undefined;

  constructor(
    private readonly vulkan: Vulkan,
    private readonly quirks: Quirks,
    private readonly afterDriverCalls: () => void,
  ) {}

  get openSerial(): number {
    return this.#open.serial;
  }

  /** The last batch that has any commands. */
  get lastSerial(): number {
    return this.#open.serial - (this.#hasOpenWork() ? 0 : 1);
  }

  /** Readies a new image for its first use. */
  enterLayout(image: number, aspects: number): void {
    const prologue = this.#prologue;
    if (prologue.length === 0) prologue.words[prologue.op(Op.EnterLayout, 1)] = 0;
    const at = prologue.extend(2);
    prologue.words[at] = image;
    prologue.words[at + 1] = aspects;
    prologue.words[1]++;
  }

  /** Runs `reader` as soon as the open batch is done, with what the batch wrote visible to the host. */
  afterBatch(reader: () => void): void {
    this.#open.readers.push(reader);
  }

  /** Settles with the open batch. Ask before `commit`, which may start another. */
  batchDone(): Promise<void> {
    return this.lost ? Promise.reject(this.lost) : this.#open.promise();
  }

  /** Ends a run of commands that holds on to `bytes` of memory until it is done. */
  commit(bytes = 0): void {
    this.#open.bytes += bytes;
    if (this.stream.length >= BATCH_WORDS || this.#open.bytes >= BATCH_BYTES) {
      this.flush();
    } else if (!this.#flushScheduled) {
      this.#flushScheduled = true;
      void Promise.resolve().then(this.#scheduledFlush);
    }
  }

  /** Appends the segments of a recording, whose data holds on to `bytes` of memory, and commits them. */
  append(segments: readonly Words[], bytes: number): void {
    if (segments.length === 1 && segments[0].length < BATCH_WORDS) {
      this.stream.append(segments[0]);
      this.commit(bytes);
    } else {
      this.#open.bytes += bytes;
      this.flush(segments);
    }
  }

  readonly #scheduledFlush = (): void => {
    this.#flushScheduled = false;
    if (this.#hasOpenWork()) this.flush();
  };

  #hasOpenWork(): boolean {
    return this.stream.length > 0 || this.#open.done !== undefined || this.#open.trash.length > 0;
  }

  /** Sends the open batch, with `recorded` at its end, or a command buffer whose writes the host does not read. */
  flush(recorded: readonly Words[] = [], commandBuffer = 0): void {
    const batch = this.#open;
    const head: Words[] = this.#prologue.length > 0 ? [this.#prologue, this.stream] : [this.stream];
    const segments = [...recorded];
    if (batch.readers.length > 0) (segments.length > 0 ? segments : head).push(HOST_BARRIER);
    for (const { length } of head) batch.bytes += length * BYTES_PER_WORD;
    for (const { length } of segments) batch.bytes += length * BYTES_PER_WORD;
    this.#open = new Batch(batch.serial + 1);
    this.#inFlight.push(batch);
    this.#pendingBytes += batch.bytes;
    try {
      if (this.lost) throw this.lost;
      this.vulkan.submit(head, segments, commandBuffer);
      this.#collect();
      while (this.#isPastHighWater()) this.#waitForOldest();
    } catch (error) {
      this.#lose(error);
    }
    this.stream.clear();
    this.#prologue.clear();
    this.#pollUntil = performance.now() + this.quirks.pollMilliseconds;
    if (!this.#watching) this.#watchAgain();
  }

  /** Blocks until the batch `serial` is done. */
  waitFor(serial: number): void {
    if (serial >= this.#open.serial) this.flush();
    try {
      while (this.#inFlight.length > 0 && this.completedSerial < serial) this.#waitForOldest();
    } catch (error) {
      this.#lose(error);
    }
    if (this.lost) throw this.lost;
  }

  #waitForOldest(): void {
    this.vulkan.waitSync(this.#inFlight[0].serial);
    this.#collect();
  }

  #isPastHighWater(): boolean {
    const count = this.#inFlight.length;
    return count > MAX_PENDING_BATCHES || (count > 1 && this.#pendingBytes > MAX_PENDING_BYTES);
  }

  #watchAgain(): void {
    this.#watching = this.#inFlight.length > 0;
    if (!this.#watching) return;
    if (performance.now() < this.#pollUntil) setImmediate(this.#watch);
    else this.vulkan.wait(this.#inFlight[0].serial).then(this.#watch, this.#lose);
  }

  readonly #watch = (): void => {
    try {
      if (this.#inFlight.length > 0) {
        if (this.quirks.runsOnCpu) this.vulkan.yieldCore();
        this.#collect();
      }
      // Work that the host has seen finish needs no barrier. Only here is no submit or transfer half recorded.
      if (this.#inFlight.length === 0 && this.stream.length === 0) this.tracker.forget();
      this.#watchAgain();
    } catch (error) {
      this.#lose(error);
    }
  };

  #collect(): void {
    const completed = this.vulkan.completed();
    while (this.#inFlight.length > 0 && this.#inFlight[0].serial <= completed) {
      const batch = this.#inFlight[0];
      for (const reader of batch.readers) reader();
      this.#discard(batch.trash);
      this.#inFlight.shift();
      this.#pendingBytes -= batch.bytes;
      this.completedSerial = batch.serial;
      this.afterDriverCalls();
      batch.resolve?.();
    }
  }

  // A batch that failed leaves contents unknown, so any failure here ends the device.
  readonly #lose = (error: unknown): void => {
    this.lost ??= error as Error;
    for (const batch of this.#inFlight.splice(0)) batch.reject?.(this.lost);
  };

  /** Settles once everything so far is done. */
  idle(): Promise<void> {
    if (this.#hasOpenWork()) this.flush();
    if (this.lost) return Promise.reject(this.lost);
    return this.#inFlight.at(-1)?.promise() ?? Promise.resolve();
  }

  /** Destroys or recycles handles once no command can still use them, those of a running callback included. */
  retire(handles: readonly Trash[], bytes: number): void {
    if (!this.#held) return this.retireNow(handles, bytes);
    for (const handle of handles) this.#held.trash.push(handle);
    this.#held.bytes += bytes;
  }

  /** As `retire`, but without waiting for a running callback, whose commands must not use these handles. */
  retireNow(handles: readonly Trash[], bytes: number): void {
    if (this.closed || this.lost || handles.length === 0) return;
    const batch = this.#hasOpenWork() ? this.#open : this.#inFlight.at(-1);
    if (!batch) return this.#discard(handles);
    for (const handle of handles) batch.trash.push(handle);
    if (batch === this.#open) return this.commit(bytes);
    batch.bytes += bytes;
    this.#pendingBytes += bytes;
  }

  #discard(handles: readonly Trash[]): void {
    for (const each of handles) {
      if (typeof each === 'number') this.vulkan.destroy(each);
      else each.recycle();
    }
  }

  /** Puts off every `retire` until `stopHolding`, while a callback records. */
  hold(): void {
    this.#held = { trash: [], bytes: 0, jobs: [] };
  }

  /** Runs `job` once the callback that is recording, if one is, has been submitted or dropped. */
  afterHolding(job: () => void): void {
    if (this.#held) this.#held.jobs.push(job);
    else job();
  }

  stopHolding(): void {
    const held = this.#held;
    this.#held = undefined;
    if (!held) return;
    for (const job of held.jobs) job();
    this.retireNow(held.trash, held.bytes);
  }

  close(): void {
    this.closed = true;
  }
}

const HOST_BARRIER = new Stream();
addBarrier(HOST_BARRIER, Work.Transfer | Work.Compute, Work.Host);
