// Draws whose arguments, and perhaps their number, lie in buffers.
import { checkAligned, checkInteger, checkOptions, isRecord } from '../../base/check.js';
import { Op } from '../../binding/index.js';
import { Buffer, checkBuffer } from '../resource/buffer.js';
import { CLAIM } from '../resource/resource.js';
import type { PassState } from './pass-state.js';

/** A number of draws that the GPU reads from one 32-bit word of a buffer. */
export interface IndirectCount {
  buffer: Buffer;
  /** In bytes. Default: 0. */
  offset?: number;
  /** The most draws to make, whatever the word says. Default: all that the buffer of arguments holds. */
  max?: number;
}

/** How many indirect draws to make. A buffer stands for `{ buffer }`. */
export type DrawCount = number | Buffer | IndirectCount;

export const INDIRECT_DRAWS = {
  vertices: { stride: 16, op: Op.DrawIndirect, counted: 'vkCmdDrawIndirectCount' },
  indices: { stride: 20, op: Op.DrawIndexedIndirect, counted: 'vkCmdDrawIndexedIndirectCount' },
  meshes: { stride: 12, op: Op.DrawMeshTasksIndirect, counted: 'vkCmdDrawMeshTasksIndirectCountEXT' },
} as const;

type IndirectDraw = (typeof INDIRECT_DRAWS)[keyof typeof INDIRECT_DRAWS];

function checkCount({ recording }: PassState, count: Buffer | IndirectCount, room: number): Required<IndirectCount> {
  const { device, lifetimes } = recording;
  const given: IndirectCount =
    count instanceof Buffer ? { buffer: count } : checkOptions(count, 'count', ['buffer', 'offset', 'max']);
  const { buffer, offset = 0, max = Math.min(room, device.limits.maxDrawIndirectCount) } = given;
  device.requireFeature('drawIndirectCount', 'A count in a buffer');
  checkBuffer(buffer, lifetimes, 'indirect', 'count.buffer').checkRange(offset, 4, 'count.offset', 'count.offset');
  checkAligned(offset, 4, 'count.offset', 'VUID-vkCmdDrawIndirectCount-countBufferOffset-02716');
  return { buffer, offset, max };
}

/** For the quirk `keepsDrawCount`: a count so large that no later draw is held to it. */
function largestCount({ recording: { blocks, device } }: PassState): {
  countBuffer: number;
  countBufferOffset: number;
} {
  const { handle } = blocks.store(new Uint8Array(Uint32Array.of(device.limits.maxDrawIndirectCount).buffer));
  return { countBuffer: handle, countBufferOffset: blocks.offset };
}

export function drawIndirect(
  state: PassState,
  kind: IndirectDraw,
  buffer: Buffer,
  offset: number,
  count: DrawCount,
): void {
  const { device, lifetimes, stream } = state.recording;
  const { stride, op, counted } = kind;
  checkBuffer(buffer, lifetimes, 'indirect', 'buffer');
  const room = (): number => Math.max(Math.floor(buffer.checkRange(offset, undefined, 'offset', '') / stride), 1);
  const source = isRecord(count) ? checkCount(state, count as IndirectCount, room()) : undefined;
  const path = source ? 'count.max' : 'count';
  const most = checkInteger(source ? source.max : count, path, 0, device.limits.maxDrawIndirectCount);
  if (most === 0) return;
  buffer.checkRange(offset, most * stride, 'offset', path);
  checkAligned(offset, 4, 'offset', 'VUID-vkCmdDrawIndirect-offset-02710');
  const ofMeshes = kind === INDIRECT_DRAWS.meshes;
  const special = { buffers: source ? [buffer[CLAIM], source.buffer[CLAIM]] : [buffer[CLAIM]], ofMeshes };
  state.prepareSpecial(special);
  if (!source) {
    const at = stream.opOnBuffer(op, buffer.handle, offset, 1);
    stream.words[at] = most;
    return;
  }
  const draws = { buffer: buffer.handle, offset, stride };
  stream.call(counted, {
    ...draws,
    maxDrawCount: most,
    countBuffer: source.buffer.handle,
    countBufferOffset: source.offset,
  });
  if (!device.quirks.keepsDrawCount) return;
  state.prepareSpecial(special);
  stream.call(counted, { ...draws, maxDrawCount: 0, ...largestCount(state) });
}
