import type { ListNeeds } from '../bind/binder.js';
import type { BlockArena } from '../memory/block-arena.js';
import { Claim } from '../queue/lifetimes.js';
import type { Tracked } from '../queue/tracked.js';
import { CLAIM, Resource, type ResourceContext } from '../resource/resource.js';
import type { Recorded } from './recording.js';
import type { Replica } from './replica.js';

/** Commands that were recorded and checked once, for `gpu.submit` to run any number of times. */
export class CommandList extends Resource {
  /** @internal */
  static readonly noun = 'a function that records commands, or a list from createCommandList';
  readonly #recorded: Recorded;
  readonly #replica: Replica | undefined;
  readonly #claims: readonly Claim[];
  readonly #needs: ReadonlySet<Tracked>;
  readonly #checks: readonly (() => void)[];
  /** The lifetimes' `withdrawals` when the claims were last checked. */
  #checkedAt = -1;

  /** @internal `blocks` holds the data of its blocks. */
  constructor(
    context: ResourceContext,
    label: string | undefined,
    recorded: Recorded,
    needs: ListNeeds,
    blocks: BlockArena,
    replica: Replica | undefined,
  ) {
    const { lifetimes } = context;
    super(context, new Claim(lifetimes, 'command list', label, { handle: 0, trash: [] }));
    this.#recorded = recorded;
    this.#replica = replica;
    this.#needs = needs.objects;
    this.#claims = [...needs.objects].filter((each) => each instanceof Claim);
    this.#checks = [...needs.checks.values()];
    lifetimes.pin(this.#claims, this[CLAIM]);
    this[CLAIM].onRelease(blocks.release.bind(blocks));
    if (replica) this[CLAIM].onRelease(replica.discard.bind(replica));
  }

  get [Symbol.toStringTag](): 'CommandList' {
    return 'CommandList';
  }

  /** @internal */
  get replica(): Replica | undefined {
    return this.#replica;
  }

  /** @internal All that its commands use. */
  get needs(): ReadonlySet<Tracked> {
    return this.#needs;
  }

  /** @internal Throws unless all that its commands use is still alive, and its tables still suit their shaders. */
  checkedCommands(path: string): Recorded {
    const { lifetimes } = this[CLAIM];
    if (this.#checkedAt !== lifetimes.withdrawals) for (const claim of this.#claims) claim.check(lifetimes, path);
    this.#checkedAt = lifetimes.withdrawals;
    for (const check of this.#checks) check();
    return this.#recorded;
  }
}
