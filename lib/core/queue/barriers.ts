// Every image stays in the GENERAL layout, so a barrier names no resource: it orders the kinds of work that came
// before it against the kinds that follow. `UseTracker` decides where one is needed.
import { Op, type Stream, type Words } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';

/** Kinds of work, as `VkPipelineStageFlags`. */
export const Work = {
  Any: vk.PIPELINE_STAGE_ALL_COMMANDS_BIT,
  Draw: vk.PIPELINE_STAGE_ALL_GRAPHICS_BIT,
  Compute: vk.PIPELINE_STAGE_COMPUTE_SHADER_BIT,
  Rays: vk.PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR,
  Indirect: vk.PIPELINE_STAGE_DRAW_INDIRECT_BIT,
  Transfer: vk.PIPELINE_STAGE_TRANSFER_BIT,
  Host: vk.PIPELINE_STAGE_HOST_BIT,
} as const;

// Drivers flush caches by these masks, so one kind of work on its own gets an exact one.
function writesOf(work: number): number {
  if (work === Work.Compute) return vk.ACCESS_SHADER_WRITE_BIT;
  return work === Work.Transfer ? vk.ACCESS_TRANSFER_WRITE_BIT : vk.ACCESS_MEMORY_WRITE_BIT;
}

function readsOf(work: number): number {
  if (work === Work.Compute) return vk.ACCESS_SHADER_READ_BIT | vk.ACCESS_UNIFORM_READ_BIT;
  return work === Work.Transfer ? vk.ACCESS_TRANSFER_READ_BIT : vk.ACCESS_MEMORY_READ_BIT;
}

/** Leaves room for a barrier that may turn out to be needed. It does nothing until it has earlier work. */
export function reserveBarrier(stream: Stream): number {
  const slot = stream.op(Op.Barrier, 4);
  stream.words[slot] = 0;
  return slot;
}

export function clearBarrier({ words }: Words, slot: number): void {
  words[slot] = 0;
}

export function setEarlierWork({ words }: Words, slot: number, work: number): void {
  words[slot] = work;
  words[slot + 1] = writesOf(work);
}

export function setLaterWork({ words }: Words, slot: number, work: number): void {
  words[slot + 2] = work;
  words[slot + 3] = readsOf(work) | writesOf(work);
}

export function addBarrier(stream: Stream, earlier: number, later: number): void {
  const slot = reserveBarrier(stream);
  setEarlierWork(stream, slot, earlier);
  setLaterWork(stream, slot, later);
}
