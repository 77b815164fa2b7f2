import { checkInteger, checkOptions, expected, isRecord } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { BindingElements, BindingResource } from '../pipeline/binding-rules.js';
import { LIMIT_GROUPS } from '../pipeline/binding-kinds.js';
import { Claim, type Lifetimes } from '../queue/lifetimes.js';
import { OpaqueResource } from '../resource/opaque-resource.js';
import { CLAIM, type Labelled, labelOf, Resource } from '../resource/resource.js';
import { checkNotRecorded, type StorageContext } from '../resource/storage.js';
import { Bound } from './bound.js';
import { TableContents } from './table-contents.js';

/**
 * A resource, an array of them, or a table. A block that the shader only reads may instead take its members, or its
 * bytes. One that a dispatch writes may take memory for which `gpu.isDirect` holds, which is filled when the submit
 * resolves.
 */
export type BindingValue = BindingElements | Table;

/** Values by the names in the shader, or by `'set.binding'`. */
export type Bindings = Readonly<Record<string, BindingValue>>;

/** The options of `createTable`. */
export interface TableOptions extends Labelled {
  /** The number of elements, up to the adapter's limit for a shader's descriptors of one kind. */
  length: number;
}

/** Some drivers state no real limit. Each element takes a word of one buffer, and this is what every adapter can bind. */
const MAX_LENGTH = 2 ** 25 - 1;

function readElement(value: unknown, lifetimes: Lifetimes): Bound {
  const element = new Bound();
  try {
    if (isRecord(value) && !(value instanceof OpaqueResource) && element.setResource(value, lifetimes)) return element;
  } catch (error) {
    throw error instanceof ValidationError ? error.within('value') : error;
  }
  const wanted = 'a buffer, { buffer, offset, size }, an image, a view, a sampler or { image, sampler }';
  throw expected('value', wanted, value);
}

/** An array of resources that stays on the device, for shaders to index. What is unset or disposed reads as zero. */
export class Table extends Resource {
  readonly #context: StorageContext;
  readonly #contents: TableContents;

  private constructor(context: StorageContext, claim: Claim, length: number) {
    super(context, claim);
    this.#context = context;
    this.#contents = new TableContents(claim, length, context.queue, context.uses);
  }

  /** @internal */
  static create(context: StorageContext, options: TableOptions): Table {
    const { device, lifetimes } = context;
    checkOptions(options, '', ['label', 'length']);
    const label = labelOf(options);
    const limit = Math.max(...LIMIT_GROUPS.map((group) => device.limits[`maxPerStageDescriptor${group}`]));
    const length = checkInteger(options.length, 'length', 1, Math.min(limit, MAX_LENGTH));
    device.requireFeature('nullDescriptor', 'A table');
    lifetimes.checkOpen();
    return new Table(context, new Claim(lifetimes, 'table', label, { handle: 0, trash: [] }), length);
  }

  get [Symbol.toStringTag](): 'Table' {
    return 'Table';
  }

  /** The number of elements. */
  get length(): number {
    return this.#contents.length;
  }

  /** @internal */
  get contents(): TableContents {
    return this.#contents;
  }

  /**
   * Fills one element, in call order with submits, or empties it with `null`. The table keeps the resource from being
   * collected. Whether it suits a shader is checked by the draw or dispatch that binds the table.
   * @example textures.set(7, { image, sampler })
   */
  set(index: number, value: BindingResource | null | undefined): void {
    const { lifetimes, uses } = this.#context;
    checkInteger(index, 'index', 0, this.length - 1);
    const element = value === null || value === undefined ? undefined : readElement(value, lifetimes);
    this.checkAlive('table');
    checkNotRecorded(uses, this[CLAIM], 'set', 'table');
    this.#contents.set(index, element);
  }
}
