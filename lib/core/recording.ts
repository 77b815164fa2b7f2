// One callback's commands, and the barriers between them.
//
// Commands fall into scopes: a dispatch, a copy, or a render pass. Scopes are numbered in order, and each resource
// remembers the last to read and to write it. A scope starts with an empty slot, which becomes a barrier if the scope
// meets a resource that was used since the last one. Nothing here touches the queue's own state, so a recording can
// be thrown away, or submitted many times.
import { ValidationError } from '../base/errors.js';
import { Op, Stream } from '../binding/index.js';
import { reserveBarrier, setEarlierWork, setLaterWork, Work } from './barriers.js';
import type { Core } from './core.js';
import { DescriptorSets } from './descriptor-sets.js';
import type { HostRange } from './host-memory.js';
import { PART_WORDS, type Split, type Streams } from './parts.js';
import type { Pipeline } from './pipeline.js';
import { PushState } from './push.js';
import type { Resource } from './resource.js';
import type { Chunk, Staging } from './staging.js';

/** All that submitting needs. */
export interface Recorded extends Streams {
  /** The buffers and images that it reads, and those that it writes. */
  readonly reads: readonly Resource[];
  readonly writes: readonly Resource[];
  /** The other objects that must be alive. */
  readonly kept: readonly Resource[];
  /** The caller's memory that it writes. */
  readonly results: readonly HostRange[];
  /** One for each pair of timestamps. */
  readonly timers: readonly string[];
}

export class Recording {
  readonly stream = new Stream();
  readonly sets = new DescriptorSets(this);
  /** Kept apart, as an extension may dispatch in the middle of a pass. */
  readonly passPush: PushState;
  readonly dispatchPush: PushState;
  /** The chunks that hold its blocks' data. */
  readonly chunks = new Set<Chunk>();
  stagedBytes = 0;
  timers: string[] = [];
  scope = 0;
  /** The length of the stream at which to split it. */
  partEnd = PART_WORDS;
  /** Infinite between recordings. */
  #firstScope = Infinity;
  /** Every scope before this one is behind a barrier. */
  #fenced = 0;
  #slot = 0;
  #scopeWork = 0;
  /** The slot of the last barrier, and the kinds of work since then, this scope's apart. */
  #lastBarrier = -1;
  #earlierWork = 0;
  #splits: Split[] = [];
  #touched: Resource[] = [];
  #kept: Resource[] = [];
  #results: HostRange[] = [];
  #staging: Staging | undefined;
  #pipeline: Pipeline | undefined;
  readonly #dataAlignment: number;

  constructor(readonly core: Core) {
    const { maxPushConstantsSize, minUniformBufferOffsetAlignment, minStorageBufferOffsetAlignment } = core.limits;
    this.passPush = new PushState(maxPushConstantsSize);
    this.dispatchPush = new PushState(maxPushConstantsSize);
    this.#dataAlignment = Math.max(minUniformBufferOffsetAlignment, minStorageBufferOffsetAlignment);
  }

  begin(staging: Staging): void {
    this.#staging = staging;
    this.#firstScope = this.#fenced = ++this.scope;
    this.#scopeWork = this.#earlierWork = 0;
    this.#lastBarrier = -1;
  }

  finish(): Recorded {
    this.#endScope();
    const isWritten = ({ lastWrite }: Resource): boolean => lastWrite >= this.#firstScope;
    const reads = this.#touched.filter((resource) => !isWritten(resource));
    return {
      stream: this.stream,
      setWrites: this.sets.writes,
      splits: this.#splits,
      sets: this.sets.used,
      reads,
      writes: this.#touched.filter(isWritten),
      kept: this.#kept,
      results: this.#results,
      timers: this.timers,
    };
  }

  /** Lets go of everything, whether or not it was finished. */
  clear(): void {
    this.#firstScope = Infinity;
    this.stream.clear();
    this.sets.clear();
    if (this.stagedBytes > 0) this.chunks.clear();
    this.stagedBytes = 0;
    this.timers = [];
    this.partEnd = PART_WORDS;
    this.#splits = [];
    this.#touched = [];
    this.#kept = [];
    this.#results = [];
    this.#pipeline = undefined;
  }

  #endScope(): void {
    this.#earlierWork |= this.#scopeWork;
    if (this.#lastBarrier >= 0) setLaterWork(this.stream, this.#lastBarrier, this.#earlierWork);
  }

  beginScope(work: number): void {
    this.#endScope();
    this.#scopeWork = work;
    this.scope++;
    this.#slot = reserveBarrier(this.stream);
  }

  /** Counts the splits so far. */
  get part(): number {
    return this.#splits.length;
  }

  get needsSplit(): boolean {
    return this.stream.length >= this.partEnd || this.sets.fillBatch;
  }

  /** The caller binds all its state again. */
  split(): void {
    const { stream, sets } = this;
    this.#splits.push({ ...stream.end, batch: sets.fillBatch ? sets.endBatch() : undefined });
    this.partEnd = stream.length + PART_WORDS;
    this.#pipeline = undefined;
  }

  beginTransfer(source: Resource | undefined, target: Resource): void {
    this.beginScope(Work.Transfer);
    if (source) this.use(source, false);
    this.use(target, true);
  }

  /** Makes this scope wait for all before it. */
  fence(): void {
    if (this.#lastBarrier === this.#slot) return;
    setEarlierWork(this.stream, this.#slot, this.#earlierWork || Work.Any);
    this.#lastBarrier = this.#slot;
    this.#earlierWork = 0;
    this.#fenced = this.scope;
  }

  /** Whether this use depends on one earlier in the same scope. */
  conflictsInScope(resource: Resource, write: boolean): boolean {
    return resource.lastWrite === this.scope || (write && resource.lastRead === this.scope);
  }

  use(resource: Resource, write: boolean): void {
    const { lastRead, lastWrite } = resource;
    if (lastRead < this.#firstScope && lastWrite < this.#firstScope) this.#touched.push(resource);
    else if (this.#fenced < this.scope && (lastWrite >= this.#fenced || (write && lastRead >= this.#fenced)))
      this.fence();
    if (write) resource.lastWrite = this.scope;
    else resource.lastRead = this.scope;
  }

  writeResult(range: HostRange): void {
    if (this.#results.some(({ slab }) => slab === range.slab)) this.fence();
    this.#results.push(range);
  }

  /** Bytes that a shader reads are copied at the call, which is before this callback's dispatches fill them. */
  checkNotResult({ buffer, byteOffset, length }: Uint8Array, path: string): void {
    const overlaps = ({ bytes }: HostRange): boolean =>
      bytes.buffer === buffer && bytes.byteOffset < byteOffset + length && byteOffset < bytes.byteOffset + bytes.length;
    if (!this.#results.some(overlaps)) return;
    throw new ValidationError(
      path,
      'an earlier dispatch of this submit fills this memory; pass the values in a buffer',
    );
  }

  /** `write` and `read` run before the whole of a callback's commands, which must then make no difference. */
  checkNotRecorded(resource: Resource, write: boolean, path: string): void {
    if (resource.lastWrite < this.#firstScope && (!write || resource.lastRead < this.#firstScope)) return;
    const problem = `${write ? 'write' : 'read'}() would run before the commands that this callback has recorded with ${resource.description}`;
    const remedy = write ? 'bind or push the values, or use another submit' : 'call it after the submit';
    throw new ValidationError(path, `${problem}; ${remedy}`);
  }

  /** For an object that has no contents to track. */
  keep(resource: Resource): void {
    if (resource.lastRead < this.#firstScope) this.#kept.push(resource);
    resource.lastRead = this.scope;
  }

  bindPipeline(pipeline: Pipeline, bindPoint: number): void {
    if (pipeline === this.#pipeline) return;
    const at = this.stream.op(Op.BindPipeline, 4);
    const { words } = this.stream;
    words[at] = pipeline.handle;
    words[at + 1] = pipeline.layout.handle;
    words[at + 2] = bindPoint;
    words[at + 3] = pipeline.layout.pushStages;
    this.keep(pipeline);
    this.#pipeline = pipeline;
  }

  /** Copies a block's bytes to where the GPU can read them: the chunk, at `stagedOffset`. */
  stageData(bytes: Uint8Array): Chunk {
    const staging = this.#staging as Staging;
    const chunk = staging.allocate(bytes.length, this.#dataAlignment, Infinity);
    this.core.vulkan.copyIn(chunk.handle, staging.offset, bytes);
    this.chunks.add(chunk);
    this.stagedBytes += Math.max(bytes.length, this.#dataAlignment);
    return chunk;
  }

  get stagedOffset(): number {
    return (this.#staging as Staging).offset;
  }

  /** Runs `record`, and takes its commands back if it throws, in case the caller catches that and goes on. */
  atomically(record: () => void): void {
    const { stream, timers } = this;
    const start = stream.end;
    const setsWritten = this.sets.writes.end;
    const { part, partEnd } = this;
    const { length: timerCount } = timers;
    const setsUsed = this.sets.used;
    const lastBarrier = this.#lastBarrier;
    try {
      record();
    } catch (error) {
      stream.truncate(start);
      this.sets.writes.truncate(setsWritten);
      timers.length = timerCount;
      this.#splits.length = part;
      this.partEnd = partEnd;
      this.sets.used = Math.max(this.sets.used, setsUsed);
      // The barriers that were taken back have been counted on, so one full barrier stands in for them.
      this.#lastBarrier = lastBarrier;
      this.#earlierWork = Work.Any;
      this.beginScope(Work.Any);
      this.fence();
      this.#pipeline = undefined;
      this.sets.forget();
      throw error;
    }
  }
}
