// Checks the limits of VK_EXT_mesh_shader, and what a mesh shader exchanges with its task and fragment shaders.
import { alignUp } from '../base/bytes.js';
import { checkLimit, checkRule } from '../base/check.js';
import type { Adapter } from '../core/index.js';
import { DataTypes, type Shader, sizeOf, SpirvModule, StorageClass, usedVariables } from '../shader/index.js';

type Properties = Adapter['properties'];

/** The bytes of a shader's `taskPayloadSharedEXT`. */
function payloadOf({ code }: Shader): number {
  const module = new SpirvModule(code);
  const used = usedVariables(module);
  const payload = module.variables(StorageClass.TaskPayloadWorkgroupEXT).find(({ id }) => used.has(id));
  return payload ? sizeOf(new DataTypes(module).of(module.pointeeOf(payload.id))) : 0;
}

function checkWorkgroup(properties: Properties, { stage, reflection }: Shader, payload: number): void {
  const { workgroupSize, sharedMemoryBytes } = reflection;
  const max = stage === 'task' ? 'maxTask' : 'maxMesh';
  const within = (what: string, amount: number, limit = 0): void => checkLimit(stage, what, amount, limit);
  workgroupSize.forEach((size, axis) =>
    within(`local_size_${'xyz'[axis]}`, size, properties[`${max}WorkGroupSize`]?.[axis]),
  );
  const invocations = workgroupSize[0] * workgroupSize[1] * workgroupSize[2];
  within('the size of a workgroup', invocations, properties[`${max}WorkGroupInvocations`]);
  within('the payload in bytes', payload, properties.maxTaskPayloadSize);
  within('shared memory in bytes', sharedMemoryBytes, properties[`${max}SharedMemorySize`]);
  within(
    'the payload and shared memory in bytes',
    payload + sharedMemoryBytes,
    properties[`${max}PayloadAndSharedMemorySize`],
  );
}

/** The specification's formula for the memory of a workgroup's outputs, in which each attribute takes 16 bytes. */
function outputBytes(properties: Properties, { reflection }: Shader, vertices: number, primitives: number): number {
  const { outputs, builtIns } = reflection;
  const attributes = (perPrimitive: boolean, names: readonly string[]): number =>
    new Set(outputs.filter((slot) => slot.perPrimitive === perPrimitive).map(({ location }) => location)).size +
    names.filter((name) => builtIns.has(name)).length;
  const ofVertex = attributes(false, ['Position', 'PointSize', 'ClipDistance', 'CullDistance']);
  const ofPrimitive = attributes(true, [
    'PrimitiveId',
    'Layer',
    'ViewportIndex',
    'CullPrimitiveEXT',
    'PrimitiveShadingRateKHR',
  ]);
  const { meshOutputPerVertexGranularity: vertexStep, meshOutputPerPrimitiveGranularity: primitiveStep } = properties;
  return 16 * (ofVertex * alignUp(vertices, vertexStep || 1) + ofPrimitive * alignUp(primitives, primitiveStep || 1));
}

export function checkBuiltIns(shaders: readonly Shader[]): void {
  const uses = (stage: string, name: string): boolean =>
    shaders.some((each) => each.stage === stage && each.reflection.builtIns.has(name));
  const rule = 'VUID-VkGraphicsPipelineCreateInfo-';
  const lacksId = uses('fragment', 'PrimitiveId') && !uses('mesh', 'PrimitiveId');
  checkRule(
    !lacksId,
    'fragment',
    'it reads gl_PrimitiveID, so the mesh shader must write that',
    `${rule}PrimitiveId-06264`,
  );
  const lacksDraw = shaders[0].stage === 'task' && uses('mesh', 'DrawIndex');
  checkRule(
    !lacksDraw,
    'mesh',
    'only the task shader has gl_DrawID; pass it on in the payload',
    `${rule}pStages-09631`,
  );
}

/** `shaders` are the task shader, if there is one, and the mesh shader. */
export function checkMeshLimits(properties: Properties, shaders: readonly Shader[], views: number): void {
  const payloads = shaders.map(payloadOf);
  shaders.forEach((shader, i) => checkWorkgroup(properties, shader, payloads[i]));
  const [mesh, payload] = [shaders[shaders.length - 1], payloads[shaders.length - 1]];
  const given = shaders.length > 1 ? payloads[0] : 0;
  checkRule(payload <= given, 'mesh', `it reads a payload of ${payload} bytes, but a task shader gives ${given}`);
  const [vertices, primitives] = ['OutputVertices', 'OutputPrimitivesEXT'].map(
    (mode) => mesh.reflection.executionModes.get(mode)?.[0] ?? 0,
  );
  const within = (what: string, amount: number, limit = 0): void => checkLimit('mesh', what, amount, limit);
  within('max_vertices', vertices, properties.maxMeshOutputVertices);
  within('max_primitives', primitives, properties.maxMeshOutputPrimitives);
  const locations = Math.max(0, ...mesh.reflection.outputs.map(({ location }) => location + 1));
  within('the number of output components', locations * 4, properties.maxMeshOutputComponents);
  const bytes = outputBytes(properties, mesh, vertices, primitives);
  within('the outputs in bytes', bytes, properties.maxMeshOutputMemorySize);
  within('the payload and the outputs in bytes', payload + bytes, properties.maxMeshPayloadAndOutputMemorySize);
  checkLimit('views', 'the number of views with a mesh shader', views, properties.maxMeshMultiviewViewCount ?? 0);
}
