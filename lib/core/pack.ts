// Writes plain values into a block's memory, with the offsets and strides that reflection found.
import { isRecord, quoteAll, show } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { toHalf } from '../base/half.js';
import type { ArrayType, DataType, NumericType, StructMember, StructType } from '../shader/index.js';

/**
 * A value for a member of a block. A matrix is its columns, flat or nested; an array of scalars, vectors or matrices
 * may be flat too. Padding is never the caller's to add.
 */
export type BlockValue = number | bigint | boolean | ArrayLike<number> | readonly BlockValue[] | BlockValues;

/** A block's members, by name. */
export interface BlockValues {
  readonly [member: string]: BlockValue;
}

/** Gains its path as it unwinds, so that packing builds no strings while all is well. */
class Mismatch extends Error {
  path = '';
}

function mismatch(what: string, value: unknown): Mismatch {
  return new Mismatch(`expected ${what}, received ${show(value)}`);
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Mismatch) error.path = step + error.path;
  return error;
}

/** Turns what packing threw into the caller's error. */
export function packingError(path: string, error: unknown): unknown {
  return error instanceof Mismatch ? new ValidationError(path + error.path, error.message) : error;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function packInteger(view: DataView, at: number, { kind, bits }: NumericType, value: unknown): void {
  const number = typeof value === 'boolean' || typeof value === 'bigint' ? Number(value) : value;
  const range = bits === 32 ? 0x1_0000_0000 : 2 ** bits;
  const min = kind === 'int' ? -range / 2 : 0;
  const exact = typeof value === 'bigint' ? value : number;
  if (!Number.isInteger(number) || (exact as number) < min || (exact as number) >= min + range) {
    throw mismatch(`a${kind === 'int' ? ' signed' : 'n unsigned'} ${bits}-bit integer`, value);
  }
  if (bits === 32) view.setUint32(at, number as number, true);
  else if (bits === 16) view.setUint16(at, number as number, true);
  else if (bits === 8) view.setUint8(at, number as number);
  else view.setBigUint64(at, BigInt(exact as number), true);
}

function packScalar(view: DataView, at: number, type: NumericType, value: unknown): void {
  if (type.kind !== 'float') packInteger(view, at, type, value);
  else if (typeof value !== 'number') throw mismatch('a number', value);
  else if (type.bits === 32) view.setFloat32(at, value, true);
  else if (type.bits === 16) view.setUint16(at, toHalf(value), true);
  else view.setFloat64(at, value, true);
}

function packVector(view: DataView, at: number, type: NumericType, values: ArrayLike<unknown>, first: number): void {
  const { rows, rowStride } = type;
  const isFloat32 = type.kind === 'float' && type.bits === 32;
  for (let row = 0, place = at; row < rows; row++, place += rowStride) {
    const value = values[first + row];
    // Nearly every value takes this branch, on which it is never boxed.
    if (isFloat32 && typeof value === 'number') view.setFloat32(place, value, true);
    else packScalar(view, place, type, value);
  }
}

function packFlat(view: DataView, at: number, type: NumericType, values: ArrayLike<unknown>, first: number): void {
  for (let column = 0; column < type.columns; column++) {
    packVector(view, at + column * type.columnStride, type, values, first + column * type.rows);
  }
}

function flatten({ rows, columns }: NumericType, value: unknown): unknown[] {
  if (Array.isArray(value) && value.length === columns && value.every((c) => isList(c) && c.length === rows)) {
    return value.flatMap((column: ArrayLike<unknown>) => Array.from(column));
  }
  throw mismatch(`${rows * columns} numbers${columns > 1 ? `, or ${columns} columns of ${rows}` : ''}`, value);
}

/** How many of the list's entries make one element: more than one where it is flat. */
function entriesPerElement({ element }: ArrayType, list: ArrayLike<unknown>): number {
  return 'rows' in element && !isList(list[0]) ? element.rows * element.columns : 1;
}

function packArray(view: DataView, at: number, type: ArrayType, value: unknown): void {
  const entries = isList(value) ? entriesPerElement(type, value) : 1;
  const count = isList(value) ? value.length / entries : NaN;
  if (!isList(value) || !Number.isInteger(count) || (type.length > 0 && count !== type.length)) {
    throw mismatch(`an array of ${type.length || 'whole'} elements`, value);
  }
  let i = 0;
  try {
    for (; i < count; i++) {
      if (entries > 1) packFlat(view, at + i * type.stride, type.element as NumericType, value, i * entries);
      else packValue(view, at + i * type.stride, type.element, value[i]);
    }
  } catch (error) {
    throw within(`[${i}]`, error);
  }
}

export function unknownMember(members: readonly StructMember[], name: string): unknown {
  const names = quoteAll(new Set(members.map((member) => member.name)));
  return within(`.${name}`, new Mismatch(`the shader has no such member; it has ${names}`));
}

function packMember(view: DataView, at: number, member: StructMember, value: unknown): void {
  try {
    packValue(view, at + member.offset, member.type, value);
  } catch (error) {
    throw within(`.${member.name}`, error);
  }
}

function packStruct(view: DataView, at: number, { members }: StructType, value: unknown): void {
  if (!isRecord(value)) throw mismatch('an object', value);
  for (const name in value) if (!members.some((member) => member.name === name)) throw unknownMember(members, name);
  for (const member of members) {
    if (member.used || value[member.name] !== undefined) packMember(view, at, member, value[member.name]);
  }
}

export function packValue(view: DataView, at: number, type: DataType, value: unknown): void {
  if (type.kind === 'struct') packStruct(view, at, type, value);
  else if (type.kind === 'array') packArray(view, at, type, value);
  else if (type.rows === 1) packScalar(view, at, type, value);
  else if (!isList(value) || value.length !== type.rows * type.columns)
    packFlat(view, at, type, flatten(type, value), 0);
  else if (type.columns === 1) packVector(view, at, type, value, 0);
  else packFlat(view, at, type, value, 0);
}

function runtimeArrayBytes({ members }: StructType, values: BlockValues): number {
  const last = members.at(-1);
  if (last?.type.kind !== 'array' || last.type.length > 0) return 0;
  const list = isRecord(values) ? values[last.name] : undefined;
  return isList(list) ? Math.ceil(list.length / entriesPerElement(last.type, list)) * last.type.stride : 0;
}

const scratch = new DataView(new ArrayBuffer(4096));

/** The block's bytes, which the next call may overwrite. */
export function packBlock(block: StructType, values: BlockValues, path: string): Uint8Array {
  const size = Math.max(block.size + runtimeArrayBytes(block, values), 4);
  const view = size <= scratch.byteLength ? scratch : new DataView(new ArrayBuffer(size));
  const bytes = new Uint8Array(view.buffer, 0, size).fill(0);
  try {
    packStruct(view, 0, block, values);
  } catch (error) {
    throw packingError(path, error);
  }
  return bytes;
}

/** A deep copy, so that later changes to the caller's object have no effect. */
export function snapshot(value: unknown, path: string, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > 32) throw new ValidationError(path, 'nested too deeply');
  if (Array.isArray(value)) return value.map((each) => snapshot(each, path, depth + 1));
  if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array);
  if (Symbol.dispose in value) throw new ValidationError(path, `${show(value)} cannot be a member of a block`);
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = snapshot((value as Record<string, unknown>)[key], path, depth + 1);
  return copy;
}
