// The light rewrite, for a fragment shader whose rate needs no emulation. It supplies the built-ins that the driver
// lacks, reorders mask bits, and discards under 'none'. A shader that needs none of these is left as it is.
import type { GraphicsDraft } from '../../core/index.js';
import { BuiltIn, ExecutionMode, type Shader, SpirvModule } from '../../shader/index.js';
import { lacksBuiltIns, type SizeSource, MISSING_CAPABILITIES } from '../built-ins.js';
import { isRepeated, type ShadingRate } from '../rates.js';
import { cannotEmulate } from '../unsupported.js';
import adapt from './adapt.glsl';
import { factsOf, fragmentOf } from './fragment-shader.js';
import { FRAGMENT_GLSL, parameterDefines } from './parameters.js';
import { cachedRewrite, RATE_READERS, wrapFragment } from './wrapper.js';

/**
 * Whether to remove `early_fragment_tests`, which would write depth and stencil before the shader discards under
 * 'none'. Throws if removing it would change the result.
 */
export function mustTestLate({ info }: GraphicsDraft, fragment: Shader): boolean {
  const { depthWriteEnable, stencilTestEnable } = info.pDepthStencilState ?? {};
  if (!fragment.reflection.executionModes.has('EarlyFragmentTests') || !(depthWriteEnable || stencilTestEnable))
    return false;
  const { discards, writesMask, writesDepthOrStencil, stores } = factsOf(fragment);
  if (discards || writesMask || writesDepthOrStencil || stores || info.pMultisampleState?.alphaToCoverageEnable)
    throw cannotEmulate("The rate 'none' with a shader whose result depends on early_fragment_tests");
  return true;
}

export function removeModes(module: SpirvModule, ...modes: number[]): void {
  module.executionModes = module.executionModes.filter(({ operands }) => !modes.includes(operands[1]));
}

/**
 * Rewrites the draft's fragment shader, if it has to. `rates` are those that can take effect, where the driver does not
 * apply the palette itself. Returns whether the shader now needs the bindings of parameters.ts.
 */
export async function adaptFragment(
  draft: GraphicsDraft,
  source: SizeSource,
  rates: readonly ShadingRate[] = [],
): Promise<boolean> {
  const { shaders, info } = draft;
  const skips = rates.includes('none');
  const shader = skips ? await fragmentOf(draft) : shaders[shaders.length - 1];
  const { builtIns } = shader.reflection;
  const looksUp = skips || (builtIns.has('InvocationsPerPixelNV') && rates.some(isRepeated));
  const permutes = source === 'khr' && builtIns.has('SampleMask');
  if (shader.stage !== 'fragment' || !(skips || permutes || lacksBuiltIns(draft, source))) return false;

  const facts = factsOf(shader);
  const samples = Number(info.pMultisampleState?.rasterizationSamples);
  const late = skips && mustTestLate(draft, shader);
  const defines = {
    ...parameterDefines(draft, { samples, viewports: Number(info.pViewportState?.viewportCount) }),
    SOURCE: Object.keys(MISSING_CAPABILITIES).indexOf(source),
    LOOKS_UP: looksUp,
    SKIPS: skips,
    INVOCATIONS: facts.shadesSamples ? samples : 1,
    READS_MASK: permutes && facts.readsMask,
    WRITES_MASK: permutes && facts.writesMask,
  };
  shaders[shaders.length - 1] = await cachedRewrite(shader, [defines, late], async () => {
    const module = new SpirvModule(shader.code);
    if (late) removeModes(module, ExecutionMode.EarlyFragmentTests);
    const readers = permutes ? { ...RATE_READERS, [BuiltIn.SampleMask]: 'readSampleMask' } : RATE_READERS;
    return (await wrapFragment(module, FRAGMENT_GLSL + adapt, defines, readers)).finish(shader);
  });
  return looksUp || permutes;
}
