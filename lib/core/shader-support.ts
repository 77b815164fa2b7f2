// Whether the device has what a shader asks for.
import { checkLimit } from '../base/check.js';
import { UnsupportedError, ValidationError } from '../base/errors.js';
import { type FeatureName, SPIRV_ENABLERS } from '../binding/generated/features.js';
import type { Shader } from '../shader/index.js';
import type { Core } from './core.js';

function isEnabled({ device, adapter }: Core, enabler: string): boolean {
  const [name, mask] = enabler.split('&') as [string, string?];
  if (mask !== undefined) return (Number((adapter.properties as Record<string, unknown>)[name]) & Number(mask)) !== 0;
  return name === '' || device.extensions.has(name) || device.features.has(name as FeatureName);
}

function checkEnabled(core: Core, shader: Shader, aliases: readonly string[]): void {
  const enablers = aliases.flatMap((alias) => SPIRV_ENABLERS[alias] ?? []);
  if (enablers.some((enabler) => isEnabled(core, enabler))) return;
  const { adapter } = core;
  const feature = enablers.find((enabler) => adapter.features.has(enabler as FeatureName));
  const extension = enablers.find((enabler) => adapter.extensions.has(enabler));
  const option = feature ? `features: ['${feature}']` : extension && `extensions: ['${extension}']`;
  const remedy = option ? `Open the device with \`${option}\`.` : `${adapter.name} lacks it; use another adapter.`;
  throw new UnsupportedError(`The ${shader.stage} shader (${shader.name}) needs SPIR-V's ${aliases[0]}.`, remedy);
}

function checkWorkgroup({ limits }: Core, { reflection: { workgroupSize, sharedMemoryBytes } }: Shader): void {
  const within = (what: string, amount: number, limit: number, vuid: string): void => {
    checkLimit('shader', what, amount, limit, `VUID-RuntimeSpirv-${vuid}`);
  };
  ['x-06429', 'y-06430', 'z-06431'].forEach((vuid, axis) => {
    within(`local_size_${vuid[0]}`, workgroupSize[axis], limits.maxComputeWorkGroupSize[axis], vuid);
  });
  const invocations = workgroupSize[0] * workgroupSize[1] * workgroupSize[2];
  within('the size of a workgroup', invocations, limits.maxComputeWorkGroupInvocations, 'x-06432');
  within('shared memory in bytes', sharedMemoryBytes, limits.maxComputeSharedMemorySize, 'Workgroup-06530');
}

function checkOffsets({ limits }: Core, { stage, reflection }: Shader): void {
  const kinds = [
    [
      reflection.texelOffsets,
      limits.minTexelOffset,
      limits.maxTexelOffset,
      'OpImageSample-06435',
      'OpImageSample-06436',
    ],
    [
      reflection.gatherOffsets,
      limits.minTexelGatherOffset,
      limits.maxTexelGatherOffset,
      'OpImage-06376',
      'OpImage-06377',
    ],
  ] as const;
  for (const [offsets, min, max, below, above] of kinds) {
    const offset = [...offsets].find((each) => each < min || each > max);
    if (offset === undefined) continue;
    const vuids = [`VUID-RuntimeSpirv-${offset < min ? below : above}`];
    throw new ValidationError(
      stage === 'compute' ? 'shader' : stage,
      `the texel offset ${offset} is outside ${min} to ${max}`,
      vuids,
    );
  }
}

export function checkShaderSupport(core: Core, shader: Shader): void {
  const { stage, reflection } = shader;
  for (const aliases of reflection.capabilities) checkEnabled(core, shader, aliases);
  for (const extension of reflection.extensions) checkEnabled(core, shader, [extension]);
  checkOffsets(core, shader);
  if (stage === 'compute') checkWorkgroup(core, shader);
  else if (reflection.bindings.some(({ used, written }) => used && written)) {
    const feature = stage === 'fragment' ? 'fragmentStoresAndAtomics' : 'vertexPipelineStoresAndAtomics';
    core.requireFeature(feature, `Writing from a ${stage} shader`);
  }
}
