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
  /** What binds it: the operation, and its last operand. */
  readonly op: Op;
  readonly operand: number;
  readonly buffer: Buffer;
  readonly offset: number;
  readonly size: number;
}

export class VertexState {
  /** How many of each the bound buffers hold. */
  vertexLimit = MAX_UINT32;
  instanceLimit = MAX_UINT32;
  indexLimit = 0;
  indices: BoundRange | undefined;
  readonly #bound: (BoundRange | undefined)[] = [];

  constructor(private readonly recording: Recording) {}

  setVertexBuffer(slot: number, buffer: Buffer, offset: number, size: number | undefined): void {
    const { core } = this.recording;
    checkInteger(slot, 'slot', 0, core.limits.maxVertexInputBindings - 1);
    checkBuffer(buffer, core, 'vertex', 'buffer');
    const available = buffer.checkRange(offset, size, 'offset', 'size');
    this.#record((this.#bound[slot] = { op: Op.VertexBuffer, operand: slot, buffer, offset, size: available }));
  }

  setIndexBuffer(buffer: Buffer, format: IndexFormat, offset: number, size: number | undefined): void {
    const { core } = this.recording;
    checkBuffer(buffer, core, 'index', 'buffer');
    const { type, bytes } = lookUp(format, 'format', INDEX_FORMATS);
    const available = buffer.checkRange(offset, size, 'offset', 'size');
    checkAligned(offset, bytes, 'offset', 'VUID-vkCmdBindIndexBuffer-offset-08783');
    this.indexLimit = Math.min(Math.floor(available / bytes), MAX_UINT32);
    this.#record((this.indices = { op: Op.IndexBuffer, operand: type, buffer, offset, size: available }));
  }

  #record({ op, operand, buffer, offset }: BoundRange): void {
    const { stream } = this.recording;
    const at = stream.opOnBuffer(op, buffer.handle, offset, 1);
    stream.words[at] = operand;
    this.recording.use(buffer, false);
  }

  recordAgain(): void {
    for (const bound of [...this.#bound, this.indices]) if (bound) this.#record(bound);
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
    return [...this.#bound, this.indices].flatMap((bound) => bound?.buffer ?? []);
  }
}
