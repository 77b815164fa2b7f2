import { IMAGE_OPERATIONS, type ImageOperation } from '../../shader/index.js';
import { FEATURE_OF } from '../support.js';
import { Cases } from './cases.js';
import { Harness, type TestDevice } from './harness.js';
import type { ConformanceCheck, ConformanceReport } from './index.js';
import { probePhaseRule } from './probe.js';

const TOLERANCE = 1e-3;
const CASES = 24;

async function check(harness: Harness, operation: ImageOperation, separable: boolean): Promise<ConformanceCheck> {
  const cases = new Cases(harness);
  let [samples, error, worst] = [0, -1, ''];
  for (let index = 0; index < CASES; index++) {
    const { settings, bind, points, expected } = cases.make(operation, separable, index);
    const results = await harness.evaluate(operation.name, bind, points);
    samples += points.length;
    for (const [at, wanted] of expected.entries()) {
      const actual = [...results.subarray(4 * at, 4 * at + 4)];
      const scale = Math.max(1, ...wanted.map(Math.abs));
      // A window's offsets must be exact, however large its error.
      const shares = wanted.map(
        (value, c) => Math.abs(actual[c] - value) / (operation.kind === 'window' && c > 0 ? 1 : scale),
      );
      const share = shares.some(Number.isNaN) ? Infinity : Math.max(...shares);
      if (share <= error) continue;
      error = share;
      worst = `${settings} at (${points[at].at.join(', ')}): expected ${wanted.join(', ')}; got ${actual.join(', ')}`;
    }
  }
  const name = separable ? `${operation.name}, separable` : operation.name;
  const path = harness.gpu.imageProcessing.features[FEATURE_OF[operation.kind]];
  return { name, path, passed: error <= TOLERANCE, samples, error, worst };
}

export async function runChecks(gpu: TestDevice): Promise<ConformanceReport> {
  const phaseRule = await probePhaseRule(gpu);
  const harness = new Harness(gpu);
  const checks: ConformanceCheck[] = [];
  try {
    for (const operation of IMAGE_OPERATIONS.values()) {
      checks.push(await check(harness, operation, false));
      if (operation.kind === 'weighted') checks.push(await check(harness, operation, true));
    }
  } finally {
    harness.dispose();
  }
  return {
    passed: phaseRule !== 'unknown' && checks.every(({ passed }) => passed),
    tolerance: TOLERANCE,
    phaseRule,
    checks,
  };
}
