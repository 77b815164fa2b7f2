// The texels of one image: its first contents, and the transfers that `write` and `read` make.
import type { Bytes } from '../../base/bytes.js';
import * as vk from '../../binding/vk.js';
import { isCompressed, type PixelArray } from '../format/formats.js';
import { decoderFor, elementCount, encodePixels, fixedBytesOf, type Pixels } from '../format/pixels.js';
import { type ImageRegion, resolveRegion } from '../format/region.js';
import type { Allocation } from '../memory/resource-pool.js';
import type { Claim } from '../queue/lifetimes.js';
import { byteSize, type ImageShape } from './image-shape.js';
import { checkNotRecorded, type StorageContext, writeOver } from './storage.js';
import { clearToZero } from './zero-clear.js';

/** It does not refer to the `Image`, which can therefore be collected while its claim waits to initialize it. */
export class ImageContents {
  constructor(
    private readonly context: StorageContext,
    private readonly claim: Claim,
    private readonly shape: ImageShape,
    readonly allocation: Allocation,
    uninitialized: boolean,
  ) {
    claim.initialize = () => {
      claim.initialize = undefined;
      this.#enterLayout();
      if (!uninitialized) this.#clear();
    };
  }

  write(data: Bytes, region: ImageRegion): void {
    const { context, claim, shape } = this;
    const bytes = encodePixels(data, region, shape.format);
    checkNotRecorded(context.uses, claim, 'write', 'image');
    this.#enterLayout();
    const coversAll = region.aspectMask === shape.info.aspects && region.byteLength === byteSize(shape);
    writeOver(claim, coversAll, () => context.transfers.writeImage(claim, region, bytes));
  }

  async read(region: ImageRegion, into: PixelArray | undefined): Promise<Pixels> {
    const { transfers, uses } = this.context;
    checkNotRecorded(uses, this.claim, 'read', 'image');
    const { width, height, block } = region;
    const data = into ?? new block.array(transfers.host.allocate(elementCount(region) * block.array.BYTES_PER_ELEMENT));
    await transfers.readImage(this.claim, region, fixedBytesOf(data), decoderFor(block, data));
    const format = region.aspectMask === vk.IMAGE_ASPECT_STENCIL_BIT ? 'stencil8' : this.shape.format;
    const slices = region.depth * region.layers;
    return slices > 1 ? { width, height, slices, format, data } : { width, height, format, data };
  }

  #clear(): void {
    const { context, claim, shape } = this;
    if (!isCompressed(shape.info)) return clearToZero(context.queue, claim, shape);
    // Vulkan has no clear for compressed formats.
    for (let mipLevel = 0; mipLevel < shape.mipLevels; mipLevel++) {
      context.transfers.writeImage(claim, resolveRegion(shape, { mipLevel }, ''), undefined);
    }
  }

  #enterLayout(): void {
    const { allocation } = this;
    if (!allocation.inLayout) this.context.queue.enterLayout(allocation.handle, this.shape.info.aspects);
    allocation.inLayout = true;
  }
}
