import { checkAligned, checkLimit, checkOptions, expected, lookUp } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import type { ChainedStruct } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import { type Format, FORMATS, isColor, isCompressed } from '../format/formats.js';
import { Claim } from '../queue/lifetimes.js';
import { Buffer } from './buffer.js';
import { checkResource, CLAIM, type Labelled, labelOf, Resource, type ResourceContext } from './resource.js';

/** The options of `createBufferView`. */
export interface BufferViewOptions extends Labelled {
  format: Format;
  /** In bytes, and a multiple of the adapter's `minTexelBufferOffsetAlignment`. Default: 0. */
  offset?: number;
  /** In bytes. Default: the whole texels in the rest of the buffer. */
  size?: number;
}

const RULE = 'VUID-VkBufferViewCreateInfo-';

/** Every buffer may be stored to as texels, so a format that cannot be needs a view that gives that up. */
function usageChain(device: VulkanDevice, format: Format, features: bigint): ChainedStruct[] {
  if (!(features & vk.FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT))
    throw new UnsupportedError(`${device.adapter.name} has no texel buffers of ${format}.`, 'Use another format.');
  if (features & vk.FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT) return [];
  device.requireFeature('maintenance5', `A texel buffer of ${format}, which shaders can only read,`);
  return [{ sType: 'VkBufferUsageFlags2CreateInfo', usage: vk.BUFFER_USAGE_2_UNIFORM_TEXEL_BUFFER_BIT }];
}

/** Part of a buffer as a row of texels, to bind to a `textureBuffer`, `samplerBuffer` or `imageBuffer`. */
export class BufferView extends Resource {
  readonly #buffer: Buffer;
  readonly #format: Format;
  readonly #features: bigint;

  private constructor(context: ResourceContext, claim: Claim, buffer: Buffer, format: Format, features: bigint) {
    super(context, claim);
    this.#buffer = buffer;
    this.#format = format;
    this.#features = features;
  }

  /** @internal */
  static create(context: ResourceContext, buffer: Buffer, options: BufferViewOptions): BufferView {
    const { device, lifetimes } = context;
    const { limits, vulkan } = device;
    const { format, offset = 0, size } = checkOptions(options, '', ['label', 'format', 'offset', 'size']);
    const label = labelOf(options);
    lifetimes.checkOpen();
    checkResource(buffer, Buffer, lifetimes, 'buffer');
    const info = lookUp(format, 'format', FORMATS);
    if (!isColor(info) || isCompressed(info)) throw expected('format', 'a plain colour format', format);
    const available = buffer.checkRange(offset, size, 'offset', 'size');
    checkAligned(offset, limits.minTexelBufferOffsetAlignment, 'offset', `${RULE}offset-02749`);
    if (size !== undefined) checkAligned(size, info.blockBytes, 'size', `${RULE}range-00929`);
    const texels = Math.floor(available / info.blockBytes);
    if (texels === 0) throw expected('size', `room for a texel of ${info.blockBytes} bytes`, available);
    checkLimit('size', 'the number of texels', texels, limits.maxTexelBufferElements, `${RULE}range-00930`);
    const features = device.bufferFeatures(info.vkFormat);
    const pNext = usageChain(device, format, features);
    const pCreateInfo = {
      pNext,
      buffer: buffer.handle,
      format: info.vkFormat,
      offset,
      range: texels * info.blockBytes,
    };
    const handle = vulkan.call('vkCreateBufferView', { pCreateInfo }).pView;
    const claim = new Claim(lifetimes, 'buffer view', label, { handle, trash: [handle], parent: buffer[CLAIM] });
    return new BufferView(context, claim, buffer, format, features);
  }

  get [Symbol.toStringTag](): 'BufferView' {
    return 'BufferView';
  }

  /** The buffer that it shows. */
  get buffer(): Buffer {
    return this.#buffer;
  }

  /** The format of its texels. */
  get format(): Format {
    return this.#format;
  }

  /** @internal The format's `VkFormatFeatureFlags2`. */
  get features(): bigint {
    return this.#features;
  }
}
