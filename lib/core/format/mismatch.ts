import { quoteAll, show } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';

/** Why a value does not fit a block. It is returned, not thrown, as a pass may try values that are for its next pipeline. */
export class Mismatch {
  #path = '';

  constructor(private readonly describe: () => string) {}

  /** Notes the member or element that the value belongs to. */
  within(step: string): this {
    this.#path = step + this.#path;
    return this;
  }

  toError(path: string): ValidationError {
    return new ValidationError(path + this.#path, this.describe());
  }
}

export function mismatch(what: string, value: unknown): Mismatch {
  return new Mismatch(() => `expected ${what}, received ${show(value)}`);
}

export function unknownMember(known: Iterable<string>, name: string): Mismatch {
  return new Mismatch(() => `the shader has no such member; it has ${quoteAll(known)}`).within(`.${name}`);
}
