import { inspect, type InspectOptions } from 'node:util';
import { checkArray, checkString, expected, isRecord } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import type { ChainedStruct } from '../binding/index.js';
import type { Core } from './core.js';
import type { Claim } from './lifetimes.js';
import { PendingUse } from './hazards.js';

/** The option that every object takes. */
export interface Labelled {
  /** Names the object in errors and in the validation layer's messages. */
  label?: string;
}

/** The way to reach the rest of Vulkan. */
export interface Extensible {
  /**
   * Any structs of vk.xml, chained onto the create info as they are. Nothing checks that they are valid, so a wrong
   * one can crash the driver. Example: `[{ sType: 'VkImageViewMinLodCreateInfoEXT', minLod: 1 }]`.
   */
  uncheckedNext?: readonly ChainedStruct[];
}

export function labelOf({ label }: Labelled): string | undefined {
  return label === undefined ? undefined : checkString(label, 'label');
}

export function toJson(struct: object): string {
  return JSON.stringify(struct, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
}

/** A plain copy, so that no getter runs while the addon reads it. */
export function uncheckedChain({ uncheckedNext }: Extensible): ChainedStruct[] {
  if (uncheckedNext === undefined) return [];
  const chain = checkArray(uncheckedNext, 'uncheckedNext', 0, 64);
  chain.forEach((struct, i) => {
    if (!isRecord(struct)) throw expected(`uncheckedNext[${i}]`, 'a struct with an sType', struct);
  });
  try {
    // Only for its refusal of a struct that contains itself.
    toJson(chain);
    return structuredClone(chain);
  } catch (cause) {
    throw new ValidationError('uncheckedNext', 'expected plain data', [], { cause });
  }
}

/** Anything that a device makes. */
export abstract class Resource {
  readonly #kind: string;
  readonly #label: string | undefined;
  /** @internal */
  readonly core: Core;
  /** @internal */
  readonly claim: Claim;
  /** @internal The core until disposal, so that one comparison shows both that it is alive and whose it is. */
  owner: Core | undefined;
  /** @internal */
  readonly handle: number;
  /** @internal Whether `initialize` is still to run. */
  fresh = false;
  /** @internal The last scopes of a recording to read and to write it. */
  lastRead = 0;
  /** @internal */
  lastWrite = 0;
  /** @internal */
  readonly pending = new PendingUse();

  /** @internal */
  protected constructor(core: Core, kind: string, label: string | undefined, claim: Claim, handle: number) {
    this.#kind = kind;
    this.#label = label;
    this.core = core;
    this.owner = core;
    this.claim = claim;
    this.handle = handle;
    claim.description = this.description;
    core.lifetimes.add(this, claim);
    if (core.validation && label !== undefined && handle !== 0) core.vulkan.setLabel(handle, label);
  }

  /** The label that it was created with. */
  get label(): string | undefined {
    return this.#label;
  }

  /** Whether it, or what it belongs to, has been disposed. */
  get disposed(): boolean {
    return this.core.disposed || !this.core.lifetimes.isLive(this.claim);
  }

  /** @internal */
  get description(): string {
    return this.#label === undefined ? `an unlabelled ${this.#kind}` : `the ${this.#kind} '${this.#label}'`;
  }

  /** Leaves it out of `liveObjects()`: for what a library keeps for as long as the device, which is no leak. */
  hide(): this {
    this.claim.description = undefined;
    return this;
  }

  /** @internal Has `other` disposed with it, and collected with it too. */
  own(other: Resource): void {
    Object.assign(this.claim, { onRelease: other.dispose.bind(other) });
  }

  /** @internal Gives it its first contents, on the queue. This waits for its first use, which may overwrite all. */
  initialize(): void {
    this.fresh = false;
  }

  /** @internal */
  checkUsable(core: Core, path: string): void {
    if (this.owner === core) return;
    const problem = this.core === core ? 'has been disposed' : 'belongs to another device';
    throw new ValidationError(path, `${this.description} ${problem}`);
  }

  /** @internal The check for its own methods. */
  checkAlive(path: string): void {
    if (this.core.disposed) throw new ValidationError(path, `${this.description} has been disposed with its device`);
    this.core.checkOpen();
    this.checkUsable(this.core, path);
  }

  /** Frees it once the GPU has finished with it. Calling this again does nothing. */
  dispose(): void {
    this.owner = undefined;
    this.core.lifetimes.release(this.claim);
  }

  /** @internal Prints the public properties, and not the device behind them. */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    const names = ['label', 'size', 'width', 'height', 'layers', 'format', 'dimension', 'samples', 'disposed'];
    const entries = names.map((name) => [name, this[name as keyof this]]).filter(([, value]) => value !== undefined);
    return `[${this.#kind}] ${inspect(Object.fromEntries(entries), { ...options, depth: 0 })}`;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** A live object of the given class that belongs to `core`. */
export function checkResource<T extends Resource>(
  value: unknown,
  type: { readonly prototype: T; readonly noun: string },
  core: Core,
  path: string,
): T {
  if (!(value instanceof (type as unknown as typeof Resource))) throw expected(path, type.noun, value);
  value.checkUsable(core, path);
  return value as T;
}
