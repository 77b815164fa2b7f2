// Argument checks. Each returns the value that it accepted, and builds its message only on failure.
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { ValidationError } from './errors.js';
import { memoize } from './memoize.js';

export const MAX_UINT32 = 0xffff_ffff;

/** A short rendering of any value, for a message. */
export function show(value: unknown): string {
  if (typeof value === 'object' && value !== null && Symbol.dispose in value && 'description' in value) {
    return String(value.description);
  }
  return inspect(value, { depth: 0, maxArrayLength: 8, maxStringLength: 60, breakLength: Infinity, compact: true });
}

export function expected(path: string, what: string, received: unknown, vuid?: string): ValidationError {
  return new ValidationError(path, `expected ${what}, received ${show(received)}`, vuid ? [vuid] : []);
}

/** Throws unless a rule holds. A `problem` that is a function is called only then. */
export function checkRule(holds: boolean, path: string, problem: string | (() => string), ...vuids: string[]): void {
  if (!holds) throw new ValidationError(path, typeof problem === 'string' ? problem : problem(), vuids);
}

/** For an amount that follows from the input, such as a size or a count. */
export function checkLimit(path: string, what: string, amount: number, limit: number, ...vuids: string[]): void {
  checkRule(amount >= 0 && amount <= limit, path, () => `${what} is ${amount}, but the limit is ${limit}`, ...vuids);
}

export function childPath(path: string, key: string): string {
  return path === '' ? key : `${path}.${key}`;
}

export function quoteAll(names: Iterable<string | number>): string {
  return [...names].map(show).join(', ');
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

/** `Object.prototype`, of any realm, is the one that has no prototype itself. */
const hasGetters = memoize((prototype: object): boolean => {
  const parent = Object.getPrototypeOf(prototype) as object | null;
  if (parent === null) return false;
  return Object.values(Object.getOwnPropertyDescriptors(prototype)).some((each) => 'get' in each) || hasGetters(parent);
});

/** For values that merge with earlier ones, where any that `for…in` does not list would be left out in silence. */
export function checkEnumerable(values: object, path: string): void {
  // The commonest case comes first, as `getPrototypeOf` is a call into V8's runtime.
  if (values.constructor === Object) return;
  const prototype = Object.getPrototypeOf(values) as object | null;
  if (prototype === null || !hasGetters(prototype)) return;
  throw expected(path, "a plain object, as a class's getters and a Map's entries are not read", values);
}

/** An options object with no unknown key. A function's own options have the path `''`. */
export function checkOptions<T extends object>(value: T | undefined, path: string, known: readonly string[]): T {
  if (!isRecord(value)) throw expected(path || 'options', 'an object', value);
  let hasKeys = false;
  for (const key in value) {
    hasKeys = true;
    if (known.includes(key)) continue;
    throw new ValidationError(childPath(path, key), `unknown option; the options are ${quoteAll(known)}`);
  }
  // A resource shows no keys.
  if (!hasKeys && Symbol.dispose in value)
    throw expected(path || 'options', `an object of the options ${quoteAll(known)}`, value);
  return value;
}

export function checkInteger(value: unknown, path: string, min = 0, max = MAX_UINT32, vuid?: string): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw expected(path, `an integer from ${min} to ${max}`, value, vuid);
}

export function checkAligned(value: number, alignment: number, path: string, vuid?: string): void {
  if (value % alignment !== 0) throw expected(path, `a multiple of ${alignment}`, value, vuid);
}

export function checkNumber(value: unknown, path: string, min = -Infinity, max = Infinity, vuid?: string): number {
  if (typeof value === 'number' && Number.isFinite(value) && value >= min && value <= max) return value;
  const range = `${min > -Infinity ? ` from ${min}` : ''}${max < Infinity ? ` up to ${max}` : ''}`;
  throw expected(path, `a finite number${range}`, value, vuid);
}

export function checkBoolean(value: unknown, path: string): boolean {
  if (typeof value === 'boolean') return value;
  throw expected(path, 'true or false', value);
}

export function checkString(value: unknown, path: string): string {
  if (typeof value === 'string') return value;
  throw expected(path, 'a string', value);
}

/** A file's path, from a path or a local file: URL. */
export function checkPath(value: unknown, path: string): string {
  const refuse = (): ValidationError =>
    expected(path, 'a path or a file: URL', value instanceof URL ? value.href : value);
  let file: unknown;
  try {
    file = value instanceof URL ? fileURLToPath(value) : value;
  } catch {
    throw refuse();
  }
  if (typeof file === 'string' && file !== '' && !file.includes('\0')) return file;
  throw refuse();
}

export function checkOneOf<T extends string | number>(
  value: unknown,
  path: string,
  choices: readonly T[],
  vuid?: string,
): T {
  if (choices.includes(value as T)) return value as T;
  throw expected(path, `one of ${quoteAll(choices)}`, value, vuid);
}

/** The entry of `table` that `key` names. */
export function lookUp<T>(key: unknown, path: string, table: Readonly<Record<string, T>>): T {
  if (typeof key === 'string' && Object.hasOwn(table, key)) return table[key];
  throw expected(path, `one of ${quoteAll(Object.keys(table))}`, key);
}

/** Returns a copy, in which holes are undefined and which the caller cannot change later. */
export function checkArray<T>(
  value: readonly T[] | undefined,
  path: string,
  min: number,
  max: number,
  vuid?: string,
): T[] {
  if (Array.isArray(value) && value.length >= min && value.length <= max) return [...(value as readonly T[])];
  throw expected(path, `an array of ${min === max ? min : `${min} to ${max}`} entries`, value, vuid);
}
