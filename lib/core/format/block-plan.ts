// Writes plain values into a block's memory. A block's layout is worked out once, as a plan: for each member, where
// each of its numbers goes. Packing then only copies, and builds no message until something does not fit.
import { isRecord } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { toHalf } from '../../base/half.js';
import type { ArrayType, DataType, NumericType, StructMember, StructType } from '../../shader/index.js';
import { copyColumns, type FloatColumns, floatColumnsOf } from './float-copy.js';
import { Mismatch, mismatch, unknownMember } from './mismatch.js';

/**
 * A value for a member of a block. A matrix is its columns, flat or nested; an array of scalars, vectors or matrices
 * may be flat too. Padding is never the caller's to add. A pointer, or a `uint64_t`, also takes a buffer.
 */
export type BlockValue =
  number | bigint | boolean | Addressable | ArrayLike<number> | readonly BlockValue[] | BlockValues;

/** A buffer. */
export interface Addressable {
  readonly address: bigint;
}

/** Gives a buffer's address, and undefined for any other value. Throws a `ValidationError` for one that may not be used. */
export type AddressOf = (value: unknown) => bigint | undefined;

/** A block's members, by name. */
export interface BlockValues {
  readonly [member: string]: BlockValue;
}

/** Memory to pack into, through each view that packing needs. */
export class BlockMemory {
  readonly bytes: Uint8Array;
  readonly floats: Float32Array;
  readonly view: DataView;

  constructor(
    buffer: ArrayBuffer,
    readonly addressOf: AddressOf = () => undefined,
  ) {
    this.bytes = new Uint8Array(buffer);
    this.floats = new Float32Array(buffer, 0, buffer.byteLength >> 2);
    this.view = new DataView(buffer);
  }
}

/** Writes one value at a byte offset. */
export type Pack = (memory: BlockMemory, at: number, value: unknown) => Mismatch | undefined;

/** Writes one scalar, vector or matrix, whose numbers start at `list[first]`. */
type PackNumbers = (memory: BlockMemory, at: number, list: ArrayLike<unknown>, first: number) => Mismatch | undefined;

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function isFloat32({ kind, bits }: NumericType): boolean {
  return kind === 'float' && bits === 32;
}

function planInteger({ kind, bits }: NumericType): Pack {
  const min = kind === 'int' ? -(2 ** (bits - 1)) : 0;
  const end = min + 2 ** bits;
  return ({ view }, at, value) => {
    const number = typeof value === 'boolean' || typeof value === 'bigint' ? Number(value) : value;
    const exact = (typeof value === 'bigint' ? value : number) as number | bigint;
    if (!Number.isInteger(number) || exact < min || exact >= end) {
      return mismatch(`a${kind === 'int' ? ' signed' : 'n unsigned'} ${bits}-bit integer`, value);
    }
    if (bits === 32) view.setUint32(at, number as number, true);
    else if (bits === 16) view.setUint16(at, number as number, true);
    else if (bits === 8) view.setUint8(at, number as number);
    else view.setBigUint64(at, BigInt(exact), true);
  };
}

function planPointer(type: NumericType): Pack {
  const packInteger = planInteger(type);
  return (memory, at, value) => {
    try {
      return packInteger(memory, at, memory.addressOf(value) ?? value);
    } catch (error) {
      if (error instanceof ValidationError) return new Mismatch(() => error.problem);
      throw error;
    }
  };
}

function planScalar(type: NumericType): Pack {
  if (type.kind === 'uint' && type.bits === 64) return planPointer(type);
  if (type.kind !== 'float') return planInteger(type);
  const { bits } = type;
  return ({ floats, view }, at, value) => {
    if (typeof value !== 'number') return mismatch('a number', value);
    if (bits === 32) floats[at >> 2] = value;
    else if (bits === 16) view.setUint16(at, toHalf(value), true);
    else view.setFloat64(at, value, true);
  };
}

/** The byte offset of each number, column by column. */
function placesOf({ rows, columns, rowStride, columnStride }: NumericType): Int32Array {
  return Int32Array.from(
    { length: rows * columns },
    (_, i) => (i % rows) * rowStride + Math.floor(i / rows) * columnStride,
  );
}

/** Whether its numbers lie in memory just as they do in a `Float32Array`. */
function isTight(type: NumericType): boolean {
  return isFloat32(type) && placesOf(type).every((place, i) => place === i * 4);
}

function planNumbers(type: NumericType): PackNumbers {
  const places = placesOf(type);
  const count = places.length;
  if (!isFloat32(type)) {
    const packScalar = planScalar(type);
    return (memory, at, list, first) => {
      let problem: Mismatch | undefined;
      for (let i = 0; i < count && !problem; i++) problem = packScalar(memory, at + places[i], list[first + i]);
      return problem;
    };
  }
  return ({ floats }, at, list, first) => {
    // With a loop of its own, a typed array is read without a check, and its numbers are never boxed.
    if (list instanceof Float32Array) {
      for (let i = 0; i < count; i++) floats[(at + places[i]) >> 2] = list[first + i];
      return;
    }
    for (let i = 0; i < count; i++) {
      const value = list[first + i];
      if (typeof value !== 'number') return mismatch('a number', value);
      floats[(at + places[i]) >> 2] = value;
    }
  };
}

/** Takes the commonest kind of value, a `Float32Array` of the right length. Returns false for any other. */
function copyIfFloats({ floats }: BlockMemory, at: number, value: unknown, columns: FloatColumns | undefined): boolean {
  if (columns === undefined || !(value instanceof Float32Array) || value.length !== columns.count) return false;
  copyColumns(floats, at >> 2, value, columns);
  return true;
}

function planVectorOrMatrix(type: NumericType): Pack {
  const { rows, columns, columnStride } = type;
  const count = rows * columns;
  const [packFlat, packColumn] = [planNumbers(type), planNumbers({ ...type, columns: 1 })];
  const floatColumns = floatColumnsOf(type);
  const wanted = `${count} numbers${columns > 1 ? `, or ${columns} columns of ${rows}` : ''}`;
  const isColumn = (column: unknown): boolean => isList(column) && column.length === rows;
  return (memory, at, value) => {
    if (copyIfFloats(memory, at, value, floatColumns)) return;
    if (isList(value) && value.length === count) return packFlat(memory, at, value, 0);
    if (!Array.isArray(value) || value.length !== columns || !Array.from(value).every(isColumn))
      return mismatch(wanted, value);
    let problem: Mismatch | undefined;
    for (let i = 0; i < columns && !problem; i++)
      problem = packColumn(memory, at + i * columnStride, value[i] as number[], 0);
    return problem;
  };
}

/** How many of the list's entries make one element: more than one where it is flat. */
function entriesPerElement({ element }: ArrayType, list: ArrayLike<unknown>): number {
  return 'rows' in element && !isList(list[0]) ? element.rows * element.columns : 1;
}

function planArray(type: ArrayType): Pack {
  const { element, length, stride } = type;
  const packElement = planValue(element);
  const packFlat = 'rows' in element ? planNumbers(element) : undefined;
  const floatColumns = 'rows' in element ? floatColumnsOf(element) : undefined;
  const hasNoPadding = 'rows' in element && isTight(element) && element.rows * element.columns * 4 === stride;
  return (memory, at, value) => {
    const entries = isList(value) ? entriesPerElement(type, value) : 1;
    const count = isList(value) ? value.length / entries : NaN;
    if (!isList(value) || !Number.isInteger(count) || (length > 0 && count !== length)) {
      return mismatch(`an array of ${length || 'whole'} elements`, value);
    }
    if (hasNoPadding && value instanceof Float32Array) {
      memory.floats.set(value, at >> 2);
      return;
    }
    for (let i = 0; i < count; i++) {
      const place = at + i * stride;
      // An array of matrices, such as a skeleton's, is worth sparing a call for each.
      if (entries === 1 && copyIfFloats(memory, place, value[i], floatColumns)) continue;
      const problem =
        entries > 1 ? packFlat?.(memory, place, value, i * entries) : packElement(memory, place, value[i]);
      if (problem) return problem.within(`[${i}]`);
    }
  };
}

export function planValue(type: DataType): Pack {
  if (type.kind === 'array') return planArray(type);
  if (type.kind !== 'struct') return type.rows === 1 ? planScalar(type) : planVectorOrMatrix(type);
  const plan = new BlockPlan(type);
  return (memory, at, value) => plan.pack(memory, at, value);
}

interface MemberPlan {
  readonly name: string;
  readonly offset: number;
  readonly pack: Pack;
  /** Whether a shader reads it. */
  readonly isRequired: boolean;
  /** For a vector or matrix of 32-bit floats with no twin. */
  readonly floatColumns: FloatColumns | undefined;
  /** Another stage's member of the same name, at another offset or of another type. */
  readonly twin: MemberPlan | undefined;
}

/** The same string as `for…in` gives, which V8 then compares by its address and not by its characters. */
function propertyKey(name: string): string {
  return Object.keys({ [name]: true })[0];
}

/** The members that `for…in` lists, which leaves out a class's getters. */
export function givenNames(values: Readonly<Record<string, unknown>>): string[] {
  const names = [];
  for (const name in values) if (values[name] !== undefined) names.push(name);
  return names;
}

function layoutOf({ name, offset, type }: StructMember): string {
  return JSON.stringify([name, offset, type]);
}

export class BlockPlan {
  /** With a runtime array counted as empty. */
  readonly size: number;
  /** The members that need a value, as the shaders read them. */
  readonly required: readonly string[];
  /** Equal for plans that give the same bytes for the same values. */
  readonly layout: string;
  /** Whether the last `pack` was given every member. */
  wasComplete = false;
  readonly #members = new Map<string, MemberPlan>();
  readonly #memberCount: number;
  /** The member that was found at each position last time: callers tend to repeat the shape of their object. */
  readonly #recent: MemberPlan[] = [];
  readonly #runtimeArray: { readonly name: string; readonly type: ArrayType } | undefined;

  constructor({ size, members }: StructType) {
    this.required = [...new Set(members.filter(({ used }) => used).map(({ name }) => name))];
    const distinct = new Map(members.map((member) => [layoutOf(member), member]));
    for (const { name, offset, type } of distinct.values()) {
      const twin = this.#members.get(name);
      const floatColumns = !twin && 'rows' in type ? floatColumnsOf(type) : undefined;
      const isRequired = this.required.includes(name);
      this.#members.set(name, {
        name: propertyKey(name),
        offset,
        pack: planValue(type),
        isRequired,
        floatColumns,
        twin,
      });
      if (type.kind === 'array' && type.length === 0) this.#runtimeArray = { name, type };
    }
    this.size = size;
    this.#memberCount = this.#members.size;
    this.layout = [...distinct.keys()].join();
  }

  get names(): string[] {
    return [...this.#members.keys()];
  }

  /** The bytes that these values take; 0 for a block of nothing but an empty array. */
  sizeOf(values: BlockValues): number {
    const array = this.#runtimeArray;
    if (array === undefined) return this.size;
    const list = isRecord(values) ? values[array.name] : undefined;
    const elements = isList(list) ? Math.ceil(list.length / entriesPerElement(array.type, list)) : 0;
    return this.size + elements * array.type.stride;
  }

  /** Leaves padding, and the members that are left out, as they were. */
  pack(memory: BlockMemory, at: number, values: unknown): Mismatch | undefined {
    if (!isRecord(values)) return mismatch('an object', values);
    const recent = this.#recent;
    let position = 0;
    let given = 0;
    let givenRequired = 0;
    for (const name in values) {
      let member = position < recent.length ? recent[position] : undefined;
      if (member === undefined || member.name !== name) {
        member = this.#members.get(name);
        if (!member) return unknownMember(this.names, name);
        recent[position] = member;
      }
      position++;
      const value = values[name];
      if (value === undefined) continue;
      given++;
      if (member.isRequired) givenRequired++;
      if (copyIfFloats(memory, at + member.offset, value, member.floatColumns)) continue;
      const problem = packMember(member, memory, at, value);
      if (problem) return problem;
    }
    this.wasComplete = given === this.#memberCount;
    return givenRequired === this.required.length ? undefined : this.checkNames(givenNames(values));
  }

  /** Why values with just these members would not fit, if they would not. */
  checkNames(given: readonly string[]): Mismatch | undefined {
    const unknown = given.find((name) => !this.#members.has(name));
    if (unknown !== undefined) return unknownMember(this.names, unknown);
    const missing = this.required.find((name) => !given.includes(name));
    return missing === undefined
      ? undefined
      : mismatch('a value, as the shader reads it', undefined).within(`.${missing}`);
  }
}

function packMember(first: MemberPlan, memory: BlockMemory, at: number, value: unknown): Mismatch | undefined {
  for (let member: MemberPlan | undefined = first; member; member = member.twin) {
    const problem = member.pack(memory, at + member.offset, value);
    if (problem) return problem.within(`.${member.name}`);
  }
}
