// The driver's own instructions.
import type { ValidationMessage } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Path } from './path.js';

const DESCRIPTOR_TYPES = {
  weights: vk.DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM,
  block: vk.DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM,
};

const FIRST = 'sampler2D(FIRST_IMAGE, FIRST_SAMPLER)';
// Vulkan wants one sampler object for both blocks. The caller's two have equal settings, so the first serves.
const SECOND = 'sampler2D(SECOND_IMAGE, FIRST_SAMPLER)';

// VUID 06980 allows only this type for the weights. A view of separable weights is 1D all the same, and that alone
// tells the driver which kind it has.
const WEIGHTED = `vec4 run(const vec2 at) {
  return textureWeightedQCOM(${FIRST}, at, sampler2DArray(SECOND_IMAGE, SECOND_SAMPLER));
}`;

const BOX = `vec4 run(const vec2 at, const vec2 size) { return textureBoxFilterQCOM(${FIRST}, at, size); }`;

function blockMatch(name: string): string {
  return `vec4 run(const uvec2 target, const uvec2 reference, const uvec2 size) {
    return ${name}(${FIRST}, target, ${SECOND}, reference, size);
  }`;
}

export const qcomPath: Path = {
  routine({ kind, name }) {
    const body = kind === 'weighted' ? WEIGHTED : kind === 'box' ? BOX : blockMatch(name);
    return `#extension GL_QCOM_image_processing : require\n#extension GL_QCOM_image_processing2 : require\n${body}`;
  },
  imageForms(role) {
    const weights = role === 'weights';
    const descriptorType = role === 'source' ? undefined : DESCRIPTOR_TYPES[role];
    const glslType = weights ? 'uniform texture2DArray' : 'uniform texture2D';
    return { IMAGE: { glslType, descriptorType, anyDimension: weights, pick: ({ view }) => view } };
  },
};

/**
 * The messages that Khronos' validation layer gives for correct use of the extension:
 * - 06956 compares a weight image's width, instead of its height, with the kernel's. views.ts checks the height.
 * - 07752 wants a separable view's type to match its variable's, which 06980 makes impossible.
 * - 07990, before 1.4.355, finds that the extension's descriptor types match no variable.
 * - The synchronization checks take a read through those types for a write, which no barrier can satisfy.
 */
export function isFalseAlarm({ id, text }: ValidationMessage): boolean {
  if (id === 'VUID-VkImageViewCreateInfo-pNext-06956') return true;
  if (id.endsWith('-viewType-07752')) return /sampled weight image[^]*VK_IMAGE_VIEW_TYPE_1D_ARRAY/.test(text);
  const type = /(?:descriptorType is |binding \d+ \()VK_DESCRIPTOR_TYPE_(?:SAMPLE_WEIGHT|BLOCK_MATCH)_IMAGE_QCOM/;
  return (id.endsWith('-layout-07990') || id.startsWith('SYNC-HAZARD-WRITE-AFTER-')) && type.test(text);
}
