// The values bound in a pass. They are kept by name, so that they carry over to the next pipeline.
import { expected, isRecord } from '../base/check.js';
import type { Core } from './core.js';
import { type InputValues, unknownBinding } from './descriptor-sets.js';
import { type Bindings, type Bound, toBoundList } from './descriptor.js';
import type { PipelineLayout } from './pipeline-layout.js';

interface Entry {
  value: readonly Bound[];
  /** Of two names for one binding, the later to be bound wins. */
  order: number;
  /** Whether some pipeline of the pass has declared the name. */
  declared: boolean;
}

export class PassBindings {
  /** For the current pipeline. */
  readonly values: InputValues = [];
  readonly #entries = new Map<string, Entry>();
  readonly #layouts = new Set<PipelineLayout>();
  #layout: PipelineLayout | undefined;
  #order = 0;

  constructor(private readonly core: Core) {}

  /** An extension's own names are `declared` from the start. */
  bind(bindings: Bindings, declared: boolean): void {
    if (!isRecord(bindings)) throw expected('bind', 'an object', bindings);
    for (const name in bindings) {
      const value = toBoundList(this.core, bindings[name], name);
      let entry = this.#entries.get(name);
      if (!entry) this.#entries.set(name, (entry = { value, order: 0, declared }));
      entry.value = value;
      entry.order = this.#order++;
      const input = this.#layout?.inputByName.get(name);
      if (input !== undefined) entry.declared = true;
      if (input !== undefined && input >= 0) this.values[input] = value;
    }
  }

  use(layout: PipelineLayout): void {
    this.#layout = layout;
    this.#layouts.add(layout);
    for (let input = 0; input < layout.inputs.length; input++) {
      const { names, key } = layout.inputs[input];
      let latest = this.#entries.get(key);
      for (const name of names) {
        const entry = this.#entries.get(name);
        if (entry && (!latest || entry.order > latest.order)) latest = entry;
      }
      this.values[input] = latest?.value;
    }
  }

  /** Catches a misspelt name: one that no pipeline of the pass declares. */
  checkNames(): void {
    for (const [name, { declared }] of this.#entries) {
      if (declared || [...this.#layouts].some(({ inputByName }) => inputByName.has(name))) continue;
      throw unknownBinding(name, this.#layouts);
    }
  }
}
