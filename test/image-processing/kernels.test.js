import assert from 'node:assert/strict';
import fc from 'fast-check';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { assertClose, CALLS, evaluate, shaderOf, texelSampler } from './support.js';

const BUILDERS = {
  gaussian: { sigma: 1.3 },
  box: {},
  triangle: {},
  catmullRom: {},
  mitchell: {},
  lanczos: {},
  fromFunction: { radius: 2.5, weight: (x) => Math.cos(x / 2) ** 2 },
  fromFunction2d: { radius: 1.5, weight: (x, y) => 1 / (1 + x * x + y * y) },
};

function isHalf(value) {
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 10);
  return Number.isInteger(value / step);
}

function phasesOf({ filterSize: { width, height }, weights }) {
  const split = (flat, taps) =>
    Array.from({ length: flat.length / taps }, (_, at) => [...flat.slice(at * taps, (at + 1) * taps)]);
  return weights.horizontal
    ? [...split(weights.horizontal, width), ...split(weights.vertical, height)]
    : split(weights, width * height);
}

for (const phaseRule of ['specification', 'specification-1.4.356', 'adreno-735']) {
  describe(`kernel builders under the rule '${phaseRule}'`, () => {
    const t = useValidatedDevice({ phaseRule });

    it('give 16-bit floats that sum to exactly one in every phase', () => {
      const stretch = fc.integer({ min: 50, max: 700 }).map((percent) => percent / 100);
      const [names, phases] = [fc.constantFrom(...Object.keys(BUILDERS)), fc.constantFrom(1, 4, 16, 64, 256)];
      const property = fc.property(names, phases, fc.record({ x: stretch, y: stretch }), (name, numPhases, stretch) => {
        const kernel = t.gpu.imageProcessing.kernels[name]({ ...BUILDERS[name], numPhases, stretch });
        for (const weights of phasesOf(kernel)) {
          assert.ok(weights.every(isHalf));
          assert.equal(
            weights.reduce((sum, weight) => sum + weight),
            1,
          );
        }
        t.gpu.createWeightView(kernel).dispose();
      });
      fc.assert(property, { seed: 2, numRuns: 100 });
    });

    it('reproduce a ramp with no shift, to within half a phase', async () => {
      const data = Float32Array.from({ length: 32 * 32 * 2 }, (_, at) => 0.5 + (at % 2 ? at >> 6 : (at >> 1) % 32));
      const first = t.own(t.gpu.createImage({ width: 32, height: 32, format: 'rg16float', data }));
      const points = Array.from({ length: 256 }, (_, at) => [15 + (at + 0.5) / 256, 17 - (at + 0.5) / 128]);
      for (const name of ['box', 'triangle', 'catmullRom', 'mitchell', 'lanczos']) {
        for (const phases of [2, 32]) {
          const kernel = t.own(t.gpu.createWeightView(t.gpu.imageProcessing.kernels[name]({ numPhases: phases ** 2 })));
          const results = await evaluate(
            t.gpu,
            shaderOf(CALLS.weighted),
            { first, kernel, state: texelSampler(t.gpu) },
            points,
          );
          const errors = results.flatMap(([u, v], at) => [u - points[at][0], v - points[at][1]]);
          // Lanczos' own curve misses a ramp by up to 0.02.
          assert.ok(Math.max(...errors.map(Math.abs)) <= 0.5 / phases + (name === 'lanczos' ? 0.025 : 0.005), name);
          assert.ok(Math.abs(errors.reduce((sum, error) => sum + error)) / errors.length < 0.005, name);
        }
      }
    });
  });
}

describe('kernel builders', () => {
  const t = useValidatedDevice({ phaseRule: 'specification' });

  it('follow the published curves', () => {
    const { kernels } = t.gpu.imageProcessing;
    const firstPhase = (kernel) => phasesOf(kernel)[0];
    assertClose(firstPhase(kernels.mitchell()), [1 / 18, 16 / 18, 1 / 18]);
    assertClose(firstPhase(kernels.triangle({ stretch: 2 })), [0.25, 0.5, 0.25]);
    assertClose(firstPhase(kernels.box({ stretch: 4 })), [0.125, 0.25, 0.25, 0.25, 0.125]);
    assertClose(
      firstPhase(kernels.gaussian({ sigma: 1 })),
      [0.00443, 0.05401, 0.24204, 0.39905, 0.24204, 0.05401, 0.00443],
    );
    // The first of two phases is a quarter of a texel past the centre.
    assertClose(firstPhase(kernels.catmullRom({ numPhases: 4 })), [0, -0.07031, 0.86719, 0.22656, -0.02344]);
    assertClose(
      firstPhase(kernels.lanczos({ numPhases: 4 })),
      [0, 0.03011, -0.13327, 0.89277, 0.27101, -0.068, 0.00738],
    );
    const slope = kernels.fromFunction2d({ radius: 1, weight: (x, y) => Number(x === 1 && y === -1) });
    assert.deepEqual([...slope.weights], [0, 0, 1, 0, 0, 0, 0, 0, 0]);
  });

  it('explain what they cannot build', async () => {
    const { kernels } = t.gpu.imageProcessing;
    await assertInvalid(() => kernels.gaussian({ sigma: 11 }), 'options', { message: /67 taps/ });
    await assertInvalid(() => kernels.gaussian({ radius: 1 }), 'radius');
    await assertInvalid(() => kernels.lanczos({ stretch: 1e300 }), 'options', { message: /taps/ });
    await assertInvalid(() => kernels.triangle({ numPhases: 8 }), 'numPhases', { vuid: '06962' });
    await assertInvalid(() => kernels.fromFunction({ radius: 1, weight: (x) => x }), 'options', {
      message: /sum to zero/,
    });
    await assertInvalid(() => kernels.fromFunction({ radius: 1, weight: (x) => 1 / x }), 'weight(0)');
  });
});
