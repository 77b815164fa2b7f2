// Frames that each make new resources must leave neither memory nor descriptor sets behind.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { addon, type Vulkan } from '#binding';
import type { Device } from 'scoria';
import { fragmentOf, SCREEN } from './frames/glsl.js';
import { printCells, type Suite } from './harness.js';

const FRAMES = 200_000;
const PERIODS = 5;
const IN_FLIGHT = 16;
const DECLARATIONS = `#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform Kept { float kept; };
layout(binding = 1) uniform Given { int index; };
layout(binding = 2) uniform sampler2D picture;
layout(binding = 3) uniform sampler2D table[];`;

async function run(gpu: Device): Promise<void> {
  const format = 'r32float';
  const calls = mock.method(addon().Vulkan.prototype as Vulkan, 'call');
  const fragment = fragmentOf(DECLARATIONS, 'kept + texture(picture, vec2(0)) + texture(table[index], vec2(0))');
  const pipeline = await gpu.createGraphicsPipeline({
    vertex: SCREEN,
    fragment,
    targets: [{ format }],
    primitive: { topology: 'triangle-strip' },
  });
  const vulkan = calls.mock.calls[0].this as Vulkan;
  calls.mock.restore();
  const [sampler, table] = [gpu.createSampler(), gpu.createTable({ length: 64 })];
  const rows: string[][] = [];
  let mostSets = 0;
  for (let frame = 1; frame <= FRAMES; frame++) {
    const data = Float32Array.of(frame);
    using Kept = gpu.createBuffer({ data });
    using image = gpu.createImage({ width: 1, height: 1, format, data });
    using target = gpu.createImage({ width: 1, height: 1, format });
    const index = frame % table.length;
    table.set(index, { image, sampler });
    void gpu.submit((cmd) =>
      cmd.render({ color: [{ image: target }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind({ Kept, Given: { index }, picture: { image, sampler }, table });
        pass.draw(4);
      }),
    );
    if (frame % IN_FLIGHT !== 0) continue;
    assert.equal((await target.read()).data[0], 3 * frame);
    mostSets = Math.max(mostSets, vulkan.countDescriptorSets());
    if (frame % (FRAMES / PERIODS) !== 0) continue;
    globalThis.gc?.();
    const { rss, heapUsed } = process.memoryUsage();
    rows.push(
      [frame, Math.round(rss / 2 ** 20), Math.round(heapUsed / 2 ** 20), mostSets].map((figure) =>
        figure.toLocaleString('en'),
      ),
    );
    mostSets = 0;
  }
  printCells('New resources in every frame', ['Up to frame', 'Memory, MiB', 'Heap, MiB', 'Most descriptor sets'], rows);
}

export default { summary: '200,000 frames, each with new buffers and images', run } satisfies Suite;
