// Joins the bindings and push constants of a pipeline's stages into its layout.
import { checkLimit, quoteAll } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { VkDescriptorSetLayoutCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Reflection, Sampling, Shader } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { BlockPlan } from '../format/block-plan.js';
import { Tracked, uniqueId } from '../queue/tracked.js';
import { BINDING_KINDS } from './binding-kinds.js';
import type { BindingElements, BindingRules, BoundDescriptors } from './binding-rules.js';
import { BlockPlans } from './block-plans.js';
import { PushBlock } from './push.js';
import { ARRAY_BINDING, LENGTH_BINDING, type PlacedSet, placeSets } from './set-placement.js';
import { capacityOf, checkSlotLimits, type Slot, slotKey, slotsOf } from './slots.js';
import { STAGES } from './stages.js';

/** Stands beside the bits of the sets, for the rules that span several of them. */
export const RULES_BIT = 1 << 24;

/** A slot that takes a value, from the caller or from an extension. */
export interface Input extends Slot {
  /** Its place in `inputs`. */
  readonly index: number;
  /** For a block. */
  readonly plan: BlockPlan | undefined;
  /** Its offset is given as the set is bound, so that one set serves every offset. */
  readonly dynamic: boolean;
  readonly anyDimension: boolean;
  /** The bit of each set that a new value changes, and `RULES_BIT` if the rules must run again. */
  affects: number;
}

export interface SetBinding {
  readonly input: Input;
  readonly binding: number;
  /** Its `VkDescriptorType`. */
  readonly type: number;
}

export interface SetLayout {
  readonly id: number;
  readonly index: number;
  readonly handle: number;
  readonly bindings: readonly SetBinding[];
  /** Indices into `inputs`, in binding order. */
  readonly dynamicInputs: readonly number[];
  /** Where the set holds one array and nothing else: the most elements that it takes. Otherwise 0. */
  readonly capacity: number;
  /** Whether that array has no length in the shader. */
  readonly isOpen: boolean;
  /** Whether it has all of the pipeline's images and samplers, so that their rules are checked with it. */
  readonly checksRules: boolean;
}

export interface PipelineLayout extends Pick<BindingRules, 'checks'> {
  /** It ends with the pipeline, and with it the sets that were kept for that. */
  readonly lifetime: Tracked;
  readonly handle: number;
  /** Those that are bound by name, then those that extensions derive. */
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
  readonly sets: readonly SetLayout[];
  /** The bits of all its sets, with `RULES_BIT` unless one of them `checksRules`. */
  readonly allBits: number;
  /** Those that follow the rules of ordinary sampling. */
  readonly samplings: readonly Sampling[];
  /** Whether its shaders store to anything that the caller bound, or through an address. */
  readonly writes: boolean;
  readonly addressAccess: Reflection['addressAccess'];
  readonly push: PushBlock;
  readonly pushStages: number;
}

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

/** Makes a device's layouts. Equal ones share their handles, which last as long as the device. */
export class Layouts {
  readonly plans = new BlockPlans();
  readonly #handles = new Map<string, number>();

  constructor(private readonly device: VulkanDevice) {}

  /** `original` are the caller's shaders, and `shaders` are those that the extensions left. */
  create(original: readonly Shader[], shaders: readonly Shader[], rules: BindingRules): [PipelineLayout, PlacedSet[]] {
    const { limits, vulkan } = this.device;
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
    const sets = placed.map((set): SetLayout => {
      const bindings = set.slots.map((slot) => {
        // A derived value comes last, and overrides the caller's.
        const input = inputs.findLast(({ key }) => key === slot.key) as Input;
        const usual = input.dynamic ? vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC : BINDING_KINDS[slot.kind].type;
        input.affects = 1 << set.index;
        return {
          input,
          binding: set.isArray ? ARRAY_BINDING : slot.binding,
          type: rules.descriptorTypes.get(slot.key) ?? usual,
        };
      });
      const hasAllRuleInputs = ruleInputs.every((each) => bindings.some(({ input }) => input === each));
      return {
        ...this.#setLayout(set, bindings, final),
        checksRules: hasAllRuleInputs && !set.isArray && derived.length === 0,
      };
    });
    const rulesBit = sets.some(({ checksRules }) => checksRules) ? 0 : RULES_BIT;
    for (const input of ruleInputs) input.affects |= rulesBit;

    const pushing = shaders.filter(({ reflection }) => reflection.pushConstants);
    // A rewritten shader may no longer read the constants that the caller still pushes.
    const pushStages = (pushing.length > 0 ? pushing : shaders).reduce((all, { stage }) => all | STAGES[stage].bit, 0);
    const pCreateInfo = {
      pSetLayouts: sets.map(({ handle }) => handle),
      pPushConstantRanges: push.wordCount > 0 ? [{ stageFlags: pushStages, size: push.wordCount * 4 }] : [],
    };
    const accesses = original.map(({ reflection }) => reflection.addressAccess);
    const addressAccess = (['write', 'read'] as const).find((each) => accesses.includes(each)) ?? 'none';
    const layout: PipelineLayout = {
      lifetime: new Tracked(),
      handle: this.#shared(pCreateInfo, () => vulkan.call('vkCreatePipelineLayout', { pCreateInfo }).pPipelineLayout),
      inputs,
      namedCount: named.length,
      derived: derived.flatMap(({ key }) => rules.derived.get(key) ?? []),
      ruleInputs,
      inputByKey: new Map(named.map((input) => [input.key, input])),
      ...namesOf(original, named),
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

  #inputsOf(slots: readonly Slot[], final: readonly Slot[], { anyDimension }: BindingRules): Input[] {
    let dynamicLeft = this.device.limits.maxDescriptorSetUniformBuffersDynamic;
    // Spelt out, so that every input has one shape in V8: a draw reads these fields.
    return slots.map(
      ({ set, binding, names, kind, length, written, atomic, block, image, key, path, stages, count }, index) => ({
        set,
        binding,
        names,
        kind,
        length,
        written,
        atomic,
        block,
        image,
        key,
        path,
        stages,
        count,
        index,
        plan: block && this.plans.planOf(block),
        dynamic: kind === 'uniform-buffer' && length === undefined && dynamicLeft-- > 0,
        anyDimension: anyDimension.has(key) && !final.some((slot) => slot.key === key),
        affects: 0,
      }),
    );
  }

  #setLayout(
    { index, slots, isArray }: PlacedSet,
    bindings: readonly SetBinding[],
    all: readonly Slot[],
  ): Omit<SetLayout, 'checksRules'> {
    const { device } = this;
    const [first] = slots;
    const isOpen = first.count === 0;
    const capacity = isOpen
      ? capacityOf(first, all, device.limits, device.adapter.properties.maxPerSetDescriptors)
      : first.count;
    const pBindings = bindings.map(({ binding, type }, i) => ({
      binding,
      descriptorType: type,
      descriptorCount: slots[i].count || capacity,
      stageFlags: slots[i].stages,
    }));
    let pCreateInfo: VkDescriptorSetLayoutCreateInfo = { pBindings };
    if (isOpen) {
      for (const feature of ['descriptorBindingVariableDescriptorCount', 'nullDescriptor'] as const) {
        device.requireFeature(feature, `${first.path}, an array with no length,`);
      }
      const length = { binding: LENGTH_BINDING, descriptorType: vk.DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorCount: 1 };
      const pBindingFlags = [0, vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT];
      pCreateInfo = {
        pNext: [{ sType: 'VkDescriptorSetLayoutBindingFlagsCreateInfo', pBindingFlags }],
        pBindings: [{ ...length, stageFlags: first.stages }, ...pBindings],
      };
    }
    return {
      id: uniqueId(),
      index,
      handle: this.#shared(
        pCreateInfo,
        () => device.vulkan.call('vkCreateDescriptorSetLayout', { pCreateInfo }).pSetLayout,
      ),
      bindings,
      dynamicInputs: bindings.filter(({ input }) => input.dynamic).map(({ input }) => input.index),
      capacity: isArray ? capacity : 0,
      isOpen,
    };
  }

  #shared(createInfo: object, create: () => number): number {
    const key = JSON.stringify(createInfo);
    const handle = this.#handles.get(key) ?? create();
    this.#handles.set(key, handle);
    return handle;
  }
}
