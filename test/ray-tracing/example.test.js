import assert from 'node:assert/strict';
import { tsImport } from 'tsx/esm/api';
import { useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';

describe("the examples' path tracer", () => {
  const t = useDeviceWith('rayTracingPipeline');

  it('shows a red box on the left, and a golden ball on the right, on a grey floor', async function () {
    needFeature(this, t.gpu, 'rayTracingPipeline');
    const { createPathTracer } = await tsImport('../../examples/support/path-tracer.ts', import.meta.url);
    const tracer = await createPathTracer(t.gpu);
    for (const buffer of [tracer.materials, ...tracer.meshes.flatMap(Object.values)]) t.own(buffer);
    const target = t.own(t.gpu.createImage({ width: 32, height: 18, format: 'rgba8unorm' }));
    await t.gpu.submit((cmd) => tracer.record(cmd, target, 64));
    const { data } = await target.read();
    const [box, ball, floor] = [
      [8, 9],
      [24, 7],
      [16, 14],
    ].map(([x, y]) => data.subarray((y * 32 + x) * 4).slice(0, 3));
    assert.ok(box[0] > 2 * box[1] && box[0] > 120, `the box is ${box}`);
    assert.ok(ball[0] > ball[2] + 10 && ball[1] > ball[2], `the ball is ${ball}`);
    assert.ok(Math.max(...floor) - Math.min(...floor) < 30 && floor[0] > 120, `the floor is ${floor}`);
  });
});
