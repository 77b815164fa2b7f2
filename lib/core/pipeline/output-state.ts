// WebGPU's blending and depth-stencil state.
import {
  checkBoolean,
  checkInteger,
  checkNumber,
  checkOneOf,
  checkOptions,
  checkRule,
  expected,
  lookUp,
} from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type {
  VkPipelineColorBlendAttachmentState,
  VkPipelineColorBlendStateCreateInfo,
  VkPipelineDepthStencilStateCreateInfo,
  VkPipelineRasterizationStateCreateInfo,
  VkStencilOpState,
} from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { checkSampleCount, supportOf } from '../adapter/format-support.js';
import { type Format, FORMATS, isColor } from '../format/formats.js';
import { COMPARE_FUNCTIONS, type CompareFunction } from '../resource/sampler.js';

const BLEND_FACTORS = {
  zero: vk.BLEND_FACTOR_ZERO,
  one: vk.BLEND_FACTOR_ONE,
  src: vk.BLEND_FACTOR_SRC_COLOR,
  'one-minus-src': vk.BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
  'src-alpha': vk.BLEND_FACTOR_SRC_ALPHA,
  'one-minus-src-alpha': vk.BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
  dst: vk.BLEND_FACTOR_DST_COLOR,
  'one-minus-dst': vk.BLEND_FACTOR_ONE_MINUS_DST_COLOR,
  'dst-alpha': vk.BLEND_FACTOR_DST_ALPHA,
  'one-minus-dst-alpha': vk.BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
  'src-alpha-saturated': vk.BLEND_FACTOR_SRC_ALPHA_SATURATE,
  constant: vk.BLEND_FACTOR_CONSTANT_COLOR,
  'one-minus-constant': vk.BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
  src1: vk.BLEND_FACTOR_SRC1_COLOR,
  'one-minus-src1': vk.BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
  'src1-alpha': vk.BLEND_FACTOR_SRC1_ALPHA,
  'one-minus-src1-alpha': vk.BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA,
};
const BLEND_OPERATIONS = {
  add: vk.BLEND_OP_ADD,
  subtract: vk.BLEND_OP_SUBTRACT,
  'reverse-subtract': vk.BLEND_OP_REVERSE_SUBTRACT,
  min: vk.BLEND_OP_MIN,
  max: vk.BLEND_OP_MAX,
};
const STENCIL_OPERATIONS = {
  keep: vk.STENCIL_OP_KEEP,
  zero: vk.STENCIL_OP_ZERO,
  replace: vk.STENCIL_OP_REPLACE,
  invert: vk.STENCIL_OP_INVERT,
  'increment-clamp': vk.STENCIL_OP_INCREMENT_AND_CLAMP,
  'decrement-clamp': vk.STENCIL_OP_DECREMENT_AND_CLAMP,
  'increment-wrap': vk.STENCIL_OP_INCREMENT_AND_WRAP,
  'decrement-wrap': vk.STENCIL_OP_DECREMENT_AND_WRAP,
};

/** In the order of `VkLogicOp`. */
// prettier-ignore
const LOGIC_OPS = [
  'clear', 'and', 'and-reverse', 'copy', 'and-inverted', 'no-op', 'xor', 'or',
  'nor', 'equivalent', 'invert', 'or-reverse', 'copy-inverted', 'or-inverted', 'nand', 'set',
] as const;

/** How the bits of an output join those in the target, by the names of `VkLogicOp`. */
export type LogicOp = (typeof LOGIC_OPS)[number];

/** How colour or alpha is blended. The default replaces it. */
export interface BlendComponent {
  /** Default: `'add'`. */
  operation?: keyof typeof BLEND_OPERATIONS;
  /** Multiplies the fragment's value. Default: `'one'`. */
  srcFactor?: keyof typeof BLEND_FACTORS;
  /** Multiplies the target's value. Default: `'zero'`. */
  dstFactor?: keyof typeof BLEND_FACTORS;
}

/** One colour output of a pipeline. */
export interface ColorTarget {
  /** That of the pass's attachment. */
  format: Format;
  /** Default: no blending. */
  blend?: { color?: BlendComponent; alpha?: BlendComponent };
  /** Red is 1, green 2, blue 4 and alpha 8. Default: all. */
  writeMask?: number;
}

/** The stencil test of one face. The default passes and keeps. */
export interface StencilFace {
  /** Default: `'always'`. */
  compare?: CompareFunction;
  /** Where the stencil test fails. Default: `'keep'`. */
  failOp?: keyof typeof STENCIL_OPERATIONS;
  /** Where only the depth test fails. Default: `'keep'`. */
  depthFailOp?: keyof typeof STENCIL_OPERATIONS;
  /** Where both pass. Default: `'keep'`. */
  passOp?: keyof typeof STENCIL_OPERATIONS;
}

/** A pipeline's depth and stencil tests. */
export interface DepthStencilState {
  /** That of the pass's depth attachment. */
  format: Format;
  /** Default: true. */
  depthWriteEnabled?: boolean;
  /** Default: `'less'`. */
  depthCompare?: CompareFunction;
  /** The stencil test of front faces. */
  stencilFront?: StencilFace;
  /** The stencil test of back faces. */
  stencilBack?: StencilFace;
  /** The bits that the stencil test compares. Default: all. */
  stencilReadMask?: number;
  /** The stencil bits that may change. Default: all. */
  stencilWriteMask?: number;
  /** With `'dynamic'`, `pass.setDepthBias` gives this and the next two. */
  depthBias?: number | 'dynamic';
  /** Adds this much of a triangle's depth slope. Default: 0. */
  depthBiasSlopeScale?: number;
  /** The largest bias; 0, the default, is no limit. */
  depthBiasClamp?: number;
}

// prettier-ignore
const DEPTH_STENCIL_OPTIONS = [
  'format', 'depthWriteEnabled', 'depthCompare', 'stencilFront', 'stencilBack', 'stencilReadMask',
  'stencilWriteMask', 'depthBias', 'depthBiasSlopeScale', 'depthBiasClamp',
];

function checkTargetFormat(device: VulkanDevice, format: Format, color: boolean, samples: number, path: string): void {
  const { attachment } = supportOf(device, format, path);
  if (!attachment || isColor(FORMATS[format]) !== color) {
    throw expected(path, `a ${color ? 'colour' : 'depth or stencil'} format that can be rendered to`, format);
  }
  checkSampleCount(device, format, samples);
}

function blendComponent(component: BlendComponent = {}, path: string): [number, number, number] {
  const known = ['operation', 'srcFactor', 'dstFactor'];
  const { operation = 'add', srcFactor = 'one', dstFactor = 'zero' } = checkOptions(component, path, known);
  return [
    lookUp(operation, `${path}.operation`, BLEND_OPERATIONS),
    lookUp(srcFactor, `${path}.srcFactor`, BLEND_FACTORS),
    lookUp(dstFactor, `${path}.dstFactor`, BLEND_FACTORS),
  ];
}

export function usesSecondSource(state: VkPipelineColorBlendAttachmentState): boolean {
  const factors = [
    state.srcColorBlendFactor,
    state.dstColorBlendFactor,
    state.srcAlphaBlendFactor,
    state.dstAlphaBlendFactor,
  ];
  return factors.some((factor) => Number(factor) >= vk.BLEND_FACTOR_SRC1_COLOR);
}

export function blendState(
  device: VulkanDevice,
  target: ColorTarget | null,
  samples: number,
  path: string,
): VkPipelineColorBlendAttachmentState {
  if (target === null) return { colorWriteMask: 0 };
  const { format, blend, writeMask = 0xf } = checkOptions(target, path, ['format', 'blend', 'writeMask']);
  checkTargetFormat(device, format, true, samples, `${path}.format`);
  const colorWriteMask = checkInteger(writeMask, `${path}.writeMask`, 0, 0xf);
  if (blend === undefined) return { colorWriteMask };
  checkOptions(blend, `${path}.blend`, ['color', 'alpha']);
  if (!device.adapter.formats[format]?.blendable) {
    const vuids = ['VUID-VkGraphicsPipelineCreateInfo-renderPass-06062'];
    throw new ValidationError(`${path}.blend`, `${format} cannot be blended`, vuids);
  }
  const [colorBlendOp, srcColorBlendFactor, dstColorBlendFactor] = blendComponent(blend.color, `${path}.blend.color`);
  const [alphaBlendOp, srcAlphaBlendFactor, dstAlphaBlendFactor] = blendComponent(blend.alpha, `${path}.blend.alpha`);
  const color = { colorBlendOp, srcColorBlendFactor, dstColorBlendFactor };
  return { blendEnable: true, colorWriteMask, ...color, alphaBlendOp, srcAlphaBlendFactor, dstAlphaBlendFactor };
}

export function logicState(
  device: VulkanDevice,
  logicOp: LogicOp | undefined,
  targets: readonly (ColorTarget | null)[],
): VkPipelineColorBlendStateCreateInfo {
  if (logicOp === undefined) return {};
  checkOneOf(logicOp, 'logicOp', LOGIC_OPS);
  device.requireFeature('logicOp', 'logicOp');
  const blending = targets.findIndex((target) => target?.blend !== undefined);
  checkRule(blending < 0, `targets[${blending}].blend`, 'logicOp takes the place of blending, in every target');
  const applies = targets.some((target) => target && !/float|srgb/.test(target.format));
  checkRule(applies, 'logicOp', 'it needs a target of integers or normalized integers, and not sRGB');
  return { logicOpEnable: true, logicOp: LOGIC_OPS.indexOf(logicOp) };
}

function stencilFace(state: DepthStencilState, side: 'stencilFront' | 'stencilBack'): VkStencilOpState {
  const path = `depthStencil.${side}`;
  const face = checkOptions(state[side] ?? {}, path, ['compare', 'failOp', 'depthFailOp', 'passOp']);
  const operation = (name: Exclude<keyof StencilFace, 'compare'>): number =>
    lookUp(face[name] ?? 'keep', `${path}.${name}`, STENCIL_OPERATIONS);
  return {
    compareOp: lookUp(face.compare ?? 'always', `${path}.compare`, COMPARE_FUNCTIONS),
    failOp: operation('failOp'),
    depthFailOp: operation('depthFailOp'),
    passOp: operation('passOp'),
    compareMask: checkInteger(state.stencilReadMask ?? 0xff, 'depthStencil.stencilReadMask'),
    writeMask: checkInteger(state.stencilWriteMask ?? 0xff, 'depthStencil.stencilWriteMask'),
  };
}

export function depthStencilState(
  device: VulkanDevice,
  state: DepthStencilState,
  samples: number,
): VkPipelineDepthStencilStateCreateInfo {
  const {
    format,
    depthWriteEnabled = true,
    depthCompare = 'less',
  } = checkOptions(state, 'depthStencil', DEPTH_STENCIL_OPTIONS);
  checkTargetFormat(device, format, false, samples, 'depthStencil.format');
  const depthTestEnable = (FORMATS[format].aspects & vk.IMAGE_ASPECT_DEPTH_BIT) !== 0;
  const stencilTestEnable = (state.stencilFront ?? state.stencilBack) !== undefined;
  if (stencilTestEnable && !(FORMATS[format].aspects & vk.IMAGE_ASPECT_STENCIL_BIT)) {
    throw expected('depthStencil.format', 'a format with stencil, for the stencil test', format);
  }
  return {
    depthTestEnable,
    depthWriteEnable: checkBoolean(depthWriteEnabled, 'depthStencil.depthWriteEnabled') && depthTestEnable,
    depthCompareOp: lookUp(depthCompare, 'depthStencil.depthCompare', COMPARE_FUNCTIONS),
    stencilTestEnable,
    front: stencilFace(state, 'stencilFront'),
    back: stencilFace(state, 'stencilBack'),
  };
}

export function writesDepthOrStencil(state: VkPipelineDepthStencilStateCreateInfo = {}): boolean {
  const writes = ({ writeMask, failOp, depthFailOp, passOp }: VkStencilOpState = {}): boolean =>
    writeMask !== 0 && [failOp, depthFailOp, passOp].some((operation) => operation !== vk.STENCIL_OP_KEEP);
  return Boolean(state.depthWriteEnable || (state.stencilTestEnable && (writes(state.front) || writes(state.back))));
}

export function usesSourceAlpha(state: VkPipelineColorBlendAttachmentState): boolean {
  const { 'src-alpha': alpha, 'one-minus-src-alpha': rest, 'src-alpha-saturated': saturated } = BLEND_FACTORS;
  const factors: unknown[] = [alpha, rest, saturated];
  return factors.includes(state.srcColorBlendFactor) || factors.includes(state.dstColorBlendFactor);
}

export function depthBiasState(
  device: VulkanDevice,
  state: Partial<DepthStencilState> = {},
): VkPipelineRasterizationStateCreateInfo {
  if (state.depthBias === 'dynamic') {
    const isAlone = (state.depthBiasSlopeScale ?? state.depthBiasClamp) === undefined;
    checkRule(
      isAlone,
      'depthStencil.depthBias',
      "with 'dynamic', setDepthBias gives the slope scale and the clamp too",
    );
    return { depthBiasEnable: true };
  }
  const [depthBiasConstantFactor, depthBiasSlopeFactor, depthBiasClamp] = (
    ['depthBias', 'depthBiasSlopeScale', 'depthBiasClamp'] as const
  ).map((name) => checkNumber(state[name] ?? 0, `depthStencil.${name}`));
  if (depthBiasClamp !== 0) device.requireFeature('depthBiasClamp', 'depthStencil.depthBiasClamp');
  const depthBiasEnable = depthBiasConstantFactor !== 0 || depthBiasSlopeFactor !== 0;
  return { depthBiasEnable, depthBiasConstantFactor, depthBiasSlopeFactor, depthBiasClamp };
}
