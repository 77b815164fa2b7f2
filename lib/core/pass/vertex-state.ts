// The vertex and index buffers of a pass, and how far a draw may reach into them.
import { checkAligned, checkInteger, lookUp, MAX_UINT32 } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { Op } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { type Buffer, checkBuffer } from '../resource/buffer.js';
import type { Recording } from '../command/recording.js';
import type { Claim } from '../queue/lifetimes.js';
import { CLAIM } from '../resource/resource.js';
import type { VertexSlot } from '../pipeline/vertex-layout.js';

const INDEX_FORMATS = {
  uint8: { type: vk.INDEX_TYPE_UINT8, bytes: 1 },
  uint16: { type: vk.INDEX_TYPE_UINT16, bytes: 2 },
  uint32: { type: vk.INDEX_TYPE_UINT32, bytes: 4 },
};

/** The type of an index. `'uint8'` needs the feature `indexTypeUint8`. */
export type IndexFormat = keyof typeof INDEX_FORMATS;

/** It is filled again by each call that sets it. */
class BoundRange {
  buffer: Claim | undefined = undefined;
  offset = 0;
  size = 0;
  /** Whether the commands have yet to bind it. */
  isUnbound = false;

  /** `operand` is the slot, or the `VkIndexType`. */
  constructor(
    readonly op: Op,
    public operand: number,
  ) {}

  set(buffer: Buffer, offset: number, size: number): void {
    this.buffer = buffer[CLAIM];
    this.offset = offset;
    this.size = size;
    this.isUnbound = true;
  }
}

function unfilledSlot({ index }: VertexSlot): ValidationError {
  const problem = 'the pipeline reads this slot, but setVertexBuffer has not filled it';
  return new ValidationError(`vertexBuffers[${index}]`, problem, ['VUID-vkCmdDraw-None-04007']);
}

function checkOffset({ index, alignment }: VertexSlot, offset: number): void {
  checkAligned(offset, alignment, `vertexBuffers[${index}].offset`);
}

export class VertexState {
  /** Whether the buffers are known to suit the pipeline's slots. Only then does `instanceLimit` hold. */
  isChecked = false;
  /** How many instances, and how many indices, the bound buffers hold. */
  instanceLimit = 0;
  indexLimit = 0;
  /** Negative until a draw asks for it, which an indexed one never does. */
  #vertexLimit = -1;
  #slots: readonly VertexSlot[] = [];
  #hasInstanceSlots = false;
  readonly #indices = new BoundRange(Op.IndexBuffer, 0);
  readonly #bySlot: (BoundRange | undefined)[] = [];
  /** The index buffer's range, and those of the slots that have been filled. */
  readonly #ranges = [this.#indices];
  readonly #maxInstances: number;

  constructor(
    private readonly recording: Recording,
    hasViews: boolean,
  ) {
    const { maxMultiviewInstanceIndex } = recording.device.adapter.properties;
    this.#maxInstances = hasViews ? Math.min(maxMultiviewInstanceIndex + 1, MAX_UINT32) : MAX_UINT32;
  }

  /** Takes the slots of a new pipeline. */
  use(slots: readonly VertexSlot[]): void {
    this.#slots = slots;
    this.#hasInstanceSlots = slots.some(({ perInstance }) => perInstance);
    this.#vertexLimit = -1;
    this.isChecked = false;
  }

  checkHasIndices(): void {
    if (this.#indices.buffer !== undefined) return;
    throw new ValidationError('indexBuffer', 'call setIndexBuffer first', ['VUID-vkCmdDrawIndexed-None-07312']);
  }

  setVertexBuffer(slot: number, buffer: Buffer, offset: number, size: number | undefined): void {
    const { device, lifetimes } = this.recording;
    checkInteger(slot, 'slot', 0, device.limits.maxVertexInputBindings - 1);
    const available = checkBuffer(buffer, lifetimes, 'vertex', 'buffer').checkRange(offset, size, 'offset', 'size');
    let range = this.#bySlot[slot];
    if (range === undefined) this.#ranges.push((range = this.#bySlot[slot] = new BoundRange(Op.VertexBuffer, slot)));
    range.set(buffer, offset, available);
    this.#vertexLimit = -1;
    // No attribute needs more alignment than a word's.
    if (offset % 4 !== 0 || this.#hasInstanceSlots) this.isChecked = false;
  }

  setIndexBuffer(buffer: Buffer, format: IndexFormat, offset: number, size: number | undefined): void {
    checkBuffer(buffer, this.recording.lifetimes, 'index', 'buffer');
    const { type, bytes } =
      format === 'uint16'
        ? INDEX_FORMATS.uint16
        : format === 'uint32'
          ? INDEX_FORMATS.uint32
          : this.#rareFormat(format);
    const available = buffer.checkRange(offset, size, 'offset', 'size');
    if (offset !== 0) checkAligned(offset, bytes, 'offset', 'VUID-vkCmdBindIndexBuffer-offset-08783');
    this.indexLimit = Math.min(Math.floor(available / bytes), MAX_UINT32);
    this.#indices.operand = type;
    this.#indices.set(buffer, offset, available);
  }

  #rareFormat(format: IndexFormat): (typeof INDEX_FORMATS)[IndexFormat] {
    const info = lookUp(format, 'format', INDEX_FORMATS);
    this.recording.device.requireFeature('indexTypeUint8', `The index format '${format}'`);
    return info;
  }

  /** For when the commands have lost their state, or begin another scope. */
  bindAgain(): void {
    for (const range of this.#ranges) range.isUnbound = range.buffer !== undefined;
  }

  /** Declares and binds the buffers that have changed. */
  record(): void {
    const { stream, uses } = this.recording;
    const ranges = this.#ranges;
    for (let i = 0; i < ranges.length; i++) {
      const range = ranges[i];
      if (!range.isUnbound) continue;
      const buffer = range.buffer as Claim;
      const at = stream.opOnBuffer(range.op, buffer.handle, range.offset, 1);
      stream.words[at] = range.operand;
      uses.use(buffer, false);
      range.isUnbound = false;
    }
  }

  /** Checks the buffers against the pipeline's slots. */
  check(): void {
    for (const slot of this.#slots) {
      const bound = this.#bySlot[slot.index];
      if (bound === undefined) throw unfilledSlot(slot);
      if (bound.offset % slot.alignment !== 0) checkOffset(slot, bound.offset);
    }
    this.instanceLimit = this.#elementsHeld(true, this.#maxInstances);
    this.isChecked = true;
  }

  /** How many vertices the bound buffers hold, once they are checked. */
  vertexLimit(): number {
    if (this.#vertexLimit < 0) this.#vertexLimit = this.#elementsHeld(false, MAX_UINT32);
    return this.#vertexLimit;
  }

  /** The fewest elements that any slot of one step mode has, up to `most`. */
  #elementsHeld(ofInstances: boolean, most: number): number {
    let fewest = most;
    for (const { index, stride, extent, perInstance } of this.#slots) {
      if (perInstance !== ofInstances) continue;
      const { size } = this.#bySlot[index] as BoundRange;
      if (size < extent) return 0;
      if (stride > 0) fewest = Math.min(fewest, Math.floor((size - extent) / stride) + 1);
    }
    return fewest;
  }

  buffers(): Claim[] {
    return this.#ranges.flatMap(({ buffer }) => buffer ?? []);
  }
}
