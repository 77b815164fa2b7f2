// Runs a caller's callback against the device's one recording, and hands the result to the queue.
import { ValidationError } from '../base/errors.js';
import type { ListNeeds } from './bind/binder.js';
import type { SetStore } from './bind/set-store.js';
import { runCallback } from './command/callback.js';
import { CommandList } from './command/command-list.js';
import type { Counts } from './command/counts.js';
import { PendingClears } from './command/discards.js';
import { type Recorded, Recording } from './command/recording.js';
import { Replica } from './command/replica.js';
import { readTimings, type Timings } from './command/timings.js';
import { CommandEncoder, type EncoderContext } from './encoder.js';
import { BlockArena } from './memory/block-arena.js';
import type { Claim } from './queue/lifetimes.js';
import { batchesOf } from './queue/segments.js';
import { checkResource } from './resource/resource.js';
import type { StorageContext } from './resource/storage.js';

/** What a submit resolves to. */
export interface SubmitResult {
  /** The GPU's time for each `cmd.time` label, in milliseconds; a label that is used twice is summed. */
  readonly timings: Timings;
  /** What the commands under each `count` label did; a label that is used twice is summed. */
  readonly counts: Counts;
}

/** Records commands. It must do so before it returns, and so cannot be async. */
export type Recorder = (cmd: CommandEncoder) => void;

const NOTHING_MEASURED: SubmitResult = Object.freeze({ timings: Object.freeze({}), counts: Object.freeze({}) });
/** A list's block data starts in a chunk this small, as most lists have little. */
const FIRST_LIST_CHUNK_BYTES = 256;

export class Submitter {
  /** See `ExtensionHost.createAlarm`. */
  readonly alarms = new Map<Claim, { size: number; onRaised: (words: Uint32Array) => Error | undefined }>();
  /** These may put work on the queue, ahead of each submit. */
  readonly beforeSubmit: (() => void)[] = [];
  readonly #recording: Recording;
  readonly #blocks: BlockArena;
  readonly #pendingClears: PendingClears;
  #isRecording = false;
  #lastBatch: Promise<void> | undefined;
  #lastResult: Promise<SubmitResult> | undefined;

  constructor(
    private readonly context: StorageContext,
    private readonly store: SetStore,
    private readonly encoders: EncoderContext,
  ) {
    const { device, lifetimes, queue, uses, transfers } = context;
    this.#recording = new Recording(device, lifetimes, store, uses, transfers.host);
    this.#blocks = new BlockArena(device, queue, this.#recording.addressOf);
    this.#pendingClears = new PendingClears(queue);
  }

  submit(work: Recorder | CommandList): Promise<SubmitResult> {
    if (typeof work !== 'function')
      return this.#submitList(checkResource(work, CommandList, this.context.lifetimes, 'commands'));
    const { queue, uses } = this.context;
    return this.#record(work, this.#blocks, undefined, (recorded) => {
      this.#makeReady(recorded);
      this.#blocks.flush();
      return this.#pendingClears.around(recorded.discards, undefined, () => {
        queue.tracker.apply(uses, recorded.commands);
        return this.#resultOf(recorded, this.#append(recorded, this.#blocks.bytes));
      });
    });
  }

  createList(record: Recorder, label: string | undefined): CommandList {
    const { context } = this;
    const { device, queue, uses } = context;
    const blocks = new BlockArena(device, queue, this.#recording.addressOf, FIRST_LIST_CHUNK_BYTES);
    const needs: ListNeeds = { objects: new Set(), checks: new Map() };
    try {
      return this.#record(record, blocks, needs, (recorded) => {
        const { directWrites, splits, setLists } = recorded;
        if (directWrites.length > 0) {
          throw new ValidationError('commands', "a command list cannot write to the caller's memory; bind a buffer");
        }
        const commands = this.#recording.stream.copy();
        for (let i = 0; i < uses.useCount; i++) needs.objects.add(uses.used[i]);
        blocks.flush();
        queue.tracker.planList(uses, commands);
        queue.commit();
        // A short list is quicker to replay among the queue's own commands than to send as a batch of its own.
        const isLong = splits.length > 0 && setLists.length === 1;
        const replica = isLong ? new Replica(device, queue, this.store, commands, setLists[0].sources) : undefined;
        return new CommandList(context, label, { ...recorded, commands, directWrites: [] }, needs, blocks, replica);
      });
    } catch (error) {
      blocks.release();
      throw error;
    }
  }

  #submitList(list: CommandList): Promise<SubmitResult> {
    const { queue } = this.context;
    this.#checkIdle();
    const recorded = list.checkedCommands('commands');
    this.#makeReady(recorded);
    const commandBuffer = list.replica?.obtain();
    return this.#pendingClears.around(recorded.discards, list.needs, () => {
      queue.tracker.runList();
      const done = this.#append(recorded, 0, commandBuffer);
      if (commandBuffer === undefined) list.replica?.noteReplay();
      return this.#resultOf(recorded, done);
    });
  }

  #checkIdle(): void {
    this.context.lifetimes.checkOpen();
    if (this.#isRecording)
      throw new ValidationError('commands', 'another callback is still recording; submit after it returns');
  }

  #record<T>(record: Recorder, blocks: BlockArena, needs: ListNeeds | undefined, use: (recorded: Recorded) => T): T {
    this.#checkIdle();
    const { queue, lifetimes } = this.context;
    const recording = this.#recording;
    const cmd = new CommandEncoder(recording, this.encoders);
    this.#isRecording = true;
    queue.hold();
    recording.begin(blocks, needs);
    try {
      runCallback(record, cmd);
      lifetimes.checkOpen();
      return use(recording.finish());
    } finally {
      cmd.end();
      // A list's data is in use for as long as the list lives.
      blocks.end(needs ? Infinity : queue.lastSerial);
      recording.clear();
      this.#isRecording = false;
      queue.stopHolding();
    }
  }

  /** Does all that may throw or wait, before anything of the submit joins the queue. */
  #makeReady({ setLists, directWrites }: Recorded): void {
    const { queue } = this.context;
    for (const job of this.beforeSubmit) job();
    if (setLists[0].sources.length > 0) this.store.checkRoom();
    for (const { slot } of directWrites) if (slot.copySerial > queue.completedSerial) queue.waitFor(slot.copySerial);
  }

  /**
   * Puts the commands on the queue, or a command buffer that holds them, and returns the promise of their last batch.
   * `bytes` is the memory that they hold on to until then.
   */
  #append(
    { commands, splits, setLists, directWrites, counter }: Recorded,
    bytes: number,
    commandBuffer?: number,
  ): Promise<void> {
    const { queue } = this.context;
    counter?.recordResets(queue.stream);
    const batches = commandBuffer === undefined ? batchesOf(commands, splits) : [];
    try {
      batches.forEach((segments, i) => {
        this.store.prepare(setLists[i].sources);
        if (i < batches.length - 1) queue.flush(segments);
      });
    } catch (error) {
      // The tracker has counted on barriers that will now not run.
      queue.tracker.barrier();
      queue.commit();
      throw error;
    }
    // Holding the arrays keeps their pages from being lent again while the GPU writes them.
    if (directWrites.length > 0) queue.afterBatch(() => directWrites);
    const done = queue.batchDone();
    if (commandBuffer === undefined) queue.append(batches[batches.length - 1], bytes);
    else queue.flush([], commandBuffer);
    return done;
  }

  #resultOf({ timers, counter, setLists }: Recorded, batch: Promise<void>): Promise<SubmitResult> {
    const { device, queue, transfers } = this.context;
    if (timers.length > 0 || counter) {
      const measured = Promise.all([
        timers.length > 0 ? readTimings(device, queue, transfers, timers) : {},
        counter?.read(queue, transfers) ?? {},
        batch,
      ]);
      return this.#withAlarms(
        setLists,
        measured.then(([timings, counts]) => ({ timings, counts })),
      );
    }
    // The submits of one batch share a promise, so those that nobody awaits cost no memory.
    if (batch !== this.#lastBatch) this.#lastResult = batch.then(() => NOTHING_MEASURED);
    this.#lastBatch = batch;
    return this.#withAlarms(setLists, this.#lastResult as Promise<SubmitResult>);
  }

  #withAlarms(setLists: Recorded['setLists'], done: Promise<SubmitResult>): Promise<SubmitResult> {
    const { transfers } = this.context;
    let result = done;
    for (const [alarm, { size, onRaised }] of this.alarms) {
      if (!setLists.some(({ sources }) => sources.some(({ needs }) => needs.includes(alarm)))) continue;
      const words = new Uint32Array(size / 4);
      const read = transfers.readBuffer(alarm, 0, new Uint8Array(words.buffer));
      transfers.writeBuffer(alarm, 0, new Uint8Array(4));
      result = Promise.all([result, read]).then(([value]) => {
        const error = words[0] === 0 ? undefined : onRaised(words);
        return error ? Promise.reject(error) : value;
      });
    }
    return result;
  }
}
