// Timestamps around part of a submit. One query pool serves every submit, as the queue runs them in order.
import { UnsupportedError, ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import { Work } from './barriers.js';
import type { Core } from './core.js';
import type { Recording } from './recording.js';

/** Milliseconds, by label. */
export type Timings = Readonly<Record<string, number>>;

const MAX_TIMERS = 4096;

function queryPoolOf(core: Core): number {
  const pCreateInfo = { queryType: vk.QUERY_TYPE_TIMESTAMP, queryCount: MAX_TIMERS * 2 };
  return core.memo('timestamps', () => core.vulkan.call('vkCreateQueryPool', { pCreateInfo }).pQueryPool);
}

export function recordTimed(recording: Recording, label: string, record: () => void): void {
  const { core, stream, timers } = recording;
  if (core.device.timestampBits === 0) {
    throw new UnsupportedError(`${core.adapter.name} has no timestamps.`, 'Time the submit from JavaScript instead.');
  }
  if (timers.length === MAX_TIMERS) throw new ValidationError('label', `one submit holds at most ${MAX_TIMERS} timers`);
  const queryPool = queryPoolOf(core);
  const firstQuery = (timers.push(label) - 1) * 2;
  const stamp = (query: number): void => {
    recording.beginScope(Work.Any);
    recording.fence();
    stream.call('vkCmdWriteTimestamp', { pipelineStage: vk.PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queryPool, query });
  };
  stream.call('vkCmdResetQueryPool', { queryPool, firstQuery, queryCount: 2 });
  stamp(firstQuery);
  record();
  stamp(firstQuery + 1);
}

export async function readTimings(core: Core, timers: readonly string[]): Promise<Timings> {
  const { queue } = core;
  const stamps = new BigUint64Array(timers.length * 2);
  core.transfers.download(new Uint8Array(stamps.buffer), (dstBuffer, dstOffset) => {
    const flags = vk.QUERY_RESULT_64_BIT | vk.QUERY_RESULT_WAIT_BIT;
    const results = { queryPool: queryPoolOf(core), queryCount: stamps.length, stride: 8, flags };
    queue.stream.call('vkCmdCopyQueryPoolResults', { ...results, dstBuffer, dstOffset });
  });
  const done = queue.batchDone();
  queue.commit();
  await done;
  const timings = new Map<string, number>();
  timers.forEach((label, i) => {
    const ticks = Number(BigInt.asUintN(core.device.timestampBits, stamps[i * 2 + 1] - stamps[i * 2]));
    timings.set(label, (timings.get(label) ?? 0) + (ticks * core.limits.timestampPeriod) / 1e6);
  });
  return Object.fromEntries(timings);
}
