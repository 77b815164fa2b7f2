// The vertex and index buffers of a pass, and how far a draw may reach into them.
import { checkInteger, lookUp, MAX_UINT32 } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { type Buffer, checkAligned, checkBuffer } from './buffer.js';
import type { Recording } from './recording.js';
import type { VertexSlot } from './vertex-layout.js';

const INDEX_FORMATS = {
  uint16: { type: vk.INDEX_TYPE_UINT16, bytes: 2 },
  uint32: { type: vk.INDEX_TYPE_UINT32, bytes: 4 },
};

/** The type of an index. */
export type IndexFormat = keyof typeof INDEX_FORMATS;

interface BoundRange {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly size: number;
}

export class VertexState {
  /** How many of each the bound buffers hold. */
  vertexLimit = MAX_UINT32;
  instanceLimit = MAX_UINT32;
  indexLimit = 0;
  indexBuffer: Buffer | undefined;
  readonly #bound: (BoundRange | undefined)[] = [];

  constructor(private readonly recording: Recording) {}

  setVertexBuffer(slot: number, buffer: Buffer, offset: number, size: number | undefined): void {
    const { core, stream } = this.recording;
    checkInteger(slot, 'slot', 0, core.limits.maxVertexInputBindings - 1);
    checkBuffer(buffer, core, 'vertex', 'buffer');
    this.#bound[slot] = { buffer, offset, size: buffer.checkRange(offset, size, 'offset', 'size') };
    const at = stream.opOnBuffer(Op.VertexBuffer, buffer.handle, offset, 1);
    stream.words[at] = slot;
    this.recording.use(buffer, false);
  }

  setIndexBuffer(buffer: Buffer, format: IndexFormat, offset: number, size: number | undefined): void {
    const { core, stream } = this.recording;
    checkBuffer(buffer, core, 'index', 'buffer');
    const { type, bytes } = lookUp(format, 'format', INDEX_FORMATS);
    const available = buffer.checkRange(offset, size, 'offset', 'size');
    checkAligned(offset, bytes, 'offset', 'VUID-vkCmdBindIndexBuffer-offset-08783');
    this.indexLimit = Math.min(Math.floor(available / bytes), MAX_UINT32);
    this.indexBuffer = buffer;
    const at = stream.opOnBuffer(Op.IndexBuffer, buffer.handle, offset, 1);
    stream.words[at] = type;
    this.recording.use(buffer, false);
  }

  /** Checks the buffers against a pipeline's slots. */
  fit(slots: readonly VertexSlot[]): void {
    this.vertexLimit = this.instanceLimit = MAX_UINT32;
    for (const { index, stride, extent, alignment, perInstance } of slots) {
      const bound = this.#bound[index];
      if (!bound) {
        const problem = 'the pipeline reads this slot, but setVertexBuffer has not filled it';
        throw new ValidationError(`vertexBuffers[${index}]`, problem, ['VUID-vkCmdDraw-None-04007']);
      }
      if (bound.offset % alignment !== 0) checkAligned(bound.offset, alignment, `vertexBuffers[${index}].offset`);
      const count = bound.size < extent ? 0 : stride === 0 ? Infinity : Math.floor((bound.size - extent) / stride) + 1;
      if (perInstance) this.instanceLimit = Math.min(this.instanceLimit, count);
      else this.vertexLimit = Math.min(this.vertexLimit, count);
    }
  }

  buffers(): Buffer[] {
    return [...this.#bound.map((bound) => bound?.buffer), this.indexBuffer].filter((buffer) => buffer !== undefined);
  }
}
