// The driver's layouts of descriptor sets and pipelines. Equal ones share their handles, which last as long as the device.
import type { VkDescriptorSetLayoutCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { BlockPlan } from '../format/block-plan.js';
import { uniqueId } from '../queue/tracked.js';
import { LENGTH_BINDING } from './set-placement.js';
import type { Slot } from './slots.js';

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
  /** As the final shaders declare it. */
  readonly slot: Slot;
}

export interface SetShape {
  readonly index: number;
  readonly bindings: readonly SetBinding[];
  /** Where the set holds one array and nothing else: the most elements that may be bound to that. Otherwise 0. */
  readonly maxLength: number;
  /** Whether that array has no length in the shader. */
  readonly isOpen: boolean;
  /** Whether it has all of the pipeline's images and samplers, so that their rules are checked with it. */
  readonly checksRules: boolean;
}

export interface SetLayout extends SetShape {
  readonly id: number;
  readonly handle: number;
  /** Indices into a layout's inputs, in binding order. */
  readonly dynamicInputs: readonly number[];
  /** The elements that it has room for. This is less than `maxLength` only in a variant; see variants.ts. */
  readonly capacity: number;
}

export class LayoutHandles {
  readonly #handles = new Map<string, number>();

  constructor(private readonly device: VulkanDevice) {}

  setLayout({ index, bindings, maxLength, isOpen, checksRules }: SetShape, capacity: number): SetLayout {
    const { device } = this;
    const pBindings = bindings.map(({ binding, type, slot }) => ({
      binding,
      descriptorType: type,
      descriptorCount: slot.count || capacity,
      stageFlags: slot.stages,
    }));
    let pCreateInfo: VkDescriptorSetLayoutCreateInfo = { pBindings };
    if (isOpen) {
      const { path, stages } = bindings[0].slot;
      for (const feature of ['descriptorBindingVariableDescriptorCount', 'nullDescriptor'] as const) {
        device.requireFeature(feature, `${path}, an array with no length,`);
      }
      const length = { binding: LENGTH_BINDING, descriptorType: vk.DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorCount: 1 };
      const pBindingFlags = [0, vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT];
      pCreateInfo = {
        pNext: [{ sType: 'VkDescriptorSetLayoutBindingFlagsCreateInfo', pBindingFlags }],
        pBindings: [{ ...length, stageFlags: stages }, ...pBindings],
      };
    }
    const handle = this.#shared(
      pCreateInfo,
      () => device.vulkan.call('vkCreateDescriptorSetLayout', { pCreateInfo }).pSetLayout,
    );
    const dynamicInputs = bindings.filter(({ input }) => input.dynamic).map(({ input }) => input.index);
    return { id: uniqueId(), index, handle, bindings, dynamicInputs, maxLength, capacity, isOpen, checksRules };
  }

  pipelineLayout(sets: readonly SetLayout[], pushStages: number, pushWords: number): number {
    const pCreateInfo = {
      pSetLayouts: sets.map(({ handle }) => handle),
      pPushConstantRanges: pushWords > 0 ? [{ stageFlags: pushStages, size: pushWords * 4 }] : [],
    };
    const { vulkan } = this.device;
    return this.#shared(pCreateInfo, () => vulkan.call('vkCreatePipelineLayout', { pCreateInfo }).pPipelineLayout);
  }

  #shared(createInfo: object, create: () => number): number {
    const key = JSON.stringify(createInfo);
    const handle = this.#handles.get(key) ?? create();
    this.#handles.set(key, handle);
    return handle;
  }
}
