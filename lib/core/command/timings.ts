// Timestamps around part of a submit. One query pool serves every submit, as the queue runs them in order.
import { UnsupportedError, ValidationError } from '../../base/errors.js';
import * as vk from '../../binding/vk.js';
import { Work } from '../queue/barriers.js';
import { memoize } from '../../base/memoize.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { Transfers } from '../memory/transfers.js';
import type { Queue } from '../queue/queue.js';
import type { Recording } from './recording.js';

/** Milliseconds, by label. */
export type Timings = Readonly<Record<string, number>>;

const MAX_TIMERS = 4096;

const queryPoolOf = memoize(({ vulkan }: VulkanDevice): number => {
  const pCreateInfo = { queryType: vk.QUERY_TYPE_TIMESTAMP, queryCount: MAX_TIMERS * 2 };
  return vulkan.call('vkCreateQueryPool', { pCreateInfo }).pQueryPool;
});

export function recordTimed(recording: Recording, label: string, record: () => void): void {
  const { device, stream, timers } = recording;
  if (device.timestampBits === 0) {
    throw new UnsupportedError(`${device.adapter.name} has no timestamps.`, 'Time the submit from JavaScript instead.');
  }
  if (timers.length === MAX_TIMERS) throw new ValidationError('label', `one submit holds at most ${MAX_TIMERS} timers`);
  const queryPool = queryPoolOf(device);
  const firstQuery = (timers.push(label) - 1) * 2;
  const stamp = (query: number): void => {
    recording.beginScope(Work.Any, true);
    stream.call('vkCmdWriteTimestamp', { pipelineStage: vk.PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queryPool, query });
  };
  stream.call('vkCmdResetQueryPool', { queryPool, firstQuery, queryCount: 2 });
  stamp(firstQuery);
  record();
  stamp(firstQuery + 1);
}

export async function readTimings(
  device: VulkanDevice,
  queue: Queue,
  transfers: Transfers,
  timers: readonly string[],
): Promise<Timings> {
  const stamps = new BigUint64Array(timers.length * 2);
  transfers.download(new Uint8Array(stamps.buffer), (dstBuffer, dstOffset) => {
    const flags = vk.QUERY_RESULT_64_BIT | vk.QUERY_RESULT_WAIT_BIT;
    const results = { queryPool: queryPoolOf(device), queryCount: stamps.length, stride: 8, flags };
    queue.stream.call('vkCmdCopyQueryPoolResults', { ...results, dstBuffer, dstOffset });
  });
  const done = queue.batchDone();
  queue.commit();
  await done;
  const timings = new Map<string, number>();
  timers.forEach((label, i) => {
    const ticks = Number(BigInt.asUintN(device.timestampBits, stamps[i * 2 + 1] - stamps[i * 2]));
    timings.set(label, (timings.get(label) ?? 0) + (ticks * device.limits.timestampPeriod) / 1e6);
  });
  return Object.fromEntries(timings);
}
