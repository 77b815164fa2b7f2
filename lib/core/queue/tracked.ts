/** The end of a range that reaches to the end of its memory. It is a small integer, which V8 stores without a box. */
export const WHOLE = 2 ** 30;

let lastId = 0;

/** A number that is never given out again, unlike a handle. */
export function uniqueId(): number {
  return ++lastId;
}

/**
 * What the core knows about one buffer, image or other object that commands use. It never refers to the caller's
 * object, so caches may hold it without keeping that from being collected.
 */
export class Tracked {
  readonly id = uniqueId();
  /** False once it has been disposed or collected. */
  live = true;
  /** Gives new memory its first contents. That waits for the first use, which may overwrite them all. */
  initialize: (() => void) | undefined = undefined;
  /** Runs whenever a write to it is recorded or queued, and so before that write. */
  beforeWrite: (() => void) | undefined = undefined;
  /** The tables and the like that hold it. Commands reach it through them, so using it counts as using them too. */
  containers: Tracked[] | undefined = undefined;

  /** Whether it may hold others. */
  isContainer = false;

  // Only for `UseLog`: the last scopes that declared a read, and a write.
  readScope = 0;
  writeScope = 0;

  // Only for `UseTracker`: the range that has been used since the barrier numbered `epoch`, and whether it was written.
  epoch = 0;
  written = false;
  start = 0;
  end = 0;
}
