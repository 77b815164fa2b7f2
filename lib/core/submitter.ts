// Runs a caller's callback against the device's one recording, and hands the result to the queue.
import { ValidationError } from '../base/errors.js';
import type { Buffer } from './buffer.js';
import { CommandList } from './command-list.js';
import type { Core } from './core.js';
import { CommandEncoder, runCallback } from './encoder.js';
import { type Portion, portionsOf } from './parts.js';
import { type Recorded, Recording } from './recording.js';
import { checkResource, type Resource } from './resource.js';
import { Staging } from './staging.js';
import { readTimings, type Timings } from './timings.js';

/** What a submit resolves to. */
export interface SubmitResult {
  /** The GPU's time for each `cmd.time` label, in milliseconds; a label that is used twice is summed. */
  readonly timings: Timings;
}

/** Records commands. It must do so before it returns, and so cannot be async. */
export type Recorder = (cmd: CommandEncoder) => void;

const NO_TIMINGS: SubmitResult = Object.freeze({ timings: Object.freeze({}) });
const LIST_CHUNK_BYTES = 1 << 16;

export class Submitter {
  readonly recording: Recording;
  readonly #blockData: Staging;
  readonly alarms = new Map<Buffer, () => Error>();
  #busy = false;

  constructor(private readonly core: Core) {
    this.recording = new Recording(core);
    this.#blockData = new Staging(core);
  }

  submit(work: Recorder | CommandList): Promise<SubmitResult> {
    if (typeof work !== 'function') {
      const list = checkResource(work, CommandList, this.core, 'commands');
      this.#checkIdle();
      const { reads, writes, kept } = list.recorded;
      for (const resource of [...reads, ...writes, ...kept]) resource.checkUsable(this.core, 'commands');
      return this.#enqueue(list.recorded, 0);
    }
    return this.#record(work, this.#blockData, (recorded) => this.#enqueue(recorded, this.recording.stagedBytes));
  }

  createList(record: Recorder, label: string | undefined): CommandList {
    const staging = new Staging(this.core, LIST_CHUNK_BYTES);
    const handles = (): number[] => staging.chunks.splice(0).map(({ handle }) => handle);
    try {
      return this.#record(record, staging, (recorded) => {
        if (recorded.results.length > 0) {
          throw new ValidationError('commands', "a command list cannot write to the caller's memory; bind a buffer");
        }
        const copy = { ...recorded, stream: recorded.stream.copy(), setWrites: recorded.setWrites.copy() };
        return new CommandList(this.core, label, copy, handles());
      });
    } finally {
      this.core.queue.retire(handles(), 0);
    }
  }

  #checkIdle(): void {
    this.core.checkOpen();
    if (this.#busy)
      throw new ValidationError('commands', 'another callback is still recording; submit after it returns');
  }

  #record<T>(record: Recorder, staging: Staging, use: (recorded: Recorded) => T): T {
    this.#checkIdle();
    const { queue } = this.core;
    const recording = this.recording;
    const cmd = new CommandEncoder(recording);
    this.#busy = true;
    queue.hold();
    recording.begin(staging);
    try {
      runCallback(record, cmd);
      this.core.checkOpen();
      return use(recording.finish());
    } finally {
      cmd.end();
      this.#releaseChunks();
      recording.clear();
      this.#busy = false;
      queue.stopHolding();
    }
  }

  #releaseChunks(): void {
    if (this.recording.stagedBytes === 0) return;
    for (const chunk of this.recording.chunks) chunk.serial = this.core.queue.lastSerial;
  }

  #enqueue(recorded: Recorded, bytes: number): Promise<SubmitResult> {
    let result = this.#append(recorded, bytes);
    for (const [alarm, makeError] of this.alarms) {
      if (!recorded.writes.includes(alarm)) continue;
      const word = new Uint8Array(4);
      const read = this.core.transfers.readBuffer(alarm, 0, word);
      this.core.transfers.writeBuffer(alarm, 0, new Uint8Array(4));
      result = Promise.all([result, read]).then(([done]) => (word.some(Boolean) ? Promise.reject(makeError()) : done));
    }
    return result;
  }

  #append(recorded: Recorded, bytes: number): Promise<SubmitResult> {
    const { reads, writes, results, timers } = recorded;
    const { queue } = this.core;
    for (const resource of reads) initialize(resource);
    for (const resource of writes) initialize(resource);
    const conflicts =
      reads.some((each) => queue.hazards.conflicts(each, false)) ||
      writes.some((each) => queue.hazards.conflicts(each, true)) ||
      results.some(({ slab, start, end }) => queue.hazards.conflicts(slab, true, start, end));
    if (conflicts) queue.hazards.barrier();
    const portions = portionsOf(recorded);
    const last = portions.pop() as Portion;
    for (const portion of portions) queue.append(portion, 0);
    for (const { slab, start, end, bytes } of results) {
      queue.hazards.markUsed(slab, true, start, end);
      // Holding the array keeps its pages from being lent again while the GPU writes them.
      queue.afterBatch(() => bytes);
    }
    for (const resource of reads) queue.hazards.markUsed(resource, false);
    for (const resource of writes) queue.hazards.markUsed(resource, true);
    if (timers.length > 0) {
      queue.append(last, bytes);
      return readTimings(this.core, timers).then((timings) => ({ timings }));
    }
    const done = queue.batchDone();
    queue.append(last, bytes);
    return this.#resultOf(done);
  }

  #lastBatch: Promise<void> | undefined;
  #lastResult: Promise<SubmitResult> | undefined;

  // The submits of one batch share a promise, so those that nobody awaits cost no memory.
  #resultOf(batch: Promise<void>): Promise<SubmitResult> {
    if (batch !== this.#lastBatch) this.#lastResult = batch.then(() => NO_TIMINGS);
    this.#lastBatch = batch;
    return this.#lastResult as Promise<SubmitResult>;
  }
}

function initialize(resource: Resource): void {
  if (resource.fresh) resource.initialize();
}
