// Checks the options of `createGraphicsPipeline` other than its shaders, and builds Vulkan's state from them.
import {
  checkArray,
  checkBoolean,
  checkInteger,
  checkNumber,
  checkOneOf,
  checkOptions,
  checkRule,
  lookUp,
} from '../../base/check.js';
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import type {
  ChainedStruct,
  VkGraphicsPipelineCreateInfo,
  VkPipelineMultisampleStateCreateInfo,
} from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { ShaderInput } from '../../shader/index.js';
import { SAMPLE_COUNTS } from '../adapter/adapter.js';
import { formatInfo } from '../adapter/format-support.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type Format, FORMATS } from '../format/formats.js';
import {
  blendState,
  type ColorTarget,
  depthBiasState,
  type DepthStencilState,
  depthStencilState,
  type LogicOp,
  logicState,
  usesSecondSource,
} from './output-state.js';
import { type Extensible, type Labelled, uncheckedChain } from '../resource/resource.js';
import { checkVertexLayout, type VertexBufferLayout, type VertexLayout } from './vertex-layout.js';
import { checkViews, viewMaskOf } from './multiview.js';

const TOPOLOGIES = {
  'point-list': vk.PRIMITIVE_TOPOLOGY_POINT_LIST,
  'line-list': vk.PRIMITIVE_TOPOLOGY_LINE_LIST,
  'line-strip': vk.PRIMITIVE_TOPOLOGY_LINE_STRIP,
  'triangle-list': vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
  'triangle-strip': vk.PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
  'triangle-fan': vk.PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
  'line-list-adjacency': vk.PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
  'line-strip-adjacency': vk.PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY,
  'triangle-list-adjacency': vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
  'triangle-strip-adjacency': vk.PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY,
  'patch-list': vk.PRIMITIVE_TOPOLOGY_PATCH_LIST,
};
const CULL_MODES = { none: vk.CULL_MODE_NONE, front: vk.CULL_MODE_FRONT_BIT, back: vk.CULL_MODE_BACK_BIT };
const FRONT_FACES = { ccw: vk.FRONT_FACE_COUNTER_CLOCKWISE, cw: vk.FRONT_FACE_CLOCKWISE };
const POLYGON_MODES = { fill: vk.POLYGON_MODE_FILL, line: vk.POLYGON_MODE_LINE };
const CONSERVATIVE_MODES = {
  overestimate: vk.CONSERVATIVE_RASTERIZATION_MODE_OVERESTIMATE_EXT,
  underestimate: vk.CONSERVATIVE_RASTERIZATION_MODE_UNDERESTIMATE_EXT,
};

/** How vertices make primitives. */
export type Topology = keyof typeof TOPOLOGIES;

/** How primitives are assembled and rasterized. */
export interface PrimitiveState {
  /** Default: `'triangle-list'`, or `'patch-list'` with tessellation. An index of all ones restarts a strip or fan. */
  topology?: Topology;
  /** Accepted as in WebGPU; the index buffer's own format decides. */
  stripIndexFormat?: 'uint8' | 'uint16' | 'uint32';
  /** Default: `'none'`. */
  cullMode?: keyof typeof CULL_MODES;
  /** As the picture is seen, with row 0 at the top. Default: `'ccw'`. */
  frontFace?: keyof typeof FRONT_FACES;
  /** Clamps depth, in place of clipping at the near and far planes. */
  unclippedDepth?: boolean;
  /** `'line'` draws a wireframe. Default: `'fill'`. */
  polygonMode?: keyof typeof POLYGON_MODES;
  /** In pixels. Default: 1. */
  lineWidth?: number;
  /** Covers every pixel that a primitive touches, or only those wholly inside it. Needs `VK_EXT_conservative_rasterization`. */
  conservative?: keyof typeof CONSERVATIVE_MODES;
  /** The vertices in each patch. Default: 3. */
  patchControlPoints?: number;
}

/** The options of `createGraphicsPipeline`. */
export interface GraphicsPipelineOptions extends Labelled, Extensible {
  /** Give this or `mesh`. */
  vertex?: ShaderInput;
  /** Goes with `tessellationEvaluation`. */
  tessellationControl?: ShaderInput;
  /** Goes with `tessellationControl`. */
  tessellationEvaluation?: ShaderInput;
  /** A geometry shader. */
  geometry?: ShaderInput;
  /** Launches the workgroups of `mesh`. */
  task?: ShaderInput;
  /** Makes primitives, in place of the vertex buffers and the four stages that read them. Needs the feature `meshShader`. */
  mesh?: ShaderInput;
  /** May be left out of a pipeline that only writes depth. */
  fragment?: ShaderInput;
  /** The layout of each slot of `pass.setVertexBuffer`. */
  vertexBuffers?: readonly (VertexBufferLayout | null)[];
  /** Topology, culling and rasterization. */
  primitive?: PrimitiveState;
  /** By the output's location; `null` leaves a gap, as in the pass. */
  targets?: readonly (ColorTarget | null)[];
  /** Takes the place of blending. Float and sRGB targets are written as without it. */
  logicOp?: LogicOp;
  /** Needed to draw in a pass that has a depth attachment. */
  depthStencil?: DepthStencilState;
  /** Default: 1. */
  samples?: number;
  /** A bit for each sample that may be written. Default: all. */
  sampleMask?: number;
  /** Has the first target's alpha decide how many samples are covered. Default: false. */
  alphaToCoverage?: boolean;
  /** The least share of a pixel's samples that are each shaded on their own, from 0 to 1. Default: 0. */
  minSampleShading?: number;
  /** How many viewports `gl_ViewportIndex` chooses among. Default: 1. */
  viewports?: number;
  /** Draws each primitive once for each of so many views, which `gl_ViewIndex` tells apart. The pass needs the same. */
  views?: number;
}

const VERTEX_STAGES = ['vertex', 'tessellationControl', 'tessellationEvaluation', 'geometry'] as const;
export const GRAPHICS_STAGES = [...VERTEX_STAGES, 'task', 'mesh', 'fragment'] as const;

// prettier-ignore
export const GRAPHICS_OPTIONS = [
  ...GRAPHICS_STAGES,
  'label', 'vertexBuffers', 'primitive', 'targets', 'depthStencil', 'samples', 'sampleMask', 'alphaToCoverage',
  'logicOp', 'minSampleShading', 'viewports', 'views', 'uncheckedNext',
];
// prettier-ignore
const PRIMITIVE_OPTIONS = [
  'topology', 'stripIndexFormat', 'cullMode', 'frontFace', 'unclippedDepth', 'polygonMode', 'lineWidth',
  'conservative', 'patchControlPoints',
];

/** Every state struct is present, but for the stages and the layout. */
export type GraphicsInfo = VkGraphicsPipelineCreateInfo & { pNext: ChainedStruct[] };

export interface GraphicsState {
  readonly info: GraphicsInfo;
  readonly vertexLayout: VertexLayout;
  readonly topology: Topology;
  readonly drawsMeshes: boolean;
  readonly hasTaskStage: boolean;
  readonly hasDynamicBias: boolean;
  readonly colorFormats: readonly (Format | undefined)[];
  readonly depthFormat: Format | undefined;
  readonly samples: number;
  readonly viewports: number;
  /** 0 without multiview. */
  readonly views: number;
  /** Equal to that of any pass that it can draw in. */
  readonly signature: string;
}

/** What a pipeline and a pass must agree on, as text that errors can show. */
export function targetSignature(
  colors: readonly (Format | undefined)[],
  depth: Format | undefined,
  samples: number,
  views: number,
): string {
  const sameDepth = depth?.replace('24plus', '32float') ?? 'no depth';
  const colorList = colors.map((format) => format ?? 'null').join(', ');
  const sampleCount = samples > 1 ? `${samples} samples` : '1 sample';
  return `[${colorList}], ${sameDepth}, ${sampleCount}${views > 0 ? `, views: ${views}` : ''}`;
}

/** Whether a mesh shader makes the primitives. */
function checkMeshStages(device: VulkanDevice, options: GraphicsPipelineOptions, views: number): boolean {
  const { task, mesh, vertexBuffers, primitive } = options;
  if ((task ?? mesh) === undefined) return false;
  device.requireFeature('meshShader', 'A mesh shader');
  if (task !== undefined) device.requireFeature('taskShader', 'A task shader');
  if (views > 0) device.requireFeature('multiviewMeshShader', 'A mesh shader with `views`');
  const problem = 'a pipeline with a mesh shader takes its primitives from that alone';
  for (const stage of VERTEX_STAGES)
    checkRule(options[stage] === undefined, stage, problem, 'VUID-VkGraphicsPipelineCreateInfo-pStages-02095');
  checkRule(!vertexBuffers?.length, 'vertexBuffers', problem);
  checkRule(primitive?.topology === undefined, 'primitive.topology', problem);
  return true;
}

function conservativeChain(device: VulkanDevice, mode: PrimitiveState['conservative']): ChainedStruct[] {
  if (mode === undefined) return [];
  const conservativeRasterizationMode = lookUp(mode, 'primitive.conservative', CONSERVATIVE_MODES);
  const { name, properties } = device.adapter;
  device.requireExtension('VK_EXT_conservative_rasterization', 'primitive.conservative');
  if (mode === 'underestimate' && !properties.primitiveUnderestimation)
    throw new UnsupportedError(`${name} cannot underestimate primitives.`, "Use 'overestimate', or another adapter.");
  return [{ sType: 'VkPipelineRasterizationConservativeStateCreateInfoEXT', conservativeRasterizationMode }];
}

function primitiveState(
  device: VulkanDevice,
  options: GraphicsPipelineOptions,
): [Topology, VkGraphicsPipelineCreateInfo] {
  const state = checkOptions(options.primitive ?? {}, 'primitive', PRIMITIVE_OPTIONS);
  const tessellates = (options.tessellationControl ?? options.tessellationEvaluation) !== undefined;
  const { topology = tessellates ? 'patch-list' : 'triangle-list', polygonMode = 'fill', lineWidth = 1 } = state;
  const pInputAssemblyState = {
    topology: lookUp(topology, 'primitive.topology', TOPOLOGIES),
    primitiveRestartEnable: !topology.includes('list'),
  };
  if (tessellates !== (topology === 'patch-list')) {
    throw new ValidationError('primitive.topology', "'patch-list' and the tessellation shaders go together");
  }
  checkOneOf(state.stripIndexFormat ?? 'uint32', 'primitive.stripIndexFormat', ['uint8', 'uint16', 'uint32']);
  const { lineWidthRange, maxTessellationPatchSize } = device.limits;
  const pRasterizationState = {
    pNext: conservativeChain(device, state.conservative),
    cullMode: lookUp(state.cullMode ?? 'none', 'primitive.cullMode', CULL_MODES),
    frontFace: lookUp(state.frontFace ?? 'ccw', 'primitive.frontFace', FRONT_FACES),
    polygonMode: lookUp(polygonMode, 'primitive.polygonMode', POLYGON_MODES),
    depthClampEnable: checkBoolean(state.unclippedDepth ?? false, 'primitive.unclippedDepth'),
    lineWidth: checkNumber(lineWidth, 'primitive.lineWidth', lineWidthRange[0], lineWidthRange[1]),
    ...depthBiasState(device, options.depthStencil),
  };
  if (tessellates) device.requireFeature('tessellationShader', 'Tessellation');
  if (topology.endsWith('adjacency')) device.requireFeature('geometryShader', 'A topology with adjacency');
  if (polygonMode !== 'fill') device.requireFeature('fillModeNonSolid', 'primitive.polygonMode');
  if (state.unclippedDepth) device.requireFeature('depthClamp', 'primitive.unclippedDepth');
  const points = state.patchControlPoints ?? 3;
  const patchControlPoints = checkInteger(points, 'primitive.patchControlPoints', 1, maxTessellationPatchSize || 3);
  return [topology, { pInputAssemblyState, pRasterizationState, pTessellationState: { patchControlPoints } }];
}

function multisampleState(
  device: VulkanDevice,
  options: GraphicsPipelineOptions,
  samples: number,
): VkPipelineMultisampleStateCreateInfo {
  const { sampleMask, alphaToCoverage = false, minSampleShading = 0 } = options;
  const sampleShadingEnable = checkNumber(minSampleShading, 'minSampleShading', 0, 1) > 0;
  if (sampleShadingEnable) device.requireFeature('sampleRateShading', 'minSampleShading');
  return {
    sampleShadingEnable,
    minSampleShading,
    rasterizationSamples: samples,
    pSampleMask: sampleMask === undefined ? undefined : [checkInteger(sampleMask, 'sampleMask'), 0xffff_ffff],
    alphaToCoverageEnable: checkBoolean(alphaToCoverage, 'alphaToCoverage'),
  };
}

export function checkGraphicsState(device: VulkanDevice, options: GraphicsPipelineOptions): GraphicsState {
  const { limits } = device;
  const { depthStencil } = options;
  const samples = checkOneOf(options.samples ?? 1, 'samples', SAMPLE_COUNTS);
  const viewports = checkInteger(options.viewports ?? 1, 'viewports', 1, limits.maxViewports);
  const views = checkViews(device, options.views);
  if (views > 0 && options.geometry !== undefined)
    device.requireFeature('multiviewGeometryShader', 'A geometry shader with `views`');
  if (views > 0 && options.tessellationControl !== undefined)
    device.requireFeature('multiviewTessellationShader', 'Tessellation with `views`');
  const drawsMeshes = checkMeshStages(device, options, views);
  const targets = checkArray(options.targets ?? [], 'targets', 0, limits.maxColorAttachments);
  const pAttachments = targets.map((target, i) => blendState(device, target, samples, `targets[${i}]`));
  if (pAttachments.some(usesSecondSource)) {
    device.requireFeature('dualSrcBlend', 'Blending with a second source');
    checkArray(targets, 'targets', 1, limits.maxFragmentDualSrcAttachments);
  }
  const pDepthStencilState = depthStencil === undefined ? {} : depthStencilState(device, depthStencil, samples);
  if (!targets.some(Boolean) && !depthStencil) {
    checkOneOf(
      samples,
      'samples',
      SAMPLE_COUNTS.filter((count) => count & limits.framebufferNoAttachmentsSampleCounts),
    );
  }
  const colorFormats = targets.map((target) => target?.format);
  const depthFormat = depthStencil?.format;
  const formatWith = (aspect: number): number =>
    depthFormat && FORMATS[depthFormat].aspects & aspect
      ? formatInfo(device, depthFormat).vkFormat
      : vk.FORMAT_UNDEFINED;
  const vertexLayout = checkVertexLayout(device, options.vertexBuffers ?? []);
  const [topology, primitive] = primitiveState(device, options);
  const dynamic: number[] = [vk.DYNAMIC_STATE_BLEND_CONSTANTS, vk.DYNAMIC_STATE_STENCIL_REFERENCE];
  const hasDynamicBias = depthStencil?.depthBias === 'dynamic';
  if (hasDynamicBias) dynamic.push(vk.DYNAMIC_STATE_DEPTH_BIAS);
  const info: GraphicsInfo = {
    ...primitive,
    pNext: [
      {
        sType: 'VkPipelineRenderingCreateInfo',
        viewMask: viewMaskOf(views),
        pColorAttachmentFormats: colorFormats.map((format) =>
          format ? FORMATS[format].vkFormat : vk.FORMAT_UNDEFINED,
        ),
        depthAttachmentFormat: formatWith(vk.IMAGE_ASPECT_DEPTH_BIT),
        stencilAttachmentFormat: formatWith(vk.IMAGE_ASPECT_STENCIL_BIT),
      },
      ...uncheckedChain(options),
    ],
    pVertexInputState: vertexLayout.info,
    pViewportState: { viewportCount: viewports, scissorCount: viewports },
    pMultisampleState: multisampleState(device, options, samples),
    pDepthStencilState,
    pColorBlendState: { pAttachments, ...logicState(device, options.logicOp, targets) },
    pDynamicState: { pDynamicStates: [vk.DYNAMIC_STATE_VIEWPORT, vk.DYNAMIC_STATE_SCISSOR, ...dynamic] },
  };
  const signature = targetSignature(colorFormats, depthFormat, samples, views);
  return {
    info,
    vertexLayout,
    topology,
    drawsMeshes,
    hasTaskStage: options.task !== undefined,
    hasDynamicBias,
    colorFormats,
    depthFormat,
    samples,
    viewports,
    views,
    signature,
  };
}
