// One callback's commands, with all that they declare: their uses, their descriptor sets and their blocks' data.
import { MAX_SUBMIT_BYTES, Op, Stream, submitTooLarge, type Words } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type BindContext, Binder, type ListNeeds } from '../bind/binder.js';
import type { Binding } from '../bind/binding.js';
import { SetList } from '../bind/set-source.js';
import { MAPPED_SETS_PER_BATCH, type SetStore } from '../bind/set-store.js';
import type { BlockArena } from '../memory/block-arena.js';
import { DirectWrites } from '../memory/direct-writes.js';
import type { HostMemory, HostRange } from '../memory/host-memory.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { PushState } from '../pipeline/push.js';
import type { Variant } from '../pipeline/variants.js';
import { Work } from '../queue/barriers.js';
import type { Lifetimes } from '../queue/lifetimes.js';
import { SEGMENT_WORDS, type Split } from '../queue/segments.js';
import type { UseLog } from '../queue/use-log.js';
import { addressOf, type Buffer } from '../resource/buffer.js';
import { CLAIM, type Resource } from '../resource/resource.js';
import { Counter } from './counts.js';
import { DiscardLog, type Discards } from './discards.js';

/** All that submitting needs. */
export interface Recorded {
  readonly commands: Words;
  readonly splits: readonly Split[];
  /** The descriptor sets of each batch. */
  readonly setLists: readonly SetList[];
  /** The caller's memory that it writes. */
  readonly directWrites: readonly HostRange[];
  /** The label of each pair of timestamps. */
  readonly timers: readonly string[];
  readonly counter: Counter | undefined;
  readonly discards: Discards;
}

/** What is bound and pushed for one kind of pipeline. */
export interface BindPoint {
  readonly binder: Binder;
  readonly push: PushState;
}

/** Roughly what JavaScript holds for a command that goes through the marshaller, a use, and a listed set. */
const [CALL_BYTES, USE_BYTES, SET_BYTES] = [1024, 32, 512];

export class Recording implements BindContext {
  readonly stream = new Stream();
  readonly direct: DirectWrites;
  /** Kept apart, as an extension may dispatch in the middle of a pass. */
  readonly graphics: BindPoint;
  readonly compute: BindPoint;
  /** The bindings of the last dispatch, in the caller's order, for the next to fill again. */
  readonly recentArguments: Binding[] = [];
  /** The descriptor sets of the batch that is being recorded. */
  sets = new SetList();
  /** Set by `begin`. */
  blocks!: BlockArena;
  listNeeds: ListNeeds | undefined;
  withdrawalsBefore = 0;
  timers: string[] = [];
  /** Undefined until something is counted. */
  counter: Counter | undefined;
  readonly discards: DiscardLog;
  /** The length of the stream at which to split it. */
  segmentEnd = SEGMENT_WORDS;
  #splits: Split[] = [];
  #setLists = [this.sets];
  #variant: Variant | undefined;
  readonly #setsPerBatch: number;

  constructor(
    readonly device: VulkanDevice,
    readonly lifetimes: Lifetimes,
    readonly store: SetStore,
    readonly uses: UseLog,
    host: HostMemory,
  ) {
    const bindPoint = (): BindPoint => ({
      binder: new Binder(this),
      push: new PushState(device.limits.maxPushConstantsSize, this.addressOf),
    });
    this.direct = new DirectWrites(host);
    this.discards = new DiscardLog(uses);
    this.graphics = bindPoint();
    this.compute = bindPoint();
    this.#setsPerBatch = device.quirks.mapsEachSet ? MAPPED_SETS_PER_BATCH : 2 ** 30;
  }

  begin(blocks: BlockArena, listNeeds: ListNeeds | undefined): void {
    this.blocks = blocks;
    this.listNeeds = listNeeds;
    this.withdrawalsBefore = this.lifetimes.withdrawals;
    this.uses.open();
  }

  /** The result is good until `clear`. */
  finish(): Recorded {
    const { stream, timers } = this;
    return {
      commands: stream,
      splits: this.#splits,
      setLists: this.#setLists,
      directWrites: this.direct.ranges,
      timers,
      counter: this.counter,
      discards: this.discards.finish(stream, this.listNeeds !== undefined),
    };
  }

  /** Lets go of everything, whether or not it was finished. */
  clear(): void {
    this.stream.clear();
    this.uses.close();
    this.direct.clear();
    this.graphics.binder.clear();
    this.compute.binder.clear();
    if (this.recentArguments.length > 0) this.recentArguments.length = 0;
    this.sets = new SetList();
    this.#setLists = [this.sets];
    this.listNeeds = this.#variant = undefined;
    this.timers = [];
    this.counter = undefined;
    this.discards.truncate(0);
    this.segmentEnd = SEGMENT_WORDS;
    this.#splits = [];
  }

  /** Starts a dispatch, a copy or a pass. One that `waits` comes after all earlier work, whatever it uses. */
  beginScope(work: number, waits = false): void {
    this.#checkSize();
    if (this.counter && !(work & Work.Compute)) this.counter.pause();
    this.uses.beginScope(this.stream, work, waits, this.listNeeds !== undefined || this.discards.isActive);
  }

  /** Starts a copy or a clear that may touch all of its resources. */
  beginTransfer(source: Resource | undefined, target: Resource): void {
    this.beginScope(Work.Transfer);
    if (source) this.uses.use(source[CLAIM], false);
    this.uses.use(target[CLAIM], true);
  }

  /** Has the caller's draws and dispatches in `record` counted under `label`. */
  count(label: string, record: () => void): void {
    (this.counter ??= new Counter(this.device, this.stream)).within(label, record);
  }

  /** Notes an object that the commands need, but that has no contents to track. */
  keep(resource: Resource): void {
    this.listNeeds?.objects.add(resource[CLAIM]);
  }

  /** For the pointer members of blocks and push constants. */
  readonly addressOf = (value: unknown): bigint | undefined => {
    const address = addressOf(value, this.lifetimes);
    if (address !== undefined) this.keep(value as Buffer);
    return address;
  };

  /** Counts the splits so far. */
  get segment(): number {
    return this.#splits.length;
  }

  get fillsBatch(): boolean {
    return this.sets.sources.length >= this.#setsPerBatch;
  }

  get needsSplit(): boolean {
    return this.stream.length >= this.segmentEnd || this.fillsBatch;
  }

  /** Starts another segment, in which the caller must bind all its state again. */
  split(): void {
    const { stream, fillsBatch } = this;
    this.#checkSize();
    this.counter?.pause();
    this.#splits.push({ ...stream.end, endsBatch: fillsBatch });
    if (fillsBatch) this.#setLists.push((this.sets = new SetList()));
    this.segmentEnd = stream.length + SEGMENT_WORDS;
    this.#variant = undefined;
  }

  /** Call it after the binder has resolved, which chooses the variant. */
  bindPipeline(pipeline: Pipeline, bindPoint: number): void {
    const { variant } = (bindPoint === vk.PIPELINE_BIND_POINT_GRAPHICS ? this.graphics : this.compute).binder;
    if (variant === this.#variant) return;
    const at = this.stream.op(Op.BindPipeline, 4);
    const { words } = this.stream;
    words[at] = variant.handle;
    words[at + 1] = variant.layout;
    words[at + 2] = bindPoint;
    words[at + 3] = pipeline.layout.pushStages;
    this.keep(pipeline);
    this.#variant = variant;
  }

  /** Runs `record`, and takes its commands back if it throws, in case the caller catches that and goes on. */
  atomically(record: () => void): void {
    const { stream, timers, sets, segment, segmentEnd } = this;
    const forgetCounts = this.counter?.checkpoint();
    const start = stream.end;
    const [timerCount, listCount, setCount] = [timers.length, this.#setLists.length, sets.sources.length];
    const { scopeCount } = this.uses;
    try {
      record();
    } catch (error) {
      stream.truncate(start);
      this.uses.truncate(scopeCount);
      this.discards.truncate(this.uses.useCount);
      if (forgetCounts) forgetCounts();
      else this.counter = undefined;
      sets.truncate(setCount);
      this.sets = sets;
      this.#setLists.length = listCount;
      timers.length = timerCount;
      this.#splits.length = segment;
      this.segmentEnd = segmentEnd;
      this.#variant = undefined;
      throw error;
    }
  }

  /** The stream and the block data each check their own size as they grow. */
  #checkSize(): void {
    const { stream, uses, sets } = this;
    const held = (stream.calls.length / 2) * CALL_BYTES + uses.useCount * USE_BYTES + sets.sources.length * SET_BYTES;
    if (stream.length * 4 + held > MAX_SUBMIT_BYTES) throw submitTooLarge();
  }
}
