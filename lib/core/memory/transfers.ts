// Moves bytes between JavaScript and the GPU. Large transfers go in strips, each sent as soon as it is ready, so that
// the GPU takes in one strip while the next is being copied.
import { Op, type Stream, type Vulkan } from '../../binding/index.js';
import { type ImageRegion, recordImageCopy, stripsOf } from '../format/region.js';
import type { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { HostMemory } from './host-memory.js';
import { CHUNK_BYTES, Staging } from './staging.js';

// The largest texel block, which an offset must be a multiple of for any copy with an image.
const IMAGE_ALIGNMENT = 16;
// Small writes travel among the commands, and neighbours join; Vulkan allows 64 KiB in one.
const INLINE_BYTES = 4096;
const JOINED_WORDS = (65536 - INLINE_BYTES) / 4;

export function recordBufferCopy(
  stream: Stream,
  source: number,
  sourceOffset: number,
  target: number,
  targetOffset: number,
  size: number,
): void {
  const at = stream.opOnBuffer(Op.CopyBuffer, source, sourceOffset, 5);
  stream.words[at] = target;
  stream.setSize(at + 1, targetOffset);
  stream.setSize(at + 3, size);
}

export function recordFill(stream: Stream, buffer: number, offset: number, size: number, word: number): void {
  const at = stream.opOnBuffer(Op.FillBuffer, buffer, offset, 3);
  stream.setSize(at, size);
  stream.words[at + 2] = word;
}

function slice(bytes: Uint8Array, start: number, size: number): Uint8Array {
  return size === bytes.length ? bytes : bytes.subarray(start, start + size);
}

export class Transfers {
  readonly #uploads: Staging;
  readonly #downloads: Staging;
  /** `count` is the index of its word count in the stream. */
  readonly #lastInline = { serial: 0, streamEnd: 0, count: 0, handle: 0, end: 0 };

  constructor(
    private readonly vulkan: Vulkan,
    private readonly queue: Queue,
    readonly host: HostMemory,
  ) {
    this.#uploads = new Staging(vulkan, queue);
    this.#downloads = new Staging(vulkan, queue);
  }

  writeBuffer(buffer: Claim, offset: number, bytes: Uint8Array): void {
    const { queue } = this;
    queue.tracker.use(buffer, true, offset, offset + bytes.length);
    if (bytes.length <= INLINE_BYTES && (offset | bytes.length) % 4 === 0) {
      this.#writeInline(buffer, offset, bytes);
      return;
    }
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const size = Math.min(CHUNK_BYTES, bytes.length - start);
      const staged = this.#stageUpload(slice(bytes, start, size), 4);
      recordBufferCopy(queue.stream, staged, this.#uploads.offset, buffer.handle, offset + start, size);
      queue.commit(size);
    }
  }

  #writeInline({ handle }: Claim, offset: number, bytes: Uint8Array): void {
    const { queue } = this;
    const { stream } = queue;
    const last = this.#lastInline;
    const follows = last.serial === queue.openSerial && last.streamEnd === stream.length;
    const joins = follows && last.handle === handle && last.end === offset && stream.words[last.count] < JOINED_WORDS;
    if (!joins) {
      last.count = stream.opOnBuffer(Op.UpdateBuffer, handle, offset, 1);
      stream.words[last.count] = 0;
    }
    const at = stream.extend(bytes.length / 4);
    stream.bytes.set(bytes, at * 4);
    stream.words[last.count] += bytes.length / 4;
    last.serial = queue.openSerial;
    last.streamEnd = stream.length;
    last.handle = handle;
    last.end = offset + bytes.length;
    queue.commit();
  }

  /** With no bytes, it writes zeros. */
  writeImage(image: Claim, region: ImageRegion, bytes: Uint8Array | undefined): void {
    const { queue } = this;
    queue.tracker.use(image, true, region.y, region.y + region.height);
    let start = 0;
    for (const strip of stripsOf(region, CHUNK_BYTES)) {
      const part = bytes ? slice(bytes, start, strip.byteLength) : new Uint8Array(strip.byteLength);
      const staged = this.#stageUpload(part, IMAGE_ALIGNMENT);
      recordImageCopy(queue.stream, Op.CopyBufferToImage, staged, this.#uploads.offset, image.handle, strip);
      queue.commit(strip.byteLength);
      start += strip.byteLength;
    }
  }

  readBuffer(buffer: Claim, offset: number, into: Uint8Array): Promise<void> {
    const { queue } = this;
    const direct = this.#beginRead(buffer, offset, offset + into.length, into, 1);
    if (direct !== undefined) {
      recordBufferCopy(queue.stream, buffer.handle, offset, direct.handle, direct.offset, into.length);
    }
    for (let start = 0; direct === undefined && start < into.length; start += CHUNK_BYTES) {
      if (start > 0) queue.commit(CHUNK_BYTES);
      const size = Math.min(CHUNK_BYTES, into.length - start);
      const staged = this.#stageDownload(slice(into, start, size));
      recordBufferCopy(queue.stream, buffer.handle, offset + start, staged, this.#downloads.offset, size);
    }
    return this.#finishRead(into);
  }

  /** Given `decode`, the texels are staged, and it turns them into the caller's form. */
  readImage(image: Claim, region: ImageRegion, into: Uint8Array, decode?: (texels: Uint8Array) => void): Promise<void> {
    const texels = decode ? new Uint8Array(region.byteLength) : into;
    const { queue } = this;
    const direct = this.#beginRead(
      image,
      region.y,
      region.y + region.height,
      texels,
      Math.max(region.block.blockBytes, 4),
    );
    if (direct !== undefined)
      recordImageCopy(queue.stream, Op.CopyImageToBuffer, direct.handle, direct.offset, image.handle, region);
    let start = 0;
    for (const strip of direct === undefined ? stripsOf(region, CHUNK_BYTES) : []) {
      if (start > 0) queue.commit(strip.byteLength);
      const staged = this.#stageDownload(slice(texels, start, strip.byteLength));
      recordImageCopy(queue.stream, Op.CopyImageToBuffer, staged, this.#downloads.offset, image.handle, strip);
      start += strip.byteLength;
    }
    if (decode) this.#copyAfterBatch(into, () => decode(texels));
    return this.#finishRead(into);
  }

  /** Reads what `record` has the GPU write at an offset into a buffer. The caller commits. */
  download(into: Uint8Array, record: (buffer: number, offset: number) => void): void {
    record(this.#stageDownload(into), this.#downloads.offset);
  }

  #stageUpload(bytes: Uint8Array, alignment: number): number {
    const { handle } = this.#uploads.allocate(bytes.length, alignment, this.queue.openSerial);
    this.vulkan.copyIn(handle, this.#uploads.offset, bytes);
    return handle;
  }

  #stageDownload(into: Uint8Array): number {
    const { queue, vulkan } = this;
    const { handle } = this.#downloads.allocate(into.length, IMAGE_ALIGNMENT, queue.openSerial);
    const { offset } = this.#downloads;
    this.#copyAfterBatch(into, () => vulkan.copyOut(handle, offset, into));
    return handle;
  }

  #copyAfterBatch(into: Uint8Array, copy: () => void): void {
    const slot = this.host.slotOf(into.buffer);
    if (slot) slot.copySerial = this.queue.openSerial;
    // The caller may have shrunk or detached its memory meanwhile, which empties the view.
    this.queue.afterBatch(() => into.length > 0 && copy());
  }

  /** Declares a read of a span of `source`, and gives the place of `into` if the GPU can write there. */
  #beginRead(
    source: Claim,
    start: number,
    end: number,
    into: Uint8Array,
    alignment: number,
  ): { handle: number; offset: number } | undefined {
    const { queue } = this;
    queue.tracker.use(source, false, start, end);
    const slot = into.byteOffset % alignment === 0 ? this.host.slotOf(into.buffer) : undefined;
    if (!slot || slot.copySerial > queue.completedSerial) return undefined;
    const offset = slot.offset + into.byteOffset;
    queue.tracker.use(slot.slab, true, offset, offset + into.length);
    // That may have added a barrier, and the read comes after it.
    queue.tracker.mark(source, false, start, end);
    // Holding the array keeps its pages from being lent again while the GPU writes them.
    queue.afterBatch(() => into);
    return { handle: slot.slab.handle, offset };
  }

  #finishRead(into: Uint8Array): Promise<void> {
    const done = this.queue.batchDone();
    this.queue.commit(Math.min(into.length, CHUNK_BYTES));
    return done;
  }
}
