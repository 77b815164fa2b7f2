// Who owns which handles, and their release: on `dispose()`, with a parent, or after garbage collection.
import type { Queue, Trash } from './queue.js';

/** An object's claim on the device. It never refers to the object, so that the object can be collected. */
export interface Claim {
  readonly handles: readonly Trash[];
  /** Roughly the memory that releasing it frees. */
  readonly bytes: number;
  readonly parent?: Claim;
  readonly onRelease?: () => void;
  children?: Set<Claim>;
  /** Undefined for what the library makes for itself. */
  description?: string;
}

export class Lifetimes {
  readonly #live = new Set<Claim>();
  readonly #collected = new FinalizationRegistry<Claim>((claim) => {
    // Nothing is recycled: a spare that serves again adds no weight for V8, whose collections would grow ever rarer.
    this.release(
      claim,
      claim.handles.flatMap((each) => (typeof each === 'number' ? each : each.handles)),
    );
  });

  constructor(private readonly queue: Queue) {}

  add(object: object, claim: Claim): void {
    this.#live.add(claim);
    if (claim.parent) (claim.parent.children ??= new Set()).add(claim);
    this.#collected.register(object, claim);
  }

  isLive(claim: Claim): boolean {
    return this.#live.has(claim);
  }

  release(claim: Claim, handles = claim.handles): void {
    if (!this.#live.delete(claim)) return;
    claim.parent?.children?.delete(claim);
    for (const child of claim.children ?? []) this.release(child);
    this.queue.retire(handles, claim.bytes);
    claim.onRelease?.();
  }

  describeLive(): string[] {
    return [...this.#live].flatMap(({ description }) => description ?? []);
  }

  forgetAll(): void {
    this.#live.clear();
  }
}
