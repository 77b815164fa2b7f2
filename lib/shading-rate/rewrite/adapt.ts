// The light rewrite, for fragments that the driver makes itself: the built-ins that it lacks, the order of mask bits,
// and 'none'. A shader that needs none of these is left as it is.
import type { GraphicsDraft } from '../../core/index.js';
import { BuiltIn, ExecutionMode, type Shader, SpirvModule } from '../../shader/index.js';
import { lacksBuiltIns, type Source, SOURCES } from '../built-ins.js';
import { isRepeated, type ShadingRate } from '../rates.js';
import { cannotEmulate } from '../unsupported.js';
import adapt from './adapt.glsl';
import { factsOf, fragmentOf } from './fragment-shader.js';
import { FRAGMENT_GLSL, parameterDefines } from './parameters.js';
import { once, RATE_READERS, wrapFragment } from './wrapper.js';

/** Early tests would write depth and stencil where 'none' is to leave them. Says whether to put them off. */
export function mustTestLate({ info }: GraphicsDraft, fragment: Shader): boolean {
  const { depthWriteEnable, stencilTestEnable } = info.pDepthStencilState ?? {};
  if (!fragment.reflection.executionModes.has('EarlyFragmentTests') || !(depthWriteEnable || stencilTestEnable))
    return false;
  const { discards, writesMask, writesDepthOrStencil, stores } = factsOf(fragment);
  if (!(discards || writesMask || writesDepthOrStencil || stores || info.pMultisampleState?.alphaToCoverageEnable))
    return true;
  throw cannotEmulate("The rate 'none' with a shader whose result depends on early_fragment_tests");
}

export function removeModes(module: SpirvModule, ...modes: number[]): void {
  module.executionModes = module.executionModes.filter(({ operands }) => !modes.includes(operands[1]));
}

/** `rates` are those that the driver does not apply in full. Returns whether the shader now needs its parameters. */
export async function adaptFragment(
  draft: GraphicsDraft,
  source: Source,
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
    SOURCE: Object.keys(SOURCES).indexOf(source),
    LOOKS_UP: looksUp,
    SKIPS: skips,
    INVOCATIONS: facts.shadesSamples ? samples : 1,
    READS_MASK: permutes && facts.readsMask,
    WRITES_MASK: permutes && facts.writesMask,
  };
  shaders[shaders.length - 1] = await once(shader, [defines, late], async () => {
    const module = new SpirvModule(shader.code);
    if (late) removeModes(module, ExecutionMode.EarlyFragmentTests);
    const readers = permutes ? { ...RATE_READERS, [BuiltIn.SampleMask]: 'readSampleMask' } : RATE_READERS;
    return (await wrapFragment(module, FRAGMENT_GLSL + adapt, defines, readers)).finish(shader);
  });
  return looksUp || permutes;
}
