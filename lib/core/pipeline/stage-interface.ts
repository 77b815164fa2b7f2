// Whether a graphics pipeline's stages fit one another, its vertex buffers and its targets.
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import type { InterfaceSlot, Shader } from '../../shader/index.js';
import * as vk from '../../binding/vk.js';
import type { Adapter, Limits } from '../adapter/adapter.js';
import { FORMATS } from '../format/formats.js';
import type { GraphicsState } from './graphics-state.js';
import { usesSecondSource, usesSourceAlpha } from './output-state.js';
import { STAGES } from './stages.js';

function named({ name, location }: InterfaceSlot): string {
  return name ? `'${name}' (location ${location})` : `location ${location}`;
}

function typeName({ kind, bits, components }: InterfaceSlot): string {
  return `${kind}${bits}${components > 1 ? `x${components}` : ''}`;
}

function checkVertexInputs({ reflection }: Shader, { vertexLayout }: GraphicsState): void {
  for (const input of reflection.inputs) {
    const kind = vertexLayout.kindAt.get(input.location);
    if (kind === input.kind && input.bits <= 32) continue;
    const problem = kind ? `is ${typeName(input)}, but its attribute gives ${kind}32` : 'has no attribute';
    const vuid = `VUID-VkGraphicsPipelineCreateInfo-Input-${kind ? '08733' : '07904'}`;
    throw new ValidationError('vertexBuffers', `the vertex shader's input ${named(input)} ${problem}`, [vuid]);
  }
}

function checkLink(from: Shader, to: Shader): void {
  for (const input of to.reflection.inputs) {
    const output = from.reflection.outputs.find(
      (each) => each.location === input.location && each.component === input.component && each.patch === input.patch,
    );
    if (output && output.perPrimitive !== input.perPrimitive) {
      const problem = `the input ${named(input)} must be perprimitiveEXT in both stages, or in neither`;
      throw new ValidationError(to.stage, problem, ['VUID-RuntimeSpirv-OpVariable-08746']);
    }
    if (output?.kind === input.kind && output.bits === input.bits && output.components >= input.components) continue;
    const problem = output
      ? `is ${typeName(input)}, but the ${from.stage} shader writes ${typeName(output)} there`
      : `is not an output of the ${from.stage} shader`;
    const vuid = `VUID-RuntimeSpirv-OpEntryPoint-${output ? '07754' : '08743'}`;
    throw new ValidationError(to.stage, `the input ${named(input)} ${problem}`, [vuid]);
  }
}

function checkLocations(limits: Limits, { stage, reflection }: Shader): void {
  const [maxInputs, maxOutputs] = STAGES[stage].components(limits);
  const { builtIns, executionModes } = reflection;
  const builtInOutputs = (builtIns.has('Position') ? 4 : 0) + (builtIns.has('PointSize') ? 1 : 0);
  for (const [slots, max] of [
    [reflection.inputs, maxInputs],
    [reflection.outputs, maxOutputs - builtInOutputs],
  ] as const) {
    const beyond = slots.find(({ location }) => location >= max >> 2);
    if (!beyond) continue;
    const problem = `${named(beyond)} is past this stage's last location, ${(max >> 2) - 1}`;
    throw new ValidationError(stage, problem, ['VUID-RuntimeSpirv-Location-06272']);
  }
  if (stage === 'mesh') return;
  const perVertex = reflection.outputs.reduce((sum, { components }) => sum + components, builtInOutputs);
  const roomFor = Math.floor(limits.maxGeometryTotalOutputComponents / perVertex);
  const modeLimits = {
    OutputVertices:
      stage === 'geometry' ? Math.min(limits.maxGeometryOutputVertices, roomFor) : limits.maxTessellationPatchSize,
    Invocations: limits.maxGeometryShaderInvocations,
  };
  for (const [mode, limit] of Object.entries(modeLimits)) {
    const value = executionModes.get(mode)?.[0] ?? 1;
    if (value < 1 || value > Math.max(limit, 1))
      throw new ValidationError(stage, `${mode} is ${value}, outside 1 to ${limit}`);
  }
}

/** What reaches the geometry stage, by the name of its input mode. */
function primitiveOf(shaders: readonly Shader[], { topology }: GraphicsState): string {
  const hasMode = (mode: string): boolean =>
    shaders.some(({ stage, reflection }) => stage.startsWith('tess') && reflection.executionModes.has(mode));
  if (topology === 'point-list' || hasMode('PointMode')) return 'InputPoints';
  const lines = topology.startsWith('line') || hasMode('Isolines');
  if (topology.endsWith('adjacency')) return lines ? 'InputLinesAdjacency' : 'InputTrianglesAdjacency';
  return lines ? 'InputLines' : 'Triangles';
}

function checkPrimitives(adapter: Adapter, shaders: readonly Shader[], state: GraphicsState): void {
  const primitive = primitiveOf(shaders, state);
  const last = shaders.findLast(({ stage }) => stage !== 'fragment') as Shader;
  const { executionModes, builtIns } = last.reflection;
  if (last.stage === 'geometry' && !executionModes.has(primitive)) {
    throw new ValidationError('geometry', `its input layout does not fit the topology '${state.topology}'`);
  }
  const emits = last.stage === 'geometry' || last.stage === 'mesh';
  const drawsPoints = emits ? executionModes.has('OutputPoints') : primitive === 'InputPoints';
  if (drawsPoints && !builtIns.has('PointSize')) {
    throw new ValidationError(last.stage, 'points are drawn, so this shader must write gl_PointSize');
  }
  const { pNext, polygonMode } = state.info.pRasterizationState ?? {};
  if (!pNext?.length || adapter.properties.conservativePointAndLineRasterization) return;
  const drawsLines = emits
    ? executionModes.has('OutputLineStrip') || executionModes.has('OutputLinesEXT')
    : primitive.includes('Lines');
  if (drawsPoints || drawsLines || polygonMode !== vk.POLYGON_MODE_FILL)
    throw new UnsupportedError(
      `${adapter.name} rasterizes only filled triangles conservatively.`,
      'Draw those, or leave out `primitive.conservative`.',
    );
}

/** Also masks what the shader does not write, which Vulkan would leave undefined. */
function fitTargets(fragment: Shader | undefined, { colorFormats, info }: GraphicsState): void {
  const outputs = fragment?.reflection.outputs ?? [];
  info.pColorBlendState?.pAttachments?.forEach((blend, location) => {
    const format = colorFormats[location];
    if (format === undefined) return;
    const own = outputs.filter((output) => output.location === location);
    const wrong = own.find(({ kind }) => kind !== FORMATS[format].kind);
    if (wrong) {
      const problem = `the output ${named(wrong)} is ${typeName(wrong)}, which ${format} cannot hold`;
      throw new ValidationError(`targets[${location}].format`, problem);
    }
    if (usesSecondSource(blend) && !own.some(({ index }) => index === 1)) {
      throw new ValidationError(`targets[${location}].blend`, 'a second source needs a fragment output with index = 1');
    }
    const written = own.reduce((mask, { component, components }) => mask | (((1 << components) - 1) << component), 0);
    if (written > 0 && written < 8 && usesSourceAlpha(blend)) {
      throw new ValidationError(`targets[${location}].blend`, 'it blends by an alpha that the shader does not write');
    }
    blend.colorWriteMask = Number(blend.colorWriteMask) & written;
  });
  const hasAlpha = outputs.some(
    ({ location, component, components }) => location === 0 && component + components === 4,
  );
  if (info.pMultisampleState?.alphaToCoverageEnable && !hasAlpha) {
    const vuids = ['VUID-VkGraphicsPipelineCreateInfo-alphaToCoverageEnable-08891'];
    throw new ValidationError('alphaToCoverage', 'the fragment shader must write an alpha at location 0', vuids);
  }
}

function checkViewBuiltIns({ stage, reflection: { builtIns } }: Shader, { views }: GraphicsState): void {
  if (views === 0 && builtIns.has('ViewIndex')) {
    throw new ValidationError(
      'views',
      `the ${stage} shader reads gl_ViewIndex, so the pipeline and its pass need \`views\``,
    );
  }
  if (views > 0 && builtIns.has('Layer')) {
    const vuids = ['VUID-VkGraphicsPipelineCreateInfo-renderPass-06059'];
    throw new ValidationError(
      'views',
      `each view has its own layer, so the ${stage} shader cannot use gl_Layer; read gl_ViewIndex`,
      vuids,
    );
  }
}

export function checkStages(adapter: Adapter, shaders: readonly Shader[], state: GraphicsState): void {
  for (const shader of shaders) {
    checkLocations(adapter.limits, shader);
    checkViewBuiltIns(shader, state);
  }
  checkVertexInputs(shaders[0], state);
  for (let i = 1; i < shaders.length; i++) checkLink(shaders[i - 1], shaders[i]);
  checkPrimitives(adapter, shaders, state);
  fitTargets(
    shaders.find(({ stage }) => stage === 'fragment'),
    state,
  );
}
