// Places the barriers between transfers and whole recordings, from what each has used since the last barrier.
import type { Stream } from '../binding/index.js';
import { addBarrier, Work } from './barriers.js';

/** The use of some memory since the barrier numbered `epoch`. */
export class PendingUse {
  epoch = 0;
  written = false;
  start = 0;
  end = 0;
}

export interface Tracked {
  readonly pending: PendingUse;
  readonly fresh?: boolean;
  initialize?(): void;
}

export class Hazards {
  #epoch = 1;

  constructor(private readonly stream: Stream) {}

  /** Whether using that span of `resource` must wait for earlier work. */
  conflicts(resource: Tracked, write: boolean, start = 0, end = Infinity): boolean {
    const { pending } = resource;
    return pending.epoch === this.#epoch && (write || pending.written) && start < pending.end && pending.start < end;
  }

  markUsed({ pending }: Tracked, write: boolean, start = 0, end = Infinity): void {
    const seen = pending.epoch === this.#epoch;
    pending.epoch = this.#epoch;
    pending.written = write || (seen && pending.written);
    pending.start = seen ? Math.min(start, pending.start) : start;
    pending.end = seen ? Math.max(end, pending.end) : end;
  }

  barrier(): void {
    addBarrier(this.stream, Work.Any, Work.Any);
    this.forget();
  }

  /** For when no later command can overtake any earlier one. */
  forget(): void {
    this.#epoch++;
  }

  /** Declares that the next command uses a span of a resource: bytes of a buffer, or rows of an image. */
  use(resource: Tracked, write: boolean, start?: number, end?: number): void {
    if (resource.fresh) resource.initialize?.();
    if (this.conflicts(resource, write, start, end)) this.barrier();
    this.markUsed(resource, write, start, end);
  }
}
