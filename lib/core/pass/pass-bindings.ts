// The values bound in a pass. They are kept by name, so that they carry over to the next pipeline.
import { checkEnumerable, expected, isRecord } from '../../base/check.js';
import type { Binder } from '../bind/binder.js';
import { Binding, type DataContext } from '../bind/binding.js';
import type { Bindings } from '../bind/table.js';
import type { BlockPlans } from '../pipeline/block-plans.js';
import { type PipelineLayout, unknownBinding } from '../pipeline/pipeline-layout.js';
import type { Input } from '../pipeline/set-layouts.js';

export class PassBindings {
  readonly #entries = new Map<string, Binding>();
  /** The entry that was found at each position last time: callers tend to repeat the shape of their object. */
  readonly #recent: Binding[] = [];
  readonly #layouts = new Set<PipelineLayout>();
  #layout: PipelineLayout | undefined;
  #order = 0;

  constructor(
    private readonly context: DataContext,
    private readonly binder: Binder,
    private readonly plans: BlockPlans,
  ) {}

  /** An extension's own names are `declared` from the start. */
  bind(bindings: Bindings, declared: boolean): void {
    if (!isRecord(bindings)) throw expected('bind', 'an object', bindings);
    checkEnumerable(bindings, 'bind');
    const { binder } = this;
    const recent = this.#recent;
    let position = 0;
    for (const name in bindings) {
      let entry = position < recent.length ? recent[position] : undefined;
      if (entry === undefined || entry.name !== name) recent[position] = entry = this.#entryFor(name, declared);
      position++;
      if (entry.layout !== this.#layout) this.#locate(entry);
      entry.read(bindings[name], this.context, false);
      entry.order = ++this.#order;
      // A getter among the values may have set another pipeline.
      if (entry.layout !== this.#layout) this.#locate(entry);
      const { input } = entry;
      const keptIds = entry.noteIds();
      if (input === undefined) continue;
      if (binder.values[input.index] !== entry) binder.set(input, this.#valueOf(input));
      else binder.noteRead(input, entry, keptIds);
    }
  }

  hasSeen(layout: PipelineLayout): boolean {
    return this.#layouts.has(layout);
  }

  use(layout: PipelineLayout): void {
    this.#layout = layout;
    this.#layouts.add(layout);
    this.binder.use(layout);
    for (let i = 0; i < layout.namedCount; i++) this.binder.values[i] = this.#valueOf(layout.inputs[i]);
  }

  /** Catches a misspelt name: one that no pipeline of the pass declares. */
  checkNames(): void {
    for (const [name, { declared, order }] of this.#entries) {
      if (declared || order === 0 || [...this.#layouts].some(({ inputByName }) => inputByName.has(name))) continue;
      throw unknownBinding(name, this.#layouts);
    }
  }

  #entryFor(name: string, declared: boolean): Binding {
    let entry = this.#entries.get(name);
    if (entry === undefined) this.#entries.set(name, (entry = new Binding(name, declared)));
    return entry;
  }

  #locate(entry: Binding): void {
    const { name } = entry;
    const layout = this.#layout as PipelineLayout;
    const own = layout.inputByName.get(name);
    entry.layout = layout;
    entry.declared ||= own !== undefined;
    entry.input = own ?? layout.aliases.get(name);
    entry.packsBy = own?.plan && this.plans.mayPackAtOnce(name, own.plan) ? own.plan : undefined;
  }

  #valueOf(input: Input): Binding | undefined {
    let latest = this.#later(undefined, input.key);
    for (const name of input.names) latest = this.#later(latest, name);
    if (latest) return latest;
    for (const [name, aliased] of (this.#layout as PipelineLayout).aliases)
      if (aliased === input) latest = this.#later(latest, name);
    return latest;
  }

  #later(latest: Binding | undefined, name: string): Binding | undefined {
    const entry = this.#entries.get(name);
    return entry && entry.order > (latest?.order ?? 0) ? entry : latest;
  }
}
