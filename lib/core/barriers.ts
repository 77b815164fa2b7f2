// Every image stays in the GENERAL layout, so a barrier names no resource: it orders all that came before it against
// all that follows. What is left to decide is where one is needed; the queue and each recording track that.
import { Op, type Stream, vk } from '../binding/index.js';

const ALL_COMMANDS = vk.PIPELINE_STAGE_ALL_COMMANDS_BIT;
const BARRIER_WORDS = 3;

export function fillBarrier(stream: Stream, slot: number, laterStages = ALL_COMMANDS): void {
  stream.words[slot] = Op.Barrier;
  stream.words[slot + 1] = ALL_COMMANDS;
  stream.words[slot + 2] = laterStages;
}

/** Leaves room for a barrier that may turn out to be needed. */
export function reserveBarrier(stream: Stream): number {
  const at = stream.op(Op.Nop, BARRIER_WORDS - 1);
  stream.words[at] = Op.Nop;
  stream.words[at + 1] = Op.Nop;
  return at - 1;
}

export function addBarrier(stream: Stream, laterStages?: number): void {
  fillBarrier(stream, reserveBarrier(stream), laterStages);
}
