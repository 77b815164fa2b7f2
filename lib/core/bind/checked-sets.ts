// The slow path of binding, for a combination of resources that is new: check it, and work out its descriptor writes.
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import type { BindingUse } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { BoundDescriptors, Descriptor } from '../pipeline/binding-rules.js';
import type { PipelineLayout } from '../pipeline/pipeline-layout.js';
import type { Input, SetLayout } from '../pipeline/set-layouts.js';
import { slotKey } from '../pipeline/slots.js';
import type { Tracked } from '../queue/tracked.js';
import type { ImageView } from '../resource/image.js';
import { CLAIM } from '../resource/resource.js';
import type { Sampler } from '../resource/sampler.js';
import { Binding, type DataContext } from './binding.js';
import type { Bound } from './bound.js';
import { checkElement, checkSampling } from './descriptor-rules.js';
import type { Key } from './set-cache.js';
import type { SetUse } from './set-source.js';
import { KeptSet } from './set-store.js';
import { addWrite, arraySize, type Placeholders, type SetWrites } from './set-writes.js';
import type { TableContents } from './table-contents.js';

/** What is bound to each of a layout's inputs. */
export type Values = readonly Binding[];

/** All that must stay alive for these bindings to be of use. */
export function needsOf(bindings: readonly Binding[]): Tracked[] {
  const needs = new Set<Tracked>();
  for (const binding of bindings) {
    if (binding.table) needs.add(binding.table.claim);
    for (const element of binding.elements ?? [binding]) {
      for (const claim of element.claims()) needs.add(claim);
      if (element.memory) needs.add(element.memory);
    }
  }
  return [...needs];
}

/** The most elements that an input takes, if it has a set to itself; otherwise 0. */
function maxLengthOf({ sets }: PipelineLayout, input: Input): number {
  return sets.find(({ bindings }) => bindings[0].input === input)?.maxLength ?? 0;
}

function checkCount(layout: PipelineLayout, input: Input, length: number): void {
  const { count, path } = input;
  if (count === 0 ? length <= maxLengthOf(layout, input) : length === count) return;
  const wanted =
    count === 0 ? `at most ${maxLengthOf(layout, input)} elements` : count === 1 ? 'one value' : `an array of ${count}`;
  throw new ValidationError(path, `expected ${wanted}, received ${length}`);
}

function checkTakesTable(layout: PipelineLayout, input: Input, { length }: TableContents): void {
  if (input.length === undefined)
    throw new ValidationError(input.path, 'a table is for an array, but the shader declares one value');
  if (input.count === 0) checkCount(layout, input, length);
  if (maxLengthOf(layout, input) > 0) return;
  throw new UnsupportedError(
    `${input.path} cannot take a table: an extension's instruction reads it, or the adapter has no descriptor set to spare for it.`,
    'Bind an array.',
  );
}

/** Those of a binding's descriptors that one instruction can reach. */
function reached(descriptors: readonly Descriptor[], { index }: BindingUse, { table }: Binding): readonly Descriptor[] {
  return index === undefined || table ? descriptors : descriptors.slice(index, index + 1);
}

/** Checks a binding on its own. Of a table, it checks and returns one element of each kind. */
function describe(device: VulkanDevice, layout: PipelineLayout, binding: Binding, input: Input): readonly Descriptor[] {
  if (binding.describedFor === input) return binding.descriptors as Descriptor[];
  const { table, elements = [binding] } = binding;
  if (table) checkTakesTable(layout, input, table);
  else checkCount(layout, input, elements.length);
  const check = (element: Bound, i: number): Descriptor =>
    checkElement(device, element, input, input.length === undefined ? input.path : `${input.path}[${i}]`);
  const descriptors = table
    ? table.representatives().map((i) => check(table.elements.get(i) as Bound, i))
    : elements.map(check);
  for (const use of layout.samplings) {
    if (!isSlot(use.image, input) || !isSlot(use.sampler, input)) continue;
    for (const { view, sampler } of reached(descriptors, use.image, binding)) {
      checkSampling(device.adapter, view as ImageView, sampler as Sampler, use, input.path);
    }
  }
  if (binding.elements && !input.plan) [binding.descriptors, binding.describedFor] = [descriptors, input];
  return descriptors;
}

function isSlot(a: Pick<BindingUse, 'set' | 'binding'>, b: Pick<BindingUse, 'set' | 'binding'>): boolean {
  return a.set === b.set && a.binding === b.binding;
}

function describeAll(device: VulkanDevice, layout: PipelineLayout, values: Values): BoundDescriptors {
  const described = new Map(
    layout.ruleInputs.map((input) => [input.key, describe(device, layout, values[input.index], input)]),
  );
  return (key) => described.get(key) ?? [];
}

/** The rules that look at several bindings: images with separate samplers, and those of extensions. */
export function checkRules(device: VulkanDevice, layout: PipelineLayout, values: Values): void {
  const bound = describeAll(device, layout, values);
  const inputOf = (use: BindingUse): Input => layout.inputByKey.get(slotKey(use)) as Input;
  const reachedBy = (use: BindingUse): readonly Descriptor[] =>
    reached(bound(slotKey(use)), use, values[inputOf(use).index]);
  for (const check of layout.checks) check(bound, (key) => layout.inputByKey.get(key)?.path ?? key);
  for (const use of layout.samplings) {
    if (isSlot(use.image, use.sampler)) continue;
    const samplers = new Set(reachedBy(use.sampler).map(({ sampler }) => sampler as Sampler));
    for (const { view } of reachedBy(use.image)) {
      for (const sampler of samplers)
        checkSampling(device.adapter, view as ImageView, sampler, use, inputOf(use.sampler).path);
    }
  }
}

/** The values of the inputs that extensions derive, in their order. */
export function deriveValues(
  device: VulkanDevice,
  context: DataContext,
  layout: PipelineLayout,
  values: Values,
): Binding[] {
  const described = describeAll(device, layout, values);
  const bound: BoundDescriptors = (key) => {
    const input = layout.inputByKey.get(key);
    if (!input || !values[input.index].table) return described(key);
    throw new UnsupportedError(
      `${input.path} cannot take a table, as an extension's instruction reads it.`,
      'Bind an array.',
    );
  };
  return layout.derived.map((derive, i) => {
    const { key, plan } = layout.inputs[layout.namedCount + i];
    const binding = new Binding(key);
    binding.packsBy = plan;
    binding.read(derive(bound), context, false);
    return binding;
  });
}

function useOf(
  { resource, memory, isDirect, offset, size }: Bound,
  view: ImageView | undefined,
  { written, path, kind }: Input,
): SetUse[] {
  // Block data needs no tracking: only JavaScript writes it, and before the submit.
  const tracked = view ? view.image[CLAIM] : resource || isDirect ? memory : undefined;
  const [start, end] = isDirect ? [offset, offset + size] : [0, 0];
  // An input attachment is meant to read what the pass draws, so it gives no range to check for feedback.
  const range = kind === 'input-attachment' ? undefined : view?.range;
  return tracked ? [{ tracked, write: written, range, start, end, path }] : [];
}

export function buildSet(
  device: VulkanDevice,
  placeholders: Placeholders,
  key: Key,
  layout: PipelineLayout,
  setLayout: SetLayout,
  values: Values,
): KeptSet {
  const writes: SetWrites = [];
  const uses: SetUse[] = [];
  let size = 0;
  for (const setBinding of setLayout.bindings) {
    const { input } = setBinding;
    const binding = values[input.index];
    const elements = binding.elements ?? [binding];
    describe(device, layout, binding, input).forEach(({ view }, i) => {
      addWrite(writes, setBinding, i, elements[i], view);
      uses.push(...useOf(elements[i], view, input));
    });
    size += elements.length;
  }
  if (setLayout.isOpen) {
    const given = size;
    size = arraySize(setLayout, given);
    placeholders.addNulls(writes, setLayout.bindings[0], given, size - given);
    placeholders.addLength(writes, size);
  }
  const needs = [layout.lifetime, ...needsOf(setLayout.bindings.map(({ input }) => values[input.index]))];
  return new KeptSet(key, needs, size, setLayout, uses, writes);
}
