// Whether what was bound suits what the shader declares, and the way that it samples.
import { checkRule, expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import type { BindingKind, ImageType, Sampling } from '../shader/index.js';
import { formatHas } from './adapter.js';
import { Buffer, checkAligned } from './buffer.js';
import type { Core } from './core.js';
import type { Bound, Descriptor } from './descriptor.js';
import { formatNamed, FORMATS } from './formats.js';
import {
  checkImageUsage,
  checkViewRange,
  DIMENSIONS_OF,
  ImageView,
  layersOf,
  type ViewDimension,
} from './image-view.js';
import { Image } from './image.js';
import type { Slot } from './pipeline-layout.js';
import type { Sampler } from './sampler.js';

const WANTED: Record<BindingKind, string> = {
  'uniform-buffer': 'a buffer, or the members of the block',
  'storage-buffer': 'a buffer',
  sampler: 'a sampler',
  'sampled-image': 'an image or a view',
  'storage-image': 'an image or a view',
  'combined-image-sampler': '{ image, sampler }',
};

export function wrongKind({ resource, sampler, data }: Bound, { kind }: Slot, path: string): ValidationError {
  return expected(path, WANTED[kind], resource ?? sampler ?? data);
}

function drawRule(holds: boolean, path: string, problem: () => string, vuid: string): void {
  checkRule(holds, path, problem, `VUID-vkCmdDraw-${vuid}`);
}

/** An image is seen whole, in the dimension that the shader asks for where it can be. */
function viewFor(image: Image, { kind }: Slot, { dimension }: ImageType): ImageView {
  const fits =
    (DIMENSIONS_OF[image.dimension] as readonly ViewDimension[]).includes(dimension) &&
    (layersOf(dimension) ?? image.layers) === image.layers;
  const mipLevel = kind === 'storage-image' ? 0 : undefined;
  return image.ownView(checkViewRange(image, { dimension: fits ? dimension : undefined, mipLevel }));
}

function checkView(view: ImageView, slot: Slot, type: ImageType, path: string): void {
  const { image, format, dimension } = view;
  const info = view.range.aspectMask === vk.IMAGE_ASPECT_STENCIL_BIT ? FORMATS.stencil8 : FORMATS[format];
  const but = (declared: string, actual: string) => (): string =>
    `the shader declares ${declared}, but ${image.description} is ${actual}`;
  const fits = slot.anyDimension || dimension === type.dimension;
  drawRule(fits, path, but(`a ${type.dimension} image`, dimension), 'viewType-07752');
  drawRule(info.kind === type.sampledKind, path, but(`${type.sampledKind} texels`, format), 'format-07753');
  if (type.multisampled !== image.samples > 1) {
    const problem = but(`a ${type.multisampled ? 'multi' : 'single-'}sampled image`, 'not')();
    throw new ValidationError(path, problem, [`VUID-RuntimeSpirv-samples-0872${type.multisampled ? 6 : 5}`]);
  }
  if (slot.kind !== 'storage-image') return;
  if (type.format !== 0 && type.format !== info.vkFormat) {
    throw new ValidationError(path, but(formatNamed(type.format), format)());
  }
  const has = (bit: bigint): boolean => formatHas(image.core.adapter, format, bit);
  const atomics = has(vk.FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT);
  drawRule(!slot.atomic || atomics, path, () => `${format} does not allow atomic operations`, 'None-02691');
  const formatless = slot.written
    ? has(vk.FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)
    : has(vk.FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
  const vuid = slot.written ? 'OpTypeImage-07027' : 'OpTypeImage-07028';
  drawRule(type.format !== 0 || formatless, path, () => `the shader must declare the format, ${format}`, vuid);
}

/** The part that changes with each offset. */
export function checkBufferRange(core: Core, { offset, size }: Bound, slot: Slot, path: string): void {
  const { limits } = core;
  const uniform = slot.kind === 'uniform-buffer';
  const alignment = uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  if (offset % alignment !== 0) {
    checkAligned(
      offset,
      alignment,
      `${path}.offset`,
      `VUID-VkWriteDescriptorSet-descriptorType-0032${uniform ? 7 : 8}`,
    );
  }
  const needed = slot.block?.size ?? 0;
  if (size < needed) {
    throw new ValidationError(path, `the shader's block takes ${needed} bytes, but only ${size} are bound`);
  }
  if (uniform && offset >= 2 ** 32) throw expected(`${path}.offset`, 'less than 4 GiB', offset);
  if (!uniform && size > limits.maxStorageBufferRange) {
    const problem = `${size} bytes is more than one binding can reach, ${limits.maxStorageBufferRange}; bind a range`;
    throw new ValidationError(path, problem, ['VUID-VkWriteDescriptorSet-descriptorType-00333']);
  }
}

export function toDescriptor(core: Core, bound: Bound, slot: Slot, path: string): Descriptor {
  const { resource, sampler } = bound;
  resource?.checkUsable(core, path);
  sampler?.checkUsable(core, path);
  if (slot.block) {
    if (!(resource instanceof Buffer || bound.chunk)) throw wrongKind(bound, slot, path);
    const buffer = resource as Buffer | undefined;
    buffer?.checkUsage(slot.kind === 'uniform-buffer' ? 'uniform' : 'storage', path);
    checkBufferRange(core, bound, slot, path);
    return { view: undefined, sampler: undefined, buffer, bound };
  }
  const needsSampler = slot.kind.includes('sampler');
  const hasImage = resource instanceof Image || resource instanceof ImageView;
  if ((needsSampler && !sampler) || (slot.image && !hasImage)) throw wrongKind(bound, slot, path);
  if (!slot.image || !hasImage) return { view: undefined, sampler, buffer: undefined, bound };
  const image = resource instanceof Image ? resource : resource.image;
  if (slot.kind === 'storage-image') checkImageUsage(image, resource.format, 'storage', path);
  else if (!(image.usageFlags & vk.IMAGE_USAGE_SAMPLED_BIT) || !core.adapter.formats[resource.format]?.sampled)
    checkImageUsage(image, resource.format, 'sampled', path);
  const view = resource instanceof Image ? viewFor(resource, slot, slot.image) : resource;
  checkView(view, slot, slot.image, path);
  return { view, sampler: needsSampler ? sampler : undefined, buffer: undefined, bound };
}

export function checkSampling(view: ImageView, sampler: Sampler, use: Sampling, path: string): void {
  const { info } = sampler;
  const { format, dimension, range, core } = view;
  const has = (bit: bigint): boolean => formatHas(core.adapter, format, bit);
  if (use.compares !== info.compareEnable) {
    const problem = use.compares
      ? 'compares depths, but this sampler has no'
      : 'does not compare, but this sampler has a';
    throw new ValidationError(path, `the shader ${problem} \`compare\` function`);
  }
  const isStencil = range.aspectMask === vk.IMAGE_ASPECT_STENCIL_BIT;
  const bordered = [info.addressModeU, info.addressModeV, info.addressModeW].includes(
    vk.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
  );
  if (
    bordered &&
    info.borderColor !== vk.BORDER_COLOR_FLOAT_TRANSPARENT_BLACK &&
    (isStencil || FORMATS[format].kind !== 'float')
  ) {
    throw new ValidationError(path, `${format} holds integers, so its borderColor can only be 'transparent-black'`);
  }
  const comparable = has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT);
  drawRule(!use.compares || comparable, path, () => `${format} cannot be compared as depth`, 'None-06479');
  const reduces = sampler.reduction !== 'weighted-average';
  const filterable = reduces
    ? has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT)
    : use.compares || (!isStencil && has(vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT));
  const linear = [info.magFilter, info.minFilter, info.mipmapMode].includes(vk.FILTER_LINEAR);
  const cannotFilter = (): string => `${format} cannot be filtered; use a sampler whose filters are 'nearest'`;
  drawRule(!linear || filterable, path, cannotFilter, reduces ? 'magFilter-09598' : 'magFilter-04553');
  // Vulkan allows these, though they mean nothing; lavapipe 22 crashes on them.
  if (info.anisotropyEnable && (!filterable || dimension.startsWith('1d'))) {
    throw new ValidationError(path, `a ${dimension} image of ${format} cannot be sampled with maxAnisotropy above 1`);
  }
  if (!info.unnormalizedCoordinates) return;
  const unnormalized = (needs: string) => (): string => `a sampler with unnormalizedCoordinates needs ${needs}`;
  drawRule(dimension === '1d' || dimension === '2d', path, unnormalized('a 1d or 2d view'), 'None-08609');
  drawRule(range.mipLevels === 1, path, unnormalized('a view of one mip level'), 'unnormalizedCoordinates-09635');
  drawRule(!use.needsNormalized, path, unnormalized('plain textureLod() in the shader'), 'None-08610');
}
