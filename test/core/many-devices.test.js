import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { openDevice } from 'scoria';
import { skipUnless } from '../support/skip.js';
import { glsl, range, wordsOf } from './support.js';

const ADD = glsl(`layout(binding = 0) readonly buffer In { uint addend; };
  layout(binding = 1) buffer Out { uint sum; };
  void main() { sum += addend; }`);

describe('many devices in one process', () => {
  const devices = [];
  after(() => Promise.all(devices.map((gpu) => gpu.dispose())));

  it("keep all their descriptor sets together within Linux's limit on mappings", async function () {
    this.timeout(120_000);
    skipUnless(this, process.platform === 'linux', 'only Linux has that limit');
    const sums = [];
    let mostMappings = 0;
    for (let i = 0; i < 17; i++) {
      const gpu = await openDevice({ pipelineCache: false });
      devices.push(gpu);
      const [kernel, Out] = [await gpu.createComputePipeline({ shader: ADD }), gpu.createBuffer({ size: 4 })];
      // Each block has a place of its own, and so a set of its own.
      void gpu.submit((cmd) =>
        range(3800).forEach((addend) => cmd.dispatch(kernel, { groups: 1, bind: { In: { addend }, Out } })),
      );
      sums.push(wordsOf(Out));
      mostMappings = Math.max(mostMappings, readFileSync('/proc/self/maps', 'utf8').split('\n').length);
    }
    assert.deepEqual((await Promise.all(sums)).flat(), Array(17).fill((3800 * 3799) / 2));
    assert.ok(mostMappings < 45_000, `${mostMappings} mappings`);
  });
});
