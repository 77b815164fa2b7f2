// The rules for what an image-processing instruction is given, on either path.
import { isDeepStrictEqual } from 'node:util';
import { checkRule } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import { type BoundDescriptors, checkNoSwizzle, FORMATS, type ImageView, type Sampler } from '../../core/index.js';
import { Op, type SpirvModule } from '../../shader/index.js';
import { samplerStates } from '../samplers.js';
import { FEATURE_OF, type FormatUse, isNative, type Support, takesFormat } from '../support.js';
import { weightStates } from '../views.js';
import { type Call, type Reach, reached } from './calls.js';

const DRAW = 'VUID-vkCmdDraw-';
const SPIRV = 'VUID-RuntimeSpirv-';
const WRITE = 'VUID-VkWriteDescriptorSet-descriptorType-';

const FORMAT_HINTS: Readonly<Record<FormatUse, string>> = {
  weights: 'r16float or r8unorm',
  weighted: 'an 8-bit RGBA format or rgba16float',
  box: 'an 8-bit RGBA format or rgba16float',
  block: 'r8unorm, rg8unorm, rgba8unorm or rgb10a2unorm',
};

function isVersion2({ operation }: Call): boolean {
  return FEATURE_OF[operation.kind] === 'textureBlockMatch2';
}

/** A size that the shader computes cannot be checked here; emulation answers a wrong one with NaN. */
export function checkConstantSize(module: SpirvModule, call: Call, { limits }: Support, path: string): void {
  const { kind, name } = call.operation;
  const size = module.get(call.values.at(-1)!);
  if (kind === 'weighted' || size.op !== Op.ConstantComposite) return;
  const words = Uint32Array.from(size.operands, (id) => module.integerValue(id) ?? 0);
  const [x, y] = kind === 'box' ? new Float32Array(words.buffer) : words;
  const { width, height } = kind === 'box' ? limits.maxBoxFilterBlockSize : limits.maxBlockMatchRegion;
  const blockRule = isVersion2(call) ? 'maxBlockMatchRegion-09225' : 'OpImageBlockMatchSSDQCOM-06988';
  checkRule(
    x >= 1 && y >= 1 && x <= width && y <= height,
    path,
    () => `the size given to ${name} is ${x} x ${y}; it must be from 1 x 1 to ${width} x ${height}`,
    SPIRV + (kind === 'box' ? 'OpImageBoxFilterQCOM-06989' : blockRule),
  );
}

function checkFormat(call: Call, support: Support, use: FormatUse, { format, image }: ImageView, path: string): void {
  const { kind, name, squared } = call.operation;
  const matchRule = squared ? 'OpImageBlockMatchSSDQCOM-06974' : 'OpImageBlockMatchSADQCOM-06975';
  const rules = {
    weighted: 'OpImageSampleWeightedQCOM-06971',
    weights: 'OpImageSampleWeightedQCOM-06972',
    box: 'OpImageBoxFilterQCOM-06973',
    block: isVersion2(call) ? 'OpImageBlockMatchWindow-09215' : matchRule,
  };
  checkRule(
    takesFormat(support, FEATURE_OF[kind], use, format),
    path,
    () => `${image.description} is ${format}, which ${name} does not take here; use ${FORMAT_HINTS[use]}`,
    DRAW + rules[use],
  );
  const single = !isVersion2(call) || FORMATS[format].channels === 1;
  checkRule(single, path, () => `${name} takes one channel, not ${format}`, `${DRAW}OpImageBlockMatchWindow-09216`);
}

function checkWeights(call: Call, support: Support, view: ImageView, reduces: boolean, path: string): void {
  const state = weightStates.get(view);
  const problem = 'expected a view from createWeightView, or from createView({ sampleWeight })';
  checkRule(state !== undefined, path, problem, `${WRITE}06942`);
  checkFormat(call, support, 'weights', view, path);
  checkRule(!reduces || state?.binary !== false, path, "a 'min' or 'max' reduction needs weights that are all 0 or 1");
}

function checkBlock(call: Call, support: Support, view: ImageView, path: string): void {
  const { usage, description } = view.image;
  const problem = (): string => `${description} was created without the usage 'block-match'`;
  checkRule(usage.includes('block-match'), path, problem, `${WRITE}06943`);
  checkFormat(call, support, 'block', view, path);
}

function checkSource(call: Call, support: Support, view: ImageView, unnormalized: boolean, path: string): void {
  checkFormat(call, support, call.operation.kind === 'box' ? 'box' : 'weighted', view, path);
  const problem = 'a sampler with unnormalizedCoordinates needs a view of one mip level';
  checkRule(!unnormalized || view.range.mipLevels === 1, path, problem, `${DRAW}unnormalizedCoordinates-09635`);
}

function checkSampler(call: Call, support: Support, sampler: Sampler, path: string): void {
  const { kind, name } = call.operation;
  const state = samplerStates.get(sampler);
  const needs = (option: string) => (): string => `${name} needs a sampler created with ${option}`;
  checkRule(state !== undefined, path, needs('imageProcessing: true'), `${DRAW}OpImageSampleWeightedQCOM-06977`);
  if (state === undefined || call.operands[0].role !== 'block') return;
  const rules = isVersion2(call)
    ? ['OpImageBlockMatchWindow-09223', 'OpImageBlockMatchWindow-09224']
    : ['OpImageBlockMatchSSDQCOM-06986', 'OpImageBlockMatchSSDQCOM-06987'];
  checkRule(state.unnormalized, path, needs('unnormalizedCoordinates: true'), ...rules.map((each) => SPIRV + each));
  checkRule(kind !== 'window' || state.window !== undefined, path, needs('blockMatchWindow'), `${SPIRV}pNext-09226`);
  if (isVersion2(call) && isNative(support, 'textureBlockMatch2') && state.border.includes(false)) {
    throw new UnsupportedError(
      `The driver's own ${name} does not clamp to the edge, as the sampler at ${path} asks.`,
      "Use addressMode: 'clamp-to-border', or open the device with imageProcessing: 'emulated'.",
    );
  }
}

/** Checks the views and samplers that are bound for one instruction. */
export function checkBound(
  call: Call,
  support: Support,
  bound: BoundDescriptors,
  nameOf: (slot: string) => string,
): void {
  const pathOf = ({ slot, isArray, first }: Reach, at: number): string =>
    isArray ? `${nameOf(slot)}[${first + at}]` : nameOf(slot);
  const samplers = call.operands.map(({ sampler: reach }) =>
    reached(bound, reach).map(({ sampler }, at) => {
      checkSampler(call, support, sampler!, pathOf(reach, at));
      return sampler!;
    }),
  );
  const reduces = samplers[0].every(({ reduction }) => reduction !== 'weighted-average');
  const unnormalized = samplers[0].some((sampler) => samplerStates.get(sampler)?.unnormalized);
  for (const { role, image } of call.operands) {
    for (const [at, { view }] of reached(bound, image).entries()) {
      checkNoSwizzle(view!.range, `an image of ${call.operation.name}`, pathOf(image, at));
      if (role === 'weights') checkWeights(call, support, view!, reduces, pathOf(image, at));
      else if (role === 'block') checkBlock(call, support, view!, pathOf(image, at));
      else checkSource(call, support, view!, unnormalized, pathOf(image, at));
    }
  }
  if (call.operands[0].role !== 'block') return;
  // Where the shader chooses from arrays, only a choice that can never match is known to be wrong.
  checkRule(
    samplers[0].some((sampler) =>
      samplers[1].some((other) => isDeepStrictEqual(samplerStates.get(sampler), samplerStates.get(other))),
    ),
    pathOf(call.operands[1].sampler, 0),
    () => `${call.operation.name} needs samplers with equal settings for its target and its reference`,
    SPIRV + (isVersion2(call) ? 'OpImageBlockMatchWindow-09222' : 'OpImageBlockMatchSSDQCOM-06985'),
  );
}
