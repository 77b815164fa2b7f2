// What every filter from Buffer to Buffer has to do: the copy into staging memory, and the bus in both directions.
import assert from 'node:assert/strict';
import type { Device } from 'scoria';
import { measure, type Row } from '../harness.js';
import type { Picture } from './work.js';

const STRIPS = 5;
// So few that their reads and their writes overlap.
const GROUPS = 128;

const shader = `#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 1) writeonly buffer Target { uvec4 target[]; };
void main() {
  for (uint i = gl_GlobalInvocationID.x; i < source.length(); i += ${GROUPS} * 256) target[i] = source[i];
}`;

export async function floorRow(gpu: Device, { data }: Picture): Promise<Row> {
  const title = 'the floor: a kernel that only copies';
  const result = new Uint8Array(gpu.allocateResult(data.length));
  if (!gpu.isDirect(result)) return { title, outcomes: { scoria: 'cannot import memory' } };
  using kernel = await gpu.createComputePipeline({ shader });
  const run = (): Promise<void> => {
    for (let strip = 0; strip < STRIPS; strip++) {
      const [Source, Target] = [data, result].map((bytes) =>
        bytes.subarray((data.length * strip) / STRIPS, (data.length * (strip + 1)) / STRIPS),
      );
      void gpu.submit((cmd) => cmd.dispatch(kernel, { groups: GROUPS, bind: { Source, Target } }));
    }
    return gpu.idle();
  };
  return { title, outcomes: { scoria: await measure(run, () => assert.ok(data.equals(result), 'wrong copy')) } };
}
