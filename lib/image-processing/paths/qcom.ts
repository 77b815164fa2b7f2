// The driver's own instructions.
import type { ValidationMessage } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Path } from './path.js';

const FIRST = 'sampler2D(FIRST_IMAGE, FIRST_SAMPLER)';
// Vulkan wants one sampler object for both blocks. The caller's two have equal settings, so the first serves.
const SECOND = 'sampler2D(SECOND_IMAGE, FIRST_SAMPLER)';

// A shader declares one type for its weights, but a view may be either.
const WEIGHTED = `vec4 run(const vec2 at) {
  if (SECOND_IMAGE_FACTS.separable) {
    return textureWeightedQCOM(${FIRST}, at, sampler1DArray(SECOND_IMAGE_1D, SECOND_SAMPLER));
  }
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
  descriptorTypes: {
    weights: vk.DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM,
    block: vk.DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM,
  },
};

/**
 * Khronos' layer does not know the extension's descriptor types. Before 1.4.355 it finds that they match no variable,
 * and its synchronization checks take the reading of one for a write, which no barrier can satisfy. Its 06956
 * measures a weight image's width where it should its height; views.ts has checked the height.
 */
export function isFalseAlarm({ id, text }: ValidationMessage): boolean {
  if (id === 'VUID-VkImageViewCreateInfo-pNext-06956') return true;
  const type = /(?:descriptorType is |binding \d+ \()VK_DESCRIPTOR_TYPE_(?:SAMPLE_WEIGHT|BLOCK_MATCH)_IMAGE_QCOM/;
  return (id.endsWith('-layout-07990') || id.startsWith('SYNC-HAZARD-WRITE-AFTER-')) && type.test(text);
}
