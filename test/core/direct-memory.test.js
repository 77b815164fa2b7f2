import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';

const ADD = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Terms { uint terms[]; };
layout(binding = 1) buffer Sums { uint sums[]; };
void main() { sums[gl_GlobalInvocationID.x] += terms[gl_GlobalInvocationID.x]; }`;
const WORDS = 1 << 16;

describe("dispatches on the caller's memory", () => {
  const t = useValidatedDevice();
  let pipeline;
  before(async () => (pipeline = await t.gpu.createComputePipeline({ shader: ADD })));
  const add = (cmd, Terms, Sums) => cmd.dispatch(pipeline, { groups: Sums.length / 64, bind: { Terms, Sums } });

  it('read bytes as they were at the call, and write results in order', async () => {
    const sums = new Uint32Array(t.gpu.allocateResult(WORDS * 4)).fill(0);
    const terms = new Uint32Array(WORDS);
    assert.ok(t.gpu.isDirect(sums));
    const first = t.gpu.submit((cmd) => [1, 10].forEach((value) => add(cmd, terms.fill(value), sums)));
    await Promise.all([first, t.gpu.submit((cmd) => add(cmd, terms.fill(100), sums.subarray(WORDS / 2)))]);
    assert.deepEqual(sums, new Uint32Array(WORDS).fill(11).fill(111, WORDS / 2));
  });

  it('refuse other memory, and command lists', async () => {
    const [plain, sums] = [new Uint32Array(WORDS), new Uint32Array(t.gpu.allocateResult(WORDS * 4))];
    assert.equal(t.gpu.isDirect(plain), false);
    await assertInvalid(() => t.gpu.submit((cmd) => add(cmd, plain, plain)), 'bind.Sums');
    await assertInvalid(() => t.gpu.createCommandList((cmd) => add(cmd, plain, sums)), 'commands');
  });

  it('refuse to read what the same submit is still to write', async () => {
    const [first, second] = [0, 1].map(() => new Uint32Array(t.gpu.allocateResult(WORDS * 4)));
    const chain = (cmd) => {
      add(cmd, new Uint32Array(WORDS), first);
      add(cmd, first, second);
    };
    await assertInvalid(() => t.gpu.submit(chain), 'bind.Terms');
  });

  it('stay possible after the pool has been idle', async () => {
    const sums = new Uint32Array(t.gpu.allocateResult(WORDS * 4)).fill(1);
    await setTimeout(4500);
    await t.gpu.submit((cmd) => add(cmd, new Uint32Array(WORDS).fill(2), sums));
    assert.deepEqual(sums, new Uint32Array(WORDS).fill(3));
  });

  it('are refused in a render pass', async () => {
    const fragment = `#version 450
      layout(binding = 0) buffer Sums { uint sums[]; };
      layout(location = 0) out vec4 color;
      void main() { sums[0] = 1; color = vec4(1); }`;
    const drawing = await t.gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment,
      targets: [{ format: 'r8unorm' }],
    });
    const image = t.createImage({ width: 1, height: 1, format: 'r8unorm' });
    const draw = (pass) => {
      pass.setPipeline(drawing);
      pass.bind({ Sums: t.gpu.allocateResult(WORDS * 4) });
      pass.draw(3);
    };
    await assertInvalid(() => t.gpu.submit((cmd) => cmd.render({ color: [{ image }] }, draw)), 'bind.Sums');
  });

  it('can be the first use of an image that is not cleared', async () => {
    const shader = `#version 450
      layout(binding = 0, r32ui) writeonly uniform uimage2D target;
      void main() { imageStore(target, ivec2(gl_WorkGroupID.xy), uvec4(7)); }`;
    const fill = await t.gpu.createComputePipeline({ shader });
    const target = t.createImage({ width: 2, height: 1, format: 'r32uint', uninitialized: true });
    await t.gpu.submit((cmd) => cmd.dispatch(fill, { groups: 2, bind: { target } }));
    assert.deepEqual([...(await target.read()).data], [7, 7]);
  });
});
