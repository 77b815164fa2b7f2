// Finds which phase rule a device follows, from what it answers.
import { assumedRule, PHASE_RULE_NAMES, type PhaseRule, placeKernel } from '../phase-rule.js';
import { Harness, type TestDevice } from './harness.js';

const PHASES = 4;
const SIDE = 4;
// Off the boundaries of every rule, and through each half of a phase across two texels.
const COORDINATES = Array.from({ length: 4 * PHASES }, (_, step) => 1 + (step + 0.5) / (2 * PHASES));

/** The kernel has one tap, whose weight tells its phase; each texel's red and green tell where it is. */
export async function probePhaseRule(gpu: TestDevice): Promise<PhaseRule | 'unknown'> {
  const harness = new Harness(gpu);
  try {
    const texels = Array.from({ length: SIDE ** 2 }, (_, at) => [at % SIDE, Math.floor(at / SIDE), 1, 1]);
    const first = gpu.createImage({
      width: SIDE,
      height: SIDE,
      format: 'rgba16float',
      data: Float32Array.from(texels.flat()),
    });
    const second = gpu.createWeightView({
      filterSize: { width: 1, height: 1 },
      filterCenter: { x: 0, y: 0 },
      numPhases: PHASES ** 2,
      weights: Array.from({ length: PHASES ** 2 }, (_, layer) => layer + 1),
      phaseRule: assumedRule(gpu.imageProcessing.phaseRule),
    });
    const state = gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true });
    for (const resource of [first, second, state]) harness.keep(resource);
    const points = COORDINATES.map((u, at) => ({ at: [u, COORDINATES[(5 * at) % COORDINATES.length]] as const }));
    const results = await harness.evaluate('textureWeightedQCOM', { first, second, state }, points);
    const follows = (rule: PhaseRule): boolean =>
      points.every(({ at }, index) => {
        const [x, y] = at.map((u) => placeKernel(rule, u, PHASES));
        const weight = y.phase * PHASES + x.phase + 1;
        return [x.texel, y.texel, 1].every(
          (value, channel) => Math.abs(results[4 * index + channel] - value * weight) < 0.25,
        );
      });
    return PHASE_RULE_NAMES.find(follows) ?? 'unknown';
  } finally {
    harness.dispose();
  }
}
