import type { Core } from './core.js';
import type { Recorded } from './recording.js';
import { Resource } from './resource.js';

/** Commands that were recorded and checked once, for `gpu.submit` to run any number of times. */
export class CommandList extends Resource {
  /** @internal */
  static readonly noun = 'a function that records commands, or a list from createCommandList';
  /** @internal */
  readonly recorded: Recorded;

  /** @internal `chunks` hold the data of its blocks. */
  constructor(core: Core, label: string | undefined, recorded: Recorded, chunks: readonly number[]) {
    super(core, 'command list', label, { handles: chunks, bytes: 0 }, 0);
    this.recorded = recorded;
  }
}
