// Turns the values that are bound to a pipeline's inputs into descriptor sets.
//
// Each set is handled on its own, and only when one of its inputs has changed. The ids of its resources are then looked
// up among the sets that the device keeps. Only a combination that is new there is checked and written.
import { ValidationError } from '../../base/errors.js';
import { Op, type Stream } from '../../binding/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type PipelineLayout, RULES_BIT } from '../pipeline/pipeline-layout.js';
import type { Input, SetLayout } from '../pipeline/set-layouts.js';
import type { Variant, VariantFinder } from '../pipeline/variants.js';
import type { Tracked } from '../queue/tracked.js';
import type { UseLog } from '../queue/use-log.js';
import { Binding, type DataContext, fitBlock } from './binding.js';
import type { Bound } from './bound.js';
import { buildSet, checkRules, deriveValues, needsOf, type Values } from './checked-sets.js';
import { checkBufferRange } from './descriptor-rules.js';
import { CacheEntry, Key } from './set-cache.js';
import type { SetList, SetSource } from './set-source.js';
import { KeptSet, type SetStore } from './set-store.js';

/** What only a command list has to remember, since it runs later. */
export interface ListNeeds {
  readonly objects: Set<Tracked>;
  /** By the id of what they check: checks of what may have changed, as a table may, by the time of a submit. */
  readonly checks: Map<number | string, () => void>;
}

/** The recording that a binder works for. */
export interface BindContext extends DataContext {
  readonly device: VulkanDevice;
  readonly store: SetStore;
  readonly stream: Stream;
  readonly uses: UseLog;
  readonly sets: SetList;
  readonly listNeeds: ListNeeds | undefined;
  /** The lifetimes' `withdrawals` when the recording began. */
  readonly withdrawalsBefore: number;
}

function nothingBound({ path, kind }: Input): ValidationError {
  return new ValidationError(path, `the shader uses this ${kind.replaceAll('-', ' ')}, but nothing is bound to it`);
}

export class Binder {
  /** One for each of the layout's inputs. */
  readonly values: (Binding | undefined)[] = [];
  /** One for each of the layout's sets, after `resolve`. */
  readonly sets: SetSource[] = [];
  /** The driver's pipeline that those sets suit. Set by `use`. */
  variant!: Variant;
  #layout: PipelineLayout | undefined;
  /** Whether `values` have been seen to be complete, for this layout. */
  #isComplete = false;
  /** The lifetimes' `withdrawals` when `values` were last known to be alive. */
  #aliveAt = 0;
  /** The bits of the sets that have to be found again, and `RULES_BIT`. */
  #changed = 0;
  /** The bits of the sets that the commands have yet to bind. */
  #unbound = 0;
  readonly #key = new Key();
  readonly #arrayKey = new Key();
  /** The values that extensions derive, by the cache entry of those that they follow from. They last for one recording. */
  readonly #derived = new Map<CacheEntry, Binding[]>();

  constructor(private readonly context: BindContext) {}

  /** Switches to another pipeline's layout. The caller then fills `values`. */
  use(layout: PipelineLayout): void {
    this.#layout = layout;
    this.variant = layout.variants.first;
    this.#isComplete = false;
    this.#aliveAt = this.context.withdrawalsBefore;
    this.#changed = this.#unbound = layout.allBits;
  }

  set(input: Input, binding: Binding | undefined): void {
    this.values[input.index] = binding;
    this.#changed |= input.affects;
  }

  /**
   * For when an input's binding has taken a new value. If that has `keptIds`, its set still serves: as it is for an
   * image, and with a new offset for a dynamic block.
   */
  noteRead(input: Input, binding: Binding, keptIds: boolean): void {
    const { plan, dynamic, affects } = input;
    if (!keptIds) this.#changed |= affects;
    else if (dynamic && binding.plan === plan) this.#unbound |= affects;
    else if (plan !== undefined) this.#changed |= affects;
  }

  /** Lets go of the caller's resources. */
  clear(): void {
    if (this.#layout === undefined) return;
    this.#layout = undefined;
    this.values.fill(undefined);
    this.sets.length = 0;
    if (this.#derived.size > 0) this.#derived.clear();
  }

  /** For when the commands have lost their state, or begin another scope. */
  bindAgain(): void {
    this.#unbound = this.#layout?.allBits ?? 0;
  }

  /** Checks the values that have changed, and finds their sets. It records nothing. */
  resolve(): void {
    const layout = this.#layout as PipelineLayout;
    const { context, sets } = this;
    const mayBeStale = context.lifetimes.withdrawals !== this.#aliveAt;
    if (!this.#isComplete || mayBeStale || this.#changed & RULES_BIT) this.#checkValues(layout, mayBeStale);
    if (layout.variants.find !== undefined) this.#chooseVariant(layout.variants.find, layout.allBits);
    const changed = this.#changed;
    const layouts = this.variant.sets;
    for (let i = 0; i < layouts.length; i++) {
      if ((changed & (1 << i)) === 0) continue;
      const setLayout = layouts[i];
      const last = i < sets.length ? sets[i] : undefined;
      const source = this.#find(layout, setLayout, last);
      if (source !== last) sets[i] = source;
      if (source !== last || setLayout.dynamicInputs.length > 0) this.#unbound |= 1 << i;
    }
    this.#changed = 0;
  }

  /**
   * Declares the uses of the sets that `resolve` found, and binds them. Returns the bits of those that need a closer
   * look in a pass, as they hold a table, or memory that the same scope writes.
   */
  record(): number {
    const layouts = this.variant.sets;
    const { stream, sets: list, uses } = this.context;
    const unbound = this.#unbound;
    let suspects = 0;
    for (let i = 0; i < layouts.length; i++) {
      if ((unbound & (1 << i)) === 0) continue;
      const source = this.sets[i];
      if (source.scope !== uses.scope && this.#declare(source)) suspects |= 1 << i;
      const { dynamicInputs } = layouts[i];
      const at = stream.op(Op.BindSet, 3 + dynamicInputs.length);
      const { words } = stream;
      words[at] = i;
      words[at + 1] = list.indexOf(source);
      words[at + 2] = dynamicInputs.length;
      for (let j = 0; j < dynamicInputs.length; j++)
        words[at + 3 + j] = only(this.values[dynamicInputs[j]] as Binding).offset;
    }
    this.#unbound = 0;
    return suspects;
  }

  #chooseVariant(find: VariantFinder, allBits: number): void {
    const variant = find(({ bindings }) => {
      const { table, elements } = this.values[bindings[0].input.index] as Binding;
      return (table ?? elements)?.length ?? 1;
    });
    if (variant !== this.variant) this.#changed = this.#unbound = allBits;
    this.variant = variant;
  }

  #declare(source: SetSource): boolean {
    const { uses, listNeeds } = this.context;
    const { reads } = source;
    source.scope = uses.scope;
    if (listNeeds) for (const each of source.needs) listNeeds.objects.add(each);
    if (reads === undefined) return declareAll(source, uses);
    let meetsWrite = false;
    for (let i = 0; i < reads.length; i++) {
      uses.use(reads[i], false);
      if (reads[i].writeScope === uses.scope) meetsWrite = true;
    }
    return meetsWrite;
  }

  /** `mayBeStale` says that something has been disposed, perhaps after `bind` checked it. */
  #checkValues(layout: PipelineLayout, mayBeStale: boolean): void {
    for (let i = 0; !this.#isComplete && i < layout.namedCount; i++)
      if (!this.values[i]) throw nothingBound(layout.inputs[i]);
    this.#isComplete = true;
    if (mayBeStale) this.#checkAlive(layout);
    if (this.#changed & RULES_BIT) this.#applyRules(layout);
  }

  #checkAlive({ inputs, namedCount }: PipelineLayout): void {
    const { lifetimes } = this.context;
    for (const { index, affects, path } of inputs.slice(0, namedCount)) {
      const binding = this.values[index] as Binding;
      // An array may be long, and what the draws so far have used stays in place until they have run.
      if (binding.elements !== undefined && (affects & this.#changed) === 0) continue;
      binding.table?.claim.check(lifetimes, path);
      for (const element of binding.elements ?? [binding])
        for (const claim of element.claims()) claim.check(lifetimes, path);
    }
    this.#aliveAt = lifetimes.withdrawals;
  }

  #find(layout: PipelineLayout, setLayout: SetLayout, last: SetSource | undefined): SetSource {
    const { store } = this.context;
    const { bindings } = setLayout;
    const table = setLayout.maxLength > 0 ? this.values[bindings[0].input.index]?.table : undefined;
    if (table) return store.tableSet(table, setLayout);
    const previous = last instanceof KeptSet ? last : undefined;
    const guess = previous?.guessNext();
    if (guess !== undefined && this.#isKeyOfImages(guess.key, setLayout)) return guess as KeptSet;
    const key = this.#key;
    key.start(setLayout.id);
    for (let i = 0; i < bindings.length; i++) this.#addToKey(key, bindings[i].input);
    return (store.cache.find(key, previous) as KeptSet | undefined) ?? this.#build(key, layout, setLayout);
  }

  /** Whether the set has only single images and samplers, and `#addElement` would make this key of them. */
  #isKeyOfImages(key: readonly number[], { id, bindings }: SetLayout): boolean {
    if (key[0] !== id || key.length !== 1 + 2 * bindings.length) return false;
    for (let i = 0; i < bindings.length; i++) {
      const { input } = bindings[i];
      const bound = this.values[input.index] as Binding;
      if (input.plan !== undefined || bound.id !== key[2 * i + 1] || bound.samplerId !== key[2 * i + 2]) return false;
    }
    return true;
  }

  #build(key: Key, layout: PipelineLayout, setLayout: SetLayout): KeptSet {
    const { store, device } = this.context;
    if (setLayout.checksRules) checkRules(device, layout, this.values as Values);
    return store.cache.keep(buildSet(device, store.placeholders, key, layout, setLayout, this.values as Values));
  }

  #addToKey(key: Key, input: Input): void {
    const binding = this.values[input.index] as Binding;
    const { elements, table } = binding;
    if (table !== undefined) key.add(table.kindsId);
    else if (elements === undefined) this.#addElement(key, binding, input);
    else key.add(this.#idOfArray(binding, elements, input));
  }

  #addElement(key: Key, element: Bound, input: Input): void {
    const { plan } = input;
    if (plan === undefined) {
      key.add(element.id);
      key.add(element.samplerId);
      return;
    }
    if (element.plan !== plan) fitBlock(element, plan, this.context.blocks, input.path);
    key.add(element.id);
    if (!input.dynamic) {
      key.add(element.offset);
      key.add(element.size);
    } else if (element.plan === undefined && element.memory) {
      // The set does not hold the range, so finding the set says nothing of it.
      checkBufferRange(this.context.device.limits, element, input, input.path);
    }
  }

  /** An array is looked up once for each change, however many pipelines and sets then take it. */
  #idOfArray(binding: Binding, elements: readonly Bound[], input: Input): number {
    if (binding.arrayId !== 0 && binding.arrayPlan === input.plan && !input.dynamic) return binding.arrayId;
    const { cache } = this.context.store;
    const key = this.#arrayKey;
    key.start(input.dynamic ? -1 : 0);
    for (const element of elements) this.#addElement(key, element, input);
    const entry = cache.find(key) ?? cache.keep(new CacheEntry(key, needsOf([binding]), elements.length));
    binding.arrayPlan = input.dynamic ? undefined : input.plan;
    return (binding.arrayId = entry.id);
  }

  /** Checks the rules that span several sets, and fills in the values that extensions derive. */
  #applyRules(layout: PipelineLayout): void {
    const { context } = this;
    const { device, store, listNeeds } = context;
    const values = this.values as Values;
    const key = this.#key;
    key.start(layout.lifetime.id);
    for (const input of layout.ruleInputs) this.#addToKey(key, input);
    let entry = store.cache.find(key);
    if (!entry) {
      checkRules(device, layout, values);
      const needs = [layout.lifetime, ...needsOf(layout.ruleInputs.map(({ index }) => values[index]))];
      entry = store.cache.keep(new CacheEntry(key, needs, needs.length));
    }
    if (listNeeds && !listNeeds.checks.has(entry.id)) {
      for (const each of entry.needs) listNeeds.objects.add(each);
      listNeeds.checks.set(entry.id, tableCheck(device, layout, values));
    }
    if (layout.derived.length === 0) return;
    const derived = this.#derived.get(entry) ?? deriveValues(device, context, layout, values);
    this.#derived.set(entry, derived);
    derived.forEach((binding, i) => {
      this.values[layout.namedCount + i] = binding;
      this.#changed |= layout.inputs[layout.namedCount + i].affects;
    });
  }
}

function declareAll(source: SetSource, uses: UseLog): true {
  for (const { tracked, write, start, end } of source.uses) {
    if (end === 0) uses.use(tracked, write);
    else uses.useRange(tracked, write, start, end);
  }
  return true;
}

/** The one element of a binding, which may have been given as an array of one. */
function only(binding: Binding): Bound {
  return binding.elements === undefined ? binding : binding.elements[0];
}

/** Makes a function that checks the rules again, if a table among these values has gained a kind of element. */
function tableCheck(device: VulkanDevice, layout: PipelineLayout, values: Values): () => void {
  const tables = layout.ruleInputs.flatMap(({ index }) => values[index].table ?? []);
  if (tables.length === 0) return () => undefined;
  const copies = values.slice(0, layout.namedCount).map((binding) => Object.assign(new Binding(binding.name), binding));
  const kinds = (): string => tables.map(({ kindsId }) => kindsId).join();
  let checked = kinds();
  return () => {
    if (kinds() !== checked) checkRules(device, layout, copies);
    checked = kinds();
  };
}
