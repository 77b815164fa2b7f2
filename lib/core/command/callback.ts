import { types } from 'node:util';
import { expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';

/** Runs a caller's callback that records commands. */
export function runCallback<T>(callback: (recorder: T) => unknown, recorder: T): void {
  if (typeof callback !== 'function') throw expected('callback', 'a function', callback);
  const result = callback(recorder);
  if (result === undefined) return;
  if (types.isGeneratorObject(result)) {
    throw new ValidationError('callback', 'it must record its commands before it returns, so it cannot be a generator');
  }
  if (!types.isPromise(result)) return;
  // It goes on to fail on a recorder that has ended, which would say less than this does.
  result.catch(() => undefined);
  throw new ValidationError('callback', 'it must record its commands before it returns, so it cannot be async');
}
