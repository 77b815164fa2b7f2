import { inspect, type InspectOptions } from 'node:util';
import { checkArray, checkOptions, checkString, expected, isRecord } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import type { ChainedStruct } from '../../binding/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Claim, Lifetimes } from '../queue/lifetimes.js';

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

/** What a hook is given while an object is being made. */
export interface Draft<T> {
  /** Callbacks that receive the finished object. */
  readonly created: ((object: T) => void)[];
}

/** The option names that an extension adds to a call. */
export interface AddsOptions<Call extends string> {
  readonly options?: { readonly [Key in Call]?: readonly string[] };
}

/** Makes the check of a call's options, against the core's names and those that a device's extensions add. */
export function optionChecker<Call extends string>(
  call: Call,
  own: readonly string[],
): <T extends object>(extensions: readonly AddsOptions<Call>[], options: T) => T {
  const namesOf = memoize((extensions: readonly AddsOptions<Call>[]) => [
    ...own,
    ...extensions.flatMap(({ options }) => options?.[call] ?? []),
  ]);
  return (extensions, options) => checkOptions(options, '', namesOf(extensions));
}

/** What every resource needs of its device. */
export interface ResourceContext {
  readonly device: VulkanDevice;
  readonly lifetimes: Lifetimes;
}

/** @internal The key of a resource's `Claim`. As a symbol, it shows neither in `Object.keys` nor in JSON. */
export const CLAIM = Symbol('claim');

const SUMMARY = ['label', 'size', 'length', 'width', 'height', 'layers', 'format', 'dimension', 'samples', 'disposed'];

/** Anything that a device makes. */
export abstract class Resource {
  /** Tells the kinds of resource apart, for the type checker too. */
  abstract get [Symbol.toStringTag](): string;
  /** @internal */
  declare readonly [CLAIM]: Claim;

  /** @internal One that is not `watched` holds no handle of its own, and is neither listed nor finalized. */
  protected constructor({ device, lifetimes }: ResourceContext, claim: Claim, watched = true) {
    this[CLAIM] = claim;
    if (watched) lifetimes.watch(this, claim);
    const { label, handle } = claim;
    if (device.validation && label !== undefined && handle !== 0) device.vulkan.setLabel(handle, label);
  }

  /** The label that it was created with. */
  get label(): string | undefined {
    return this[CLAIM].label;
  }

  /** Whether it, or what it belongs to, has been disposed. */
  get disposed(): boolean {
    const { live, parent, lifetimes } = this[CLAIM];
    return lifetimes.closed || !live || parent?.live === false;
  }

  /** @internal */
  get handle(): number {
    return this[CLAIM].handle;
  }

  /** @internal */
  get description(): string {
    return this[CLAIM].description;
  }

  /** Leaves it out of `liveObjects()`: for what a library keeps for as long as the device, which is no leak. */
  hide(): this {
    this[CLAIM].hidden = true;
    return this;
  }

  /** @internal Has `other` disposed with it, and collected with it too. */
  own(other: Resource): void {
    this[CLAIM].onRelease(other.dispose.bind(other));
  }

  /** @internal Has every use refused until the returned function is called. `reason` follows its description. */
  reserve(reason: string): () => void {
    const claim = this[CLAIM];
    claim.usableBy = undefined;
    claim.reservedFor = reason;
    claim.lifetimes.withdrawals++;
    return () => {
      claim.reservedFor = undefined;
      if (claim.live) claim.usableBy = claim.lifetimes;
    };
  }

  /** @internal Throws unless it and its device can still be used. */
  checkAlive(path: string): void {
    const claim = this[CLAIM];
    const { lifetimes } = claim;
    if (lifetimes.closed) throw new ValidationError(path, `${claim.description} has been disposed with its device`);
    lifetimes.checkOpen();
    claim.check(lifetimes, path);
  }

  /** Frees it once the GPU has finished with it. Calling this again does nothing. */
  dispose(): void {
    const claim = this[CLAIM];
    claim.lifetimes.release(claim);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Its main properties, as plain data. */
  toJSON(): Record<string, unknown> {
    const entries = SUMMARY.map((name): [string, unknown] => [name, this[name as keyof this]]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** @internal */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    return `[${this[CLAIM].kind}] ${inspect(this.toJSON(), { ...options, depth: 0 })}`;
  }
}

/** A live object of the given class, from the device that has these lifetimes. */
export function checkResource<T extends Resource>(
  value: unknown,
  type: { readonly prototype: T; readonly noun: string },
  lifetimes: Lifetimes,
  path: string,
): T {
  if (!(value instanceof (type as unknown as typeof Resource))) throw expected(path, type.noun, value);
  value[CLAIM].check(lifetimes, path);
  return value as T;
}
