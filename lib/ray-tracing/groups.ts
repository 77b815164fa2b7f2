// Sorts a pipeline's options into Vulkan's shader groups.
import { isDeepStrictEqual } from 'node:util';
import { checkArray, checkOptions, checkRule } from '../base/check.js';
import type { VkRayTracingShaderGroupCreateInfoKHR } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { addressOf, BlockMemory, BlockPlan, type Buffer, type ExtensionHost, snapshot } from '../core/index.js';
import type { RayStage, ShaderInput } from '../shader/index.js';
import { type Region, REGIONS } from './binding-table.js';
import type { HitGroup, RayTracingPipelineOptions } from './options.js';
import type { RayShader } from './shaders.js';

export interface Stage {
  readonly stage: RayStage;
  readonly input: ShaderInput;
  readonly path: string;
}

export interface Group {
  readonly region: Region;
  readonly path: string;
  readonly stages: readonly Stage[];
  /** A copy of the values of its record. */
  readonly values: unknown;
}

const HIT_STAGES = ['closestHit', 'anyHit', 'intersection'] as const;
const MAX_GROUPS = 4096;
const SHADER_UNUSED = 0xffff_ffff;

/** In the order of `REGIONS`. */
export function checkGroups(options: RayTracingPipelineOptions): Group[] {
  const { records = {} } = options;
  checkOptions(records, 'records', REGIONS);
  // Groups that differ only in their records share their shaders, which are then compiled once.
  const known = new Map<unknown, Partial<Record<RayStage, Stage>>>();
  const stageOf = (stage: RayStage, input: unknown, path: string): Stage => {
    const key = input instanceof URL ? input.href : input;
    const stages = known.get(key) ?? {};
    known.set(key, stages);
    return (stages[stage] ??= { stage, input: input as ShaderInput, path });
  };
  const hitStagesOf = (given: HitGroup, path: string): Stage[] => {
    checkOptions(given, path, HIT_STAGES);
    return HIT_STAGES.flatMap((stage) =>
      given[stage] === undefined ? [] : stageOf(stage, given[stage], `${path}.${stage}`),
    );
  };
  const group = (region: Region, path: string, given: unknown, values: unknown): Group => {
    const stages = region === 'hitGroups' ? hitStagesOf(given as HitGroup, path) : [stageOf(region, given, path)];
    return { region, path, stages, values: snapshot(values, `records.${path}`) };
  };
  return REGIONS.flatMap((region) => {
    if (region === 'rayGeneration') return group(region, region, options[region], records[region]);
    const [{ [region]: givenList = [] }, { [region]: givenValues = [] }] = [options, records];
    const list = checkArray<unknown>(givenList, region, 0, MAX_GROUPS);
    const values = checkArray(givenValues, `records.${region}`, 0, list.length);
    return list.map((each, i) => group(region, `${region}[${i}]`, each, values[i]));
  });
}

/** `indexOf` gives a stage's place among the pipeline's. */
export function groupInfo(
  { region, stages }: Group,
  indexOf: (stage: Stage) => number,
): VkRayTracingShaderGroupCreateInfoKHR {
  const [closestHitShader, anyHitShader, intersectionShader] = HIT_STAGES.map((name) => {
    const found = stages.find(({ stage }) => stage === name);
    return found ? indexOf(found) : SHADER_UNUSED;
  });
  const hit = { closestHitShader, anyHitShader, intersectionShader };
  if (region !== 'hitGroups')
    return { ...hit, type: vk.RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, generalShader: indexOf(stages[0]) };
  const type =
    intersectionShader === SHADER_UNUSED
      ? vk.RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
      : vk.RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
  return { ...hit, type, generalShader: SHADER_UNUSED };
}

/** The bytes of a group's record. The buffers that it points to join `buffers`. */
export function packRecord(
  { resources }: ExtensionHost,
  { values, path }: Group,
  shaders: readonly RayShader[],
  buffers: Set<Buffer>,
): Uint8Array {
  const blocks = shaders.flatMap(({ record }) => record ?? []);
  const size = Math.max(0, ...blocks.map((block) => block.size));
  if (values === undefined) return new Uint8Array(size);
  checkRule(blocks.length > 0, `records.${path}`, 'its shaders use no shaderRecordEXT block');
  const plan = new BlockPlan({ kind: 'struct', size, members: blocks.flatMap(({ members }) => members) });
  const pack = (given: unknown): Uint8Array => {
    const memory = new BlockMemory(new ArrayBuffer(size), (value) => {
      const address = addressOf(value, resources.lifetimes);
      if (address !== undefined) buffers.add(value as Buffer);
      return address;
    });
    const problem = plan.pack(memory, 0, given);
    if (problem) throw problem.toError(`records.${path}`);
    return memory.bytes;
  };
  const bytes = pack(values);
  // A hit group's shaders share one record. If their members overlap and disagree, the order of packing shows it.
  const reversed = Object.fromEntries(Object.entries(values as object).reverse());
  checkRule(
    isDeepStrictEqual(bytes, pack(reversed)),
    `records.${path}`,
    "its shaders' shaderRecordEXT blocks put different values in the same bytes; declare the same block in each",
  );
  return bytes;
}
