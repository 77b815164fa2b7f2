// Commands that copy to, from and within buffers.
import { alignUp } from '../../base/bytes.js';
import { checkAligned, checkInteger, checkOptions } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { Op } from '../../binding/index.js';
import { Buffer } from '../resource/buffer.js';
import { isColor } from '../format/formats.js';
import { Image } from '../resource/image.js';
import { Work } from '../queue/barriers.js';
import type { Recording } from './recording.js';
import { recordImageCopy, type Region, REGION_OPTIONS, resolveRegion } from '../format/region.js';
import { checkResource, CLAIM } from '../resource/resource.js';
import { recordBufferCopy, recordFill } from '../memory/transfers.js';

/** The options of `cmd.copyBuffer`, in bytes. */
export interface CopyBufferOptions {
  /** In bytes. Default: 0. */
  sourceOffset?: number;
  /** In bytes. Default: 0. */
  targetOffset?: number;
  /** Default: the rest of the source. */
  size?: number;
}

/** The options of `cmd.fillBuffer`, in bytes; both are multiples of 4. */
export interface FillBufferOptions {
  /** In bytes. Default: 0. */
  offset?: number;
  /** Default: the rest of the buffer. */
  size?: number;
}

/** Part of an image, and where its tight rows start in a buffer. */
export interface BufferImageRegion extends Region {
  /** In bytes. Default: 0. */
  offset?: number;
}

export function copyBuffer(recording: Recording, source: Buffer, target: Buffer, options: CopyBufferOptions): void {
  checkResource(source, Buffer, recording.lifetimes, 'source');
  checkResource(target, Buffer, recording.lifetimes, 'target');
  const { sourceOffset = 0, targetOffset = 0 } = checkOptions(options, '', ['sourceOffset', 'targetOffset', 'size']);
  const size = source.checkRange(sourceOffset, options.size, 'sourceOffset', 'size');
  target.checkRange(targetOffset, size, 'targetOffset', 'size');
  if (source === target && Math.abs(sourceOffset - targetOffset) < size) {
    throw new ValidationError('targetOffset', 'the source and the target overlap', [
      'VUID-vkCmdCopyBuffer-pRegions-00117',
    ]);
  }
  recording.beginScope(Work.Transfer);
  recording.uses.useRange(source[CLAIM], false, sourceOffset, sourceOffset + size);
  recording.uses.useRange(target[CLAIM], true, targetOffset, targetOffset + size);
  recordBufferCopy(recording.stream, source.handle, sourceOffset, target.handle, targetOffset, size);
}

export function fillBuffer(recording: Recording, buffer: Buffer, word: number, options: FillBufferOptions): void {
  checkResource(buffer, Buffer, recording.lifetimes, 'buffer');
  checkInteger(word, 'word');
  const { offset = 0 } = checkOptions(options, '', ['offset', 'size']);
  const size = buffer.checkRange(offset, options.size, 'offset', 'size');
  checkAligned(offset, 4, 'offset', 'VUID-vkCmdFillBuffer-dstOffset-00025');
  // The allocation ends on a whole word, even where the buffer does not.
  if (offset + size < buffer.size) checkAligned(size, 4, 'size', 'VUID-vkCmdFillBuffer-size-00028');
  recording.beginScope(Work.Transfer);
  recording.uses.useRange(buffer[CLAIM], true, offset, offset + size);
  recordFill(recording.stream, buffer.handle, offset, alignUp(size, 4), word);
}

export function copyWithImage(
  recording: Recording,
  op: Op,
  buffer: Buffer,
  image: Image,
  options: BufferImageRegion,
): void {
  checkResource(buffer, Buffer, recording.lifetimes, 'buffer');
  checkResource(image, Image, recording.lifetimes, 'image').checkSingleSampled('image');
  const { offset = 0 } = checkOptions(options, '', [...REGION_OPTIONS, 'offset']);
  const region = resolveRegion(image.shape, options, '');
  buffer.checkRange(offset, region.byteLength, 'offset', 'buffer');
  checkAligned(offset, isColor(region.block) ? region.block.blockBytes : 4, 'offset');
  if (op === Op.CopyBufferToImage) recording.beginTransfer(buffer, image);
  else recording.beginTransfer(image, buffer);
  recordImageCopy(recording.stream, op, buffer.handle, offset, image.handle, region);
}
