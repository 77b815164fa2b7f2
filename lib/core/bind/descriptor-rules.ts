// Whether what was bound suits what the shader declares, and the way that it samples.
import { checkAligned, checkRule, expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import * as vk from '../../binding/vk.js';
import type { ImageType, Sampling } from '../../shader/index.js';
import { type Adapter, formatHas, type Limits } from '../adapter/adapter.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { formatNamed, FORMATS } from '../format/formats.js';
import { BINDING_KINDS } from '../pipeline/binding-kinds.js';
import type { Descriptor } from '../pipeline/binding-rules.js';
import type { Input } from '../pipeline/set-layouts.js';
import { BufferView } from '../resource/buffer-view.js';
import { Buffer } from '../resource/buffer.js';
import { checkImageUsage, Image, ImageView } from '../resource/image.js';
import { OpaqueResource } from '../resource/opaque-resource.js';
import type { Sampler } from '../resource/sampler.js';
import { checkNoSwizzle, checkViewRange, DIMENSIONS_OF, layersOf, type ViewDimension } from '../resource/view-range.js';
import type { Bound } from './bound.js';

function wrongKind({ resource, sampler, values }: Bound, { kind }: Input, path: string): ValidationError {
  const { wanted } = BINDING_KINDS[kind];
  const received = resource ?? sampler ?? values;
  return received
    ? expected(path, wanted, received)
    : new ValidationError(path, `expected ${wanted}, received a block's data`);
}

function drawRule(holds: boolean, path: string, problem: () => string, vuid: string): void {
  checkRule(holds, path, problem, `VUID-vkCmdDraw-${vuid}`);
}

/** The view of an element that holds an image. An image is seen whole, in the dimension that the shader asks for. */
export function viewOf({ resource: image }: Bound, { kind, image: type }: Input): ImageView | undefined {
  if (!type || !(image instanceof Image)) return type && (image as ImageView);
  const { dimension } = type;
  const fits =
    (DIMENSIONS_OF[image.dimension] as readonly ViewDimension[]).includes(dimension) &&
    (layersOf(dimension) ?? image.layers) === image.layers;
  const mipLevel = kind === 'storage-image' ? 0 : undefined;
  return image.ownView(checkViewRange(image, { dimension: fits ? dimension : undefined, mipLevel }));
}

function checkView(adapter: Adapter, view: ImageView, slot: Input, type: ImageType, path: string): void {
  const { image, format, dimension } = view;
  const info = view.range.aspectMask === vk.IMAGE_ASPECT_STENCIL_BIT ? FORMATS.stencil8 : FORMATS[format];
  const but = (declared: string, actual: string) => (): string =>
    `the shader declares ${declared}, but ${image.description} is ${actual}`;
  const fits = slot.anyDimension || slot.kind === 'input-attachment' || dimension === type.dimension;
  drawRule(fits, path, but(`a ${type.dimension} image`, dimension), 'viewType-07752');
  drawRule(info.kind === type.sampledKind, path, but(`${type.sampledKind} texels`, format), 'format-07753');
  if (type.multisampled !== image.samples > 1) {
    const problem = but(`a ${type.multisampled ? 'multi' : 'single-'}sampled image`, 'not')();
    throw new ValidationError(path, problem, [`VUID-RuntimeSpirv-samples-0872${type.multisampled ? 6 : 5}`]);
  }
  if (slot.kind !== 'storage-image') return;
  checkNoSwizzle(view.range, 'a storage image', path, 'VUID-VkWriteDescriptorSet-descriptorType-00336');
  checkStorageFormat(slot, type.format, view, adapter.formatFeatures(format), path);
}

/** `declared` is the shader's `VkFormat`, and `features` are those of the view's format. */
function checkStorageFormat(
  slot: Input,
  declared: number,
  view: ImageView | BufferView,
  features: bigint,
  path: string,
): void {
  const { format } = view;
  const isImage = view instanceof ImageView;
  if (declared !== 0 && declared !== FORMATS[format].vkFormat) {
    const { description } = isImage ? view.image : view;
    throw new ValidationError(path, `the shader declares ${formatNamed(declared)}, but ${description} is ${format}`);
  }
  const has = (bit: bigint): boolean => (features & bit) !== 0n;
  const atomics = has(
    isImage ? vk.FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT : vk.FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT,
  );
  drawRule(
    !slot.atomic || atomics,
    path,
    () => `${format} does not allow atomic operations`,
    isImage ? 'None-02691' : 'None-07888',
  );
  const lacksWrite = slot.written && !has(vk.FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT);
  const lacksRead = slot.readsTexels && !has(vk.FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
  const vuid = `OpTypeImage-0${(isImage ? 7027 : 7029) + (lacksWrite ? 0 : 1)}`;
  drawRule(
    declared !== 0 || !(lacksWrite || lacksRead),
    path,
    () => `the shader must declare the format, ${format}`,
    vuid,
  );
}

function checkTexels(bound: Bound, slot: Input, path: string): void {
  const { resource: view } = bound;
  if (!(view instanceof BufferView) || !slot.texels) throw wrongKind(bound, slot, path);
  const { sampledKind, format: declared } = slot.texels;
  const { format, features } = view;
  const stores = slot.kind === 'storage-texel-buffer';
  view.buffer.checkUsage(stores ? 'storage' : 'uniform', path);
  const problem = (): string => `the shader declares ${sampledKind} texels, but ${view.description} is ${format}`;
  drawRule(FORMATS[format].kind === sampledKind, path, problem, 'format-07753');
  if (!stores) return;
  const allowed = (features & vk.FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT) !== 0n;
  checkRule(allowed, path, `an imageBuffer cannot be of ${format} on this adapter`);
  checkStorageFormat(slot, declared, view, features, path);
}

export function checkBufferRange(limits: Limits, { offset, size }: Bound, slot: Input, path: string): void {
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

function checkBlock(device: VulkanDevice, bound: Bound, slot: Input, path: string): void {
  const { resource, memory, isDirect } = bound;
  if (!memory) throw wrongKind(bound, slot, path);
  if (resource instanceof Buffer) resource.checkUsage(slot.kind === 'uniform-buffer' ? 'uniform' : 'storage', path);
  else if (slot.written && !isDirect) {
    const problem =
      'the shader writes to it, so bind a buffer or, in a dispatch, memory for which gpu.isDirect() holds';
    throw new ValidationError(path, problem);
  }
  checkBufferRange(device.limits, bound, slot, path);
  if (bound.size === 0) device.requireFeature('nullDescriptor', `${path}, a block of no bytes,`);
}

export function checkElement(device: VulkanDevice, bound: Bound, slot: Input, path: string): Descriptor {
  const { resource } = bound;
  const isOpaque = resource instanceof OpaqueResource;
  if (isOpaque !== (slot.kind === 'acceleration-structure')) throw wrongKind(bound, slot, path);
  if (isOpaque) resource.checkBindable(path);
  if (slot.texels || resource instanceof BufferView) checkTexels(bound, slot, path);
  if (slot.block) checkBlock(device, bound, slot, path);
  const { hasSampler } = BINDING_KINDS[slot.kind];
  const sampler = hasSampler ? bound.sampler : undefined;
  const hasImage = resource instanceof Image || resource instanceof ImageView;
  if ((hasSampler && !sampler) || (slot.image && !hasImage)) throw wrongKind(bound, slot, path);
  if (!slot.image || !hasImage) return { view: undefined, sampler };
  const image = resource instanceof Image ? resource : resource.image;
  if (slot.kind === 'storage-image') checkImageUsage(device, image, resource.format, 'storage', path);
  else if (slot.kind === 'input-attachment') checkImageUsage(device, image, resource.format, 'attachment', path);
  else if (!(image.usageFlags & vk.IMAGE_USAGE_SAMPLED_BIT) || !device.adapter.formats[resource.format]?.sampled)
    checkImageUsage(device, image, resource.format, 'sampled', path);
  const view = viewOf(bound, slot) as ImageView;
  checkView(device.adapter, view, slot, slot.image, path);
  return { view, sampler };
}

export function checkSampling(adapter: Adapter, view: ImageView, sampler: Sampler, use: Sampling, path: string): void {
  const { info } = sampler;
  const { format, dimension, range } = view;
  const has = (bit: bigint): boolean => formatHas(adapter, format, bit);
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
  if (bordered && info.borderColor === vk.BORDER_COLOR_FLOAT_OPAQUE_BLACK)
    checkNoSwizzle(range, "an image with an 'opaque-black' border", path);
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
