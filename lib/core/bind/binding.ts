// The value that is bound to one name: an element, an array of them, or a table.
import { bytesOf, isBytes } from '../../base/bytes.js';
import { checkLimit } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { type BlockPlan, type BlockValues, givenNames } from '../format/block-plan.js';
import { snapshot } from '../format/snapshot.js';
import type { BlockArena } from '../memory/block-arena.js';
import type { DirectWrites } from '../memory/direct-writes.js';
import type { Descriptor } from '../pipeline/binding-rules.js';
import type { PipelineLayout } from '../pipeline/pipeline-layout.js';
import type { Input } from '../pipeline/set-layouts.js';
import { MAX_DESCRIPTORS } from '../pipeline/slots.js';
import type { Lifetimes } from '../queue/lifetimes.js';
import { CLAIM, Resource } from '../resource/resource.js';
import { Bound, notBindable } from './bound.js';
import type { TableContents } from './table-contents.js';
import { Table } from './table.js';

/** Where a recording puts the data that is bound in it. */
export interface DataContext {
  readonly lifetimes: Lifetimes;
  readonly blocks: BlockArena;
  readonly direct: DirectWrites;
}

/** Puts `path` in front of an error's own, unless the submit has grown too large, which is no fault of the value's. */
function within(path: string, error: unknown): unknown {
  return error instanceof ValidationError && error.path !== 'cmd' ? error.within(path) : error;
}

/** Packs values into the recording's memory. Returns why they do not fit, if they do not. */
function pack(bound: Bound, values: BlockValues, plan: BlockPlan, blocks: BlockArena): ReturnType<BlockPlan['pack']> {
  const size = plan.sizeOf(values);
  const chunk = blocks.allocate(Math.max(size, 1));
  const { offset } = blocks;
  const problem = plan.pack(blocks.memory, offset, values);
  if (problem === undefined) bound.place(chunk, offset, size);
  return problem;
}

/** Makes sure that a block that was given as values lies in memory as `plan` has it. */
export function fitBlock(bound: Bound, plan: BlockPlan, blocks: BlockArena, path: string): void {
  const packedBy = bound.plan;
  // Values that left no copy suit no plan with another layout: see `BlockPlans.mayPackAtOnce`.
  const problem = bound.values
    ? pack(bound, bound.values, plan, blocks)
    : packedBy && plan.checkNames(bound.given ?? packedBy.names);
  if (problem) throw problem.toError(path);
  if (bound.values) bound.plan = plan;
  else if (packedBy && packedBy.layout !== plan.layout) {
    throw new ValidationError(path, 'these values were bound for a block with another layout; bind them again');
  }
}

function readBytes(bound: Bound, bytes: Uint8Array, { blocks, direct }: DataContext, mayBeDirect: boolean): void {
  const range = mayBeDirect ? direct.offer(bytes) : undefined;
  if (!range) direct.checkNotWritten(bytes);
  const memory = range ? range.slot.slab : blocks.store(bytes);
  bound.clear();
  bound.place(memory, range ? range.start : blocks.offset, bytes.length);
  bound.isDirect = range !== undefined;
}

function readElement(bound: Bound, value: unknown, context: DataContext, mayBeDirect: boolean): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw notBindable(value);
  if (!bound.setResource(value, context.lifetimes)) readData(bound, value, context, mayBeDirect);
}

function readData(bound: Bound, value: object, context: DataContext, mayBeDirect: boolean): void {
  if (isBytes(value)) return readBytes(bound, bytesOf(value, ''), context, mayBeDirect);
  const values = snapshot(value, '') as BlockValues;
  bound.clear();
  bound.values = values;
}

export class Binding extends Bound {
  /** For an array. Its own element is then unused. */
  elements: Bound[] | undefined = undefined;
  table: TableContents | undefined = undefined;
  /** For an array: the id that stands for all its elements, as `arrayPlan` lays them out; 0 until it is needed. */
  arrayId = 0;
  arrayPlan: BlockPlan | undefined = undefined;
  /** For an array: its elements as they were last checked, and the input that they were checked for. */
  descriptors: readonly Descriptor[] | undefined = undefined;
  describedFor: Input | undefined = undefined;

  /** The plan to pack a block's values by as they are bound, if they suit it. Without one, they are copied. */
  packsBy: BlockPlan | undefined = undefined;

  // For a pass, in which a binding lasts from one pipeline to the next.
  /** Of two names for one input, the later to be bound wins; 0 until it has a value. */
  order = 0;
  /** The layout that `input` and `packsBy` are for. */
  layout: PipelineLayout | undefined = undefined;
  input: Input | undefined = undefined;
  #notedId = 0;
  #notedSamplerId = 0;

  /** `declared` says whether some pipeline is known to have the name. */
  constructor(
    readonly name: string,
    public declared = true,
  ) {
    super();
  }

  /** Takes the caller's value, as it is now. `mayBeDirect` is for a binding that a dispatch writes. */
  read(value: unknown, context: DataContext, mayBeDirect: boolean): void {
    try {
      if (typeof value !== 'object' || value === null) throw notBindable(value);
      if (value instanceof Resource) {
        if (value instanceof Table) return this.#readTable(value, context);
        this.setObject(value, context.lifetimes);
      } else if (Array.isArray(value)) {
        return this.#readArray(value, context, mayBeDirect);
      } else if (!this.#packAtOnce(value, context.blocks) && !this.setParts(value, context.lifetimes)) {
        readData(this, value, context, mayBeDirect);
      }
      this.elements = this.table = this.describedFor = undefined;
    } catch (error) {
      // The name joins the path only now, as binding is frequent and failing is not.
      throw within(`bind.${this.name}`, error);
    }
  }

  /** Returns whether its one element lies in the same resources as at the last call. */
  noteIds(): boolean {
    const { id, samplerId } = this;
    if (id === this.#notedId && samplerId === this.#notedSamplerId) return id !== 0;
    this.#notedId = id;
    this.#notedSamplerId = samplerId;
    return false;
  }

  /** Returns false unless the value is the members of a block, and suits `packsBy`. */
  #packAtOnce(value: object, blocks: BlockArena): boolean {
    const plan = this.packsBy;
    // Buffer ranges and typed arrays both have a `buffer`.
    if (plan === undefined || (value as BlockValues).buffer !== undefined) return false;
    if (pack(this, value as BlockValues, plan, blocks) !== undefined) return false;
    const { wasComplete } = plan;
    if (!wasComplete && isBytes(value)) return false;
    this.resource = this.sampler = this.values = undefined;
    this.samplerId = 0;
    this.isDirect = false;
    this.plan = plan;
    this.given = wasComplete ? undefined : givenNames(value as BlockValues);
    return true;
  }

  #readTable(table: Table, { lifetimes }: DataContext): void {
    table[CLAIM].check(lifetimes, '');
    this.clear();
    this.elements = this.describedFor = undefined;
    this.table = table.contents;
  }

  #readArray(values: readonly unknown[], context: DataContext, mayBeDirect: boolean): void {
    const { length } = values;
    if (length > MAX_DESCRIPTORS) checkLimit('', 'the length of an array that is no table', length, MAX_DESCRIPTORS);
    const old = this.elements;
    const scratch = new Bound();
    // The old array stays until an element differs, and is never changed, so an error leaves the binding as it was.
    let elements = old?.length === length ? old : [];
    for (let i = 0; i < length; i++) {
      let element = elements === old ? scratch : new Bound();
      try {
        readElement(element, values[i], context, mayBeDirect);
      } catch (error) {
        throw within(`[${i}]`, error);
      }
      if (elements === old) {
        if (isSame(element, old[i])) continue;
        elements = old.slice(0, i);
        element = Object.assign(new Bound(), scratch);
      }
      elements.push(element);
    }
    if (elements === old) return;
    this.clear();
    this.table = this.describedFor = undefined;
    this.elements = elements;
    this.arrayId = 0;
  }
}

function isSame(a: Bound, b: Bound): boolean {
  return (
    a.id === b.id && a.samplerId === b.samplerId && a.offset === b.offset && a.size === b.size && !a.values && !b.values
  );
}
