// Who owns which handles, and their release: on `dispose()`, with a parent, or after garbage collection.
import { ValidationError } from '../../base/errors.js';
import type { Queue, Trash } from './queue.js';
import { Tracked } from './tracked.js';

export interface ClaimOptions {
  /** The handle that commands name; 0 where there is none. */
  readonly handle: number;
  /** What its release destroys or recycles. */
  readonly trash: readonly Trash[];
  /** Roughly the memory that its release frees. */
  readonly bytes?: number;
  /** It is released with this one. */
  readonly parent?: Claim;
}

/** An object's claim on the device. It never refers to the object, so that the object can be collected. */
export class Claim extends Tracked {
  /** Its device's lifetimes, or undefined while it may not be used. One comparison then serves as the whole check. */
  usableBy: Lifetimes | undefined;
  // With a first value that is a number, V8 reads it without checking its type.
  readonly handle: number = 0;
  readonly parent: Claim | undefined;
  readonly trash: readonly Trash[];
  readonly bytes: number;
  /** Why it may not be used for now, though it is alive. */
  reservedFor: string | undefined = undefined;
  /** Whether the library made it for itself, so that it is no leak of the caller's. */
  hidden = false;
  /** The command lists that need it, and so put off its collection. */
  pins = 0;
  collected = false;
  #listeners: Set<(released: Claim) => void> | undefined = undefined;

  constructor(
    readonly lifetimes: Lifetimes,
    readonly kind: string,
    readonly label: string | undefined,
    { handle, trash, bytes = 0, parent }: ClaimOptions,
  ) {
    super();
    this.usableBy = lifetimes;
    this.handle = handle;
    this.parent = parent;
    this.trash = trash;
    this.bytes = bytes;
  }

  /** Names it in a sentence. */
  get description(): string {
    return this.label === undefined ? `an unlabelled ${this.kind}` : `the ${this.kind} '${this.label}'`;
  }

  /** Throws unless it is alive, and belongs to the device that has these lifetimes. */
  check(lifetimes: Lifetimes, path: string): void {
    if (this.parent !== undefined) this.parent.check(lifetimes, path);
    if (this.usableBy !== lifetimes) throw this.#unusable(lifetimes, path);
  }

  #unusable(lifetimes: Lifetimes, path: string): ValidationError {
    const ownProblem = (this.live && this.reservedFor) || 'has been disposed';
    const problem = lifetimes === this.lifetimes ? ownProblem : 'belongs to another device';
    return new ValidationError(path, `${this.description} ${problem}`);
  }

  onRelease(listener: (released: Claim) => void): void {
    (this.#listeners ??= new Set()).add(listener);
  }

  offRelease(listener: (released: Claim) => void): void {
    this.#listeners?.delete(listener);
  }

  /** For `Lifetimes.release`. */
  expire(): void {
    this.live = false;
    this.usableBy = undefined;
    const listeners = this.#listeners;
    this.#listeners = undefined;
    if (listeners) for (const listener of listeners) listener(this);
  }
}

export class Lifetimes {
  /** Whether the device has been disposed. */
  closed = false;
  /** Counts the times that a claim has stopped being usable. While it stands still, earlier checks still hold. */
  withdrawals = 0;
  /** Runs after each release. */
  afterRelease: (() => void) | undefined;
  readonly #watched = new Set<Claim>();
  readonly #registry = new FinalizationRegistry<Claim>((claim) => {
    claim.collected = true;
    if (claim.pins === 0) this.release(claim);
  });

  constructor(private readonly queue: Queue) {}

  /** Throws if the device has been disposed or lost. */
  checkOpen(): void {
    if (this.closed) throw new ValidationError('device', 'the device has been disposed');
    if (this.queue.lost) throw this.queue.lost;
  }

  /** Lists the claim, and releases it with its parent or when `object` is collected. */
  watch(object: object, claim: Claim): void {
    this.#watched.add(claim);
    this.#registry.register(object, claim);
    const { parent } = claim;
    if (!parent) return;
    const release = (): void => this.release(claim);
    parent.onRelease(release);
    claim.onRelease(() => parent.offRelease(release));
  }

  release(claim: Claim): void {
    if (!claim.live) return;
    this.#watched.delete(claim);
    this.withdrawals++;
    claim.expire();
    // What was collected is not recycled: a pooled resource that serves again adds no weight for V8, whose collections
    // would then grow ever rarer.
    const trash = claim.collected
      ? claim.trash.flatMap((each) => (typeof each === 'number' ? each : each.handles))
      : claim.trash;
    this.queue.retire(trash, claim.bytes);
    this.afterRelease?.();
  }

  /** Keeps claims from being collected for as long as `holder` lives. They can still be disposed. */
  pin(claims: readonly Claim[], holder: Claim): void {
    for (const claim of claims) claim.pins++;
    holder.onRelease(() => {
      for (const claim of claims) if (--claim.pins === 0 && claim.collected) this.release(claim);
    });
  }

  describeLive(): string[] {
    return [...this.#watched].filter(({ hidden }) => !hidden).map(({ description }) => description);
  }

  forgetAll(): void {
    this.#watched.clear();
  }
}
