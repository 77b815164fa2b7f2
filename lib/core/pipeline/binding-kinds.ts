// One row for each kind of binding.
import * as vk from '../../binding/vk.js';
import type { BindingKind } from '../../shader/index.js';

/** The groups in which Vulkan limits descriptors, as in `maxPerStageDescriptorSamplers`. */
export const LIMIT_GROUPS = [
  'UniformBuffers',
  'StorageBuffers',
  'Samplers',
  'SampledImages',
  'StorageImages',
  'InputAttachments',
] as const;

interface KindInfo {
  /** Its `VkDescriptorType`. */
  readonly type: number;
  readonly countsAs: readonly (typeof LIMIT_GROUPS)[number][];
  /** What the caller binds, for messages. */
  readonly wanted: string;
  readonly hasSampler: boolean;
}

export const BINDING_KINDS: Readonly<Record<BindingKind, KindInfo>> = {
  'uniform-buffer': {
    type: vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    countsAs: ['UniformBuffers'],
    wanted: 'a buffer, or the members of the block',
    hasSampler: false,
  },
  'storage-buffer': {
    type: vk.DESCRIPTOR_TYPE_STORAGE_BUFFER,
    countsAs: ['StorageBuffers'],
    wanted: 'a buffer',
    hasSampler: false,
  },
  'uniform-texel-buffer': {
    type: vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    countsAs: ['SampledImages'],
    wanted: 'a view from createBufferView',
    hasSampler: false,
  },
  'storage-texel-buffer': {
    type: vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    countsAs: ['StorageImages'],
    wanted: 'a view from createBufferView',
    hasSampler: false,
  },
  'input-attachment': {
    type: vk.DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
    countsAs: ['InputAttachments'],
    wanted: 'an attachment of the pass',
    hasSampler: false,
  },
  sampler: { type: vk.DESCRIPTOR_TYPE_SAMPLER, countsAs: ['Samplers'], wanted: 'a sampler', hasSampler: true },
  'sampled-image': {
    type: vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    countsAs: ['SampledImages'],
    wanted: 'an image or a view',
    hasSampler: false,
  },
  'combined-image-sampler': {
    type: vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    countsAs: ['Samplers', 'SampledImages'],
    wanted: '{ image, sampler }',
    hasSampler: true,
  },
  'acceleration-structure': {
    type: vk.DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
    countsAs: [],
    wanted: 'an acceleration structure of instances',
    hasSampler: false,
  },
  'storage-image': {
    type: vk.DESCRIPTOR_TYPE_STORAGE_IMAGE,
    countsAs: ['StorageImages'],
    wanted: 'an image or a view',
    hasSampler: false,
  },
};
