import { show } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';

const MAX_DEPTH = 32;

/** A deep copy of a block's values, so that later changes to the caller's object have no effect. Buffers stay themselves. */
export function snapshot(value: unknown, path: string, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float32Array) return value.slice();
  if (depth > MAX_DEPTH) throw new ValidationError(path, 'nested too deeply');
  if (Array.isArray(value)) return value.map((each) => snapshot(each, path, depth + 1));
  if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array);
  if (Symbol.dispose in value && 'address' in value) return value;
  if (Symbol.dispose in value) throw new ValidationError(path, `${show(value)} cannot be a member of a block`);
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = snapshot((value as Record<string, unknown>)[key], path, depth + 1);
  return copy;
}
