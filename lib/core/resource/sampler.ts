import { checkBoolean, checkNumber, checkRule, lookUp } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { memoize } from '../../base/memoize.js';
import type { ChainedStruct, VkSamplerCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import {
  type AddsOptions,
  type Draft,
  type Extensible,
  type Labelled,
  labelOf,
  optionChecker,
  Resource,
  type ResourceContext,
  toJson,
  uncheckedChain,
} from './resource.js';

export const FILTERS = { nearest: vk.FILTER_NEAREST, linear: vk.FILTER_LINEAR };
const MIPMAP_MODES = { nearest: vk.SAMPLER_MIPMAP_MODE_NEAREST, linear: vk.SAMPLER_MIPMAP_MODE_LINEAR };
const ADDRESS_MODES = {
  'clamp-to-edge': vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
  'clamp-to-border': vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
  repeat: vk.SAMPLER_ADDRESS_MODE_REPEAT,
  'mirror-repeat': vk.SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
};
const BORDER_COLORS = {
  'transparent-black': vk.BORDER_COLOR_FLOAT_TRANSPARENT_BLACK,
  'opaque-black': vk.BORDER_COLOR_FLOAT_OPAQUE_BLACK,
  'opaque-white': vk.BORDER_COLOR_FLOAT_OPAQUE_WHITE,
};
const REDUCTIONS = {
  'weighted-average': vk.SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE,
  min: vk.SAMPLER_REDUCTION_MODE_MIN,
  max: vk.SAMPLER_REDUCTION_MODE_MAX,
};
export const COMPARE_FUNCTIONS = {
  never: vk.COMPARE_OP_NEVER,
  less: vk.COMPARE_OP_LESS,
  equal: vk.COMPARE_OP_EQUAL,
  'less-equal': vk.COMPARE_OP_LESS_OR_EQUAL,
  greater: vk.COMPARE_OP_GREATER,
  'not-equal': vk.COMPARE_OP_NOT_EQUAL,
  'greater-equal': vk.COMPARE_OP_GREATER_OR_EQUAL,
  always: vk.COMPARE_OP_ALWAYS,
};
const NO_LOD_CLAMP = 1000;

/** How texels are blended. */
export type FilterMode = keyof typeof FILTERS;
/** What lies outside an image. */
export type AddressMode = keyof typeof ADDRESS_MODES;
/** A test of a new value against a stored one. */
export type CompareFunction = keyof typeof COMPARE_FUNCTIONS;

/** The options of `createSampler`. */
export interface SamplerOptions extends Labelled, Extensible {
  /** The default of the three filters below. Default: `'nearest'`. */
  filter?: FilterMode;
  /** Where a texel covers more than a pixel. */
  magFilter?: FilterMode;
  /** Where it covers less. */
  minFilter?: FilterMode;
  /** Between mip levels. */
  mipmapFilter?: FilterMode;
  /** The default of the three modes below. Default: `'clamp-to-edge'`. */
  addressMode?: AddressMode;
  /** Beyond the edges, along u. */
  addressModeU?: AddressMode;
  /** Beyond the edges, along v. */
  addressModeV?: AddressMode;
  /** Beyond the edges, along w. */
  addressModeW?: AddressMode;
  /** Default: `'transparent-black'`. */
  borderColor?: keyof typeof BORDER_COLORS;
  /** The finest level of detail. Default: 0. */
  lodMinClamp?: number;
  /** The coarsest level of detail. Default: no limit. */
  lodMaxClamp?: number;
  /** Is added to the level of detail. Default: 0. */
  lodBias?: number;
  /** Makes a comparison sampler, for `sampler2DShadow` and its kin. */
  compare?: CompareFunction;
  /** Lowered to what the adapter has. Default: 1. */
  maxAnisotropy?: number;
  /** Coordinates are in texels. */
  unnormalizedCoordinates?: boolean;
  /** How the texels of one sample are combined. Default: `'weighted-average'`. */
  reduction?: keyof typeof REDUCTIONS;
}

// prettier-ignore
const OPTIONS = [
  'label', 'filter', 'magFilter', 'minFilter', 'mipmapFilter', 'addressMode', 'addressModeU', 'addressModeV',
  'addressModeW', 'borderColor', 'lodMinClamp', 'lodMaxClamp', 'lodBias', 'compare', 'maxAnisotropy',
  'unnormalizedCoordinates', 'reduction', 'uncheckedNext',
];

const checkSamplerOptions = optionChecker('sampler', OPTIONS);

export interface SamplerDraft extends Draft<Sampler> {
  readonly info: VkSamplerCreateInfo & { pNext: ChainedStruct[] };
}

export interface SamplerHooks extends AddsOptions<'sampler'> {
  sampler?(draft: SamplerDraft, options: SamplerOptions): void;
}

export interface SamplerContext extends ResourceContext {
  readonly queue: Queue;
  readonly extensions: readonly SamplerHooks[];
}

function createInfo(device: VulkanDevice, options: SamplerOptions): SamplerDraft['info'] {
  const choose = (table: Record<string, number>, own: keyof SamplerOptions, shared = own): number => {
    const key = options[own] === undefined ? shared : own;
    return lookUp(options[key] ?? Object.keys(table)[0], key, table);
  };
  const { compare, unnormalizedCoordinates = false, lodMinClamp = 0, lodBias = 0, maxAnisotropy = 1 } = options;
  const { maxSamplerLodBias, maxSamplerAnisotropy } = device.limits;
  const pNext = uncheckedChain(options);
  const reductionMode = choose(REDUCTIONS, 'reduction');
  if (reductionMode !== REDUCTIONS['weighted-average']) {
    pNext.push({ sType: 'VkSamplerReductionModeCreateInfo', reductionMode });
  }
  return {
    pNext,
    unnormalizedCoordinates: checkBoolean(unnormalizedCoordinates, 'unnormalizedCoordinates'),
    magFilter: choose(FILTERS, 'magFilter', 'filter'),
    minFilter: choose(FILTERS, 'minFilter', 'filter'),
    mipmapMode: choose(MIPMAP_MODES, 'mipmapFilter', unnormalizedCoordinates ? 'mipmapFilter' : 'filter'),
    addressModeU: choose(ADDRESS_MODES, 'addressModeU', 'addressMode'),
    addressModeV: choose(ADDRESS_MODES, 'addressModeV', 'addressMode'),
    addressModeW: choose(ADDRESS_MODES, 'addressModeW', 'addressMode'),
    borderColor: choose(BORDER_COLORS, 'borderColor'),
    minLod: checkNumber(lodMinClamp, 'lodMinClamp', 0, NO_LOD_CLAMP),
    maxLod: checkNumber(
      options.lodMaxClamp ?? (unnormalizedCoordinates ? 0 : NO_LOD_CLAMP),
      'lodMaxClamp',
      lodMinClamp,
    ),
    mipLodBias: checkNumber(lodBias, 'lodBias', -maxSamplerLodBias, maxSamplerLodBias),
    compareEnable: compare !== undefined,
    compareOp: choose(COMPARE_FUNCTIONS, 'compare'),
    anisotropyEnable: checkNumber(maxAnisotropy, 'maxAnisotropy', 1) > 1,
    maxAnisotropy: Math.min(maxAnisotropy, maxSamplerAnisotropy),
  };
}

function checkRules(info: VkSamplerCreateInfo, reduces: boolean): void {
  const vuid = (rule: string): string => `VUID-VkSamplerCreateInfo-${rule}`;
  const compatible = !reduces || !info.compareEnable;
  checkRule(compatible, 'reduction', 'a comparison sampler cannot reduce', vuid('compareEnable-01423'));
  if (!info.unnormalizedCoordinates) return;
  const unnormalized = (holds: boolean, path: string, needs: string, number: string): void => {
    checkRule(holds, path, `unnormalizedCoordinates needs ${needs}`, vuid(`unnormalizedCoordinates-${number}`));
  };
  const clamps = (mode: unknown): boolean =>
    mode === ADDRESS_MODES['clamp-to-edge'] || mode === ADDRESS_MODES['clamp-to-border'];
  unnormalized(info.minFilter === info.magFilter, 'minFilter', 'it to equal magFilter', '01072');
  unnormalized(info.mipmapMode === MIPMAP_MODES.nearest, 'mipmapFilter', "'nearest'", '01073');
  unnormalized(info.maxLod === 0, 'lodMaxClamp', 'both clamps to be 0', '01074');
  unnormalized(clamps(info.addressModeU) && clamps(info.addressModeV), 'addressMode', 'a mode that clamps', '01075');
  unnormalized(!info.anisotropyEnable, 'maxAnisotropy', 'it to be 1', '01076');
  unnormalized(!info.compareEnable, 'compare', 'no comparison', '01077');
}

const sharedHandlesOf = memoize<VulkanDevice, Map<string, { handle: number; users: number }>>(() => new Map());

/** Drivers allow as few as 4,000 samplers, so equal ones share a handle. */
function claimHandle(
  { device, lifetimes, queue }: SamplerContext,
  info: VkSamplerCreateInfo,
  label: string | undefined,
): Claim {
  const shared = sharedHandlesOf(device);
  const key = toJson(info);
  const limit = device.limits.maxSamplerAllocationCount;
  if (!shared.has(key) && shared.size >= limit) {
    const vuids = ['VUID-vkCreateSampler-maxSamplerAllocationCount-04110'];
    throw new ValidationError('options', `the adapter holds at most ${limit} different samplers; dispose some`, vuids);
  }
  const entry = shared.get(key) ?? {
    handle: device.vulkan.call('vkCreateSampler', { pCreateInfo: info }).pSampler,
    users: 0,
  };
  shared.set(key, entry);
  entry.users++;
  const claim = new Claim(lifetimes, 'sampler', label, { handle: entry.handle, trash: [] });
  claim.onRelease(() => {
    if (--entry.users > 0) return;
    shared.delete(key);
    queue.retire([entry.handle], 0);
  });
  return claim;
}

/** How shaders filter and address an image. */
export class Sampler extends Resource {
  /** @internal */
  static readonly noun = 'a sampler from createSampler';
  readonly #info: Readonly<VkSamplerCreateInfo>;
  readonly #reduction: keyof typeof REDUCTIONS;

  private constructor(
    context: SamplerContext,
    claim: Claim,
    info: VkSamplerCreateInfo,
    reduction: keyof typeof REDUCTIONS,
  ) {
    super(context, claim);
    this.#info = info;
    this.#reduction = reduction;
  }

  /** @internal */
  static create(context: SamplerContext, options: SamplerOptions): Sampler {
    const { device, lifetimes, extensions } = context;
    const { reduction = 'weighted-average' } = checkSamplerOptions(extensions, options);
    const label = labelOf(options);
    const draft: SamplerDraft = { info: createInfo(device, options), created: [] };
    for (const extension of extensions) extension.sampler?.(draft, options);
    const { info } = draft;
    checkRules(info, reduction !== 'weighted-average');
    if (info.pNext.some(({ sType }) => sType === 'VkSamplerReductionModeCreateInfo')) {
      device.requireFeature('samplerFilterMinmax', 'A sampler with a reduction');
    }
    info.anisotropyEnable &&= device.features.has('samplerAnisotropy');
    lifetimes.checkOpen();
    const sampler = new Sampler(context, claimHandle(context, info, label), info, reduction);
    for (const created of draft.created) created(sampler);
    return sampler;
  }

  get [Symbol.toStringTag](): 'Sampler' {
    return 'Sampler';
  }

  /** @internal */
  get info(): Readonly<VkSamplerCreateInfo> {
    return this.#info;
  }

  /** @internal */
  get reduction(): keyof typeof REDUCTIONS {
    return this.#reduction;
  }
}
