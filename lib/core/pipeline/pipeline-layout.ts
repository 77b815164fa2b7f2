// Joins the bindings and push constants of a pipeline's stages into its layout.
import { checkLimit, quoteAll } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import * as vk from '../../binding/vk.js';
import type { Reflection, Sampling, Shader } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { Tracked } from '../queue/tracked.js';
import { BINDING_KINDS } from './binding-kinds.js';
import type { BindingElements, BindingRules, BoundDescriptors } from './binding-rules.js';
import { BlockPlans } from './block-plans.js';
import { PushBlock } from './push.js';
import { type Input, LayoutHandles, type SetShape } from './set-layouts.js';
import { ARRAY_BINDING, type PlacedSet, placeSets } from './set-placement.js';
import { capacityOf, checkSlotLimits, type Slot, slotKey, slotsOf } from './slots.js';
import { STAGES } from './stages.js';
import type { Variants } from './variants.js';

/** In a mask with a bit for each changed set, this says that the rules that span several sets must be checked again. */
export const RULES_BIT = 1 << 24;

export interface PipelineLayout extends Pick<BindingRules, 'checks'> {
  /** It ends with the pipeline, and with it the sets that were kept for that. */
  readonly lifetime: Tracked;
  readonly variants: Variants;
  /** First the `namedCount` inputs that are bound by name, then those that extensions derive. */
  readonly inputs: readonly Input[];
  readonly namedCount: number;
  readonly derived: readonly ((bound: BoundDescriptors) => BindingElements)[];
  /** The named inputs that the rules look at: images, samplers, and arrays, which may be tables. */
  readonly ruleInputs: readonly Input[];
  readonly inputByKey: ReadonlyMap<string, Input>;
  /** Every name that may be bound; null for a binding that is declared but not used. */
  readonly inputByName: ReadonlyMap<string, Input | null>;
  /** Names of unused variables that share a binding with a used one. They count unless the used one's name is bound. */
  readonly aliases: ReadonlyMap<string, Input>;
  readonly sets: readonly SetShape[];
  /** The bits of all its sets, with `RULES_BIT` if it has rules that none of them checks. */
  readonly allBits: number;
  /** The shaders' sampling instructions, less those that an extension checks itself. */
  readonly samplings: readonly Sampling[];
  /** Whether its shaders store to anything that the caller bound, or through an address. */
  readonly writes: boolean;
  readonly addressAccess: Reflection['addressAccess'];
  readonly push: PushBlock;
  readonly pushStages: number;
}

export type LayoutPlan = Omit<PipelineLayout, 'variants'>;

export function unknownBinding(name: string, layouts: Iterable<PipelineLayout>): ValidationError {
  const named = [...layouts].flatMap(({ inputs, namedCount }) => inputs.slice(0, namedCount));
  const known = new Set(named.map(({ names, key }) => names.at(0) ?? key));
  return new ValidationError(
    `bind.${name}`,
    `the shaders have no such binding; they have ${quoteAll(known) || 'none'}`,
  );
}

function namesOf(
  declared: readonly Shader[],
  named: readonly Input[],
): Pick<PipelineLayout, 'inputByName' | 'aliases'> {
  const inputByName = new Map<string, Input | null>();
  const aliases = new Map<string, Input>();
  for (const input of named) for (const name of [...input.names, input.key]) inputByName.set(name, input);
  for (const binding of declared.flatMap(({ reflection }) => reflection.bindings)) {
    const twin = named.find(({ key, kind }) => key === slotKey(binding) && kind === binding.kind);
    for (const name of [...binding.names, slotKey(binding)].filter((each) => !inputByName.has(each))) {
      inputByName.set(name, null);
      if (twin) aliases.set(name, twin);
    }
  }
  return { inputByName, aliases };
}

/** Makes a device's layouts. */
export class Layouts {
  readonly plans = new BlockPlans();
  readonly handles: LayoutHandles;

  constructor(private readonly device: VulkanDevice) {
    this.handles = new LayoutHandles(device);
  }

  /** `original` are the caller's shaders, and `shaders` are those that the extensions left. */
  create(original: readonly Shader[], shaders: readonly Shader[], rules: BindingRules): [LayoutPlan, PlacedSet[]] {
    const { limits, adapter } = this.device;
    const push = new PushBlock([...original, ...shaders].flatMap(({ reflection }) => reflection.pushConstants ?? []));
    checkLimit('push', 'the size of the push constants in bytes', push.wordCount * 4, limits.maxPushConstantsSize);
    const final = slotsOf(shaders);
    checkSlotLimits(limits, final);
    const own = slotsOf(original);
    const derived = final.filter(({ key }) => rules.derived.has(key));
    const hidden = final.filter((slot) => !derived.includes(slot) && !own.some(({ key }) => key === slot.key));
    const inputs = this.#inputsOf([...own, ...hidden, ...derived], final, rules);
    const named = inputs.slice(0, own.length + hidden.length);
    const ruleInputs = named.filter(({ block, length }) => !block || length !== undefined);
    const placed = placeSets(final, limits.maxBoundDescriptorSets);
    const sets = placed.map((set): SetShape => {
      const bindings = set.slots.map((slot) => {
        // A derived value comes last, and overrides the caller's.
        const input = inputs.findLast(({ key }) => key === slot.key) as Input;
        const usual = input.dynamic ? vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC : BINDING_KINDS[slot.kind].type;
        input.affects = 1 << set.index;
        return {
          input,
          binding: set.isArray ? ARRAY_BINDING : slot.binding,
          type: rules.descriptorTypes.get(slot.key) ?? usual,
          slot,
        };
      });
      const hasAllRuleInputs = ruleInputs.every((each) => bindings.some(({ input }) => input === each));
      const [first] = set.slots;
      const isOpen = first.count === 0;
      const maxLength = isOpen
        ? capacityOf(first, final, limits, adapter.properties.maxPerSetDescriptors)
        : first.count;
      return {
        index: set.index,
        bindings,
        maxLength: set.isArray ? maxLength : 0,
        isOpen,
        checksRules: hasAllRuleInputs && !set.isArray && derived.length === 0,
      };
    });
    const hasRules = ruleInputs.length + derived.length + rules.checks.length > 0;
    const rulesBit = hasRules && !sets.some(({ checksRules }) => checksRules) ? RULES_BIT : 0;
    for (const input of ruleInputs) input.affects |= rulesBit;

    const pushing = shaders.filter(({ reflection }) => reflection.pushConstants);
    // A rewritten shader may no longer read the constants that the caller still pushes.
    const pushStages = (pushing.length > 0 ? pushing : shaders).reduce((all, { stage }) => all | STAGES[stage].bit, 0);
    const accesses = original.map(({ reflection }) => reflection.addressAccess);
    const addressAccess = (['write', 'read'] as const).find((each) => accesses.includes(each)) ?? 'none';
    const { inputByName, aliases } = namesOf(original, named);
    const layout: LayoutPlan = {
      lifetime: new Tracked(),
      inputs,
      namedCount: named.length,
      derived: derived.flatMap(({ key }) => rules.derived.get(key) ?? []),
      ruleInputs,
      inputByKey: new Map(named.map((input) => [input.key, input])),
      inputByName,
      aliases,
      sets,
      allBits: ((1 << sets.length) - 1) | rulesBit,
      samplings: original
        .flatMap(({ reflection }) => reflection.samplings)
        .filter(({ opcode }) => !rules.ownSamplings.has(opcode)),
      checks: rules.checks,
      writes: addressAccess === 'write' || named.some(({ written }) => written),
      addressAccess,
      push,
      pushStages,
    };
    return [layout, placed];
  }

  #inputsOf(slots: readonly Slot[], final: readonly Slot[], { anyDimension, derived }: BindingRules): Input[] {
    const { limits, quirks } = this.device;
    let dynamicLeft = quirks.mapsEachSet ? 0 : limits.maxDescriptorSetUniformBuffersDynamic;
    // Not spread, so that every input has one shape in V8: each draw reads these fields.
    return slots.map((slot, index) => ({
      set: slot.set,
      binding: slot.binding,
      names: slot.names,
      kind: slot.kind,
      length: slot.length,
      written: slot.written,
      atomic: slot.atomic,
      readsTexels: slot.readsTexels,
      block: slot.block,
      image: slot.image,
      texels: slot.texels,
      key: slot.key,
      path: slot.path,
      stages: slot.stages,
      count: slot.count,
      index,
      plan: slot.block && this.plans.planOf(slot.block),
      dynamic: slot.kind === 'uniform-buffer' && slot.length === undefined && dynamicLeft-- > 0,
      anyDimension: anyDimension.has(slot.key) && (derived.has(slot.key) || !final.some(({ key }) => key === slot.key)),
      affects: 0,
    }));
  }
}
