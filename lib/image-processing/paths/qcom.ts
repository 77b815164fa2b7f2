// The driver's own instructions.
import { vk } from '../../binding/index.js';
import type { Path } from './path.js';

const FIRST = 'sampler2D(FIRST_IMAGE, FIRST_SAMPLER)';
const SECOND = 'sampler2D(SECOND_IMAGE, SECOND_SAMPLER)';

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
