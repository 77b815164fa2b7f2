import { Cases } from './cases.js';
import { Harness, type TestDevice } from './harness.js';
import { probePhaseRule } from './probe.js';
import type { ConformanceCheck, ConformanceReport } from './report.js';
import { type Subject, SUBJECTS } from './subjects.js';

const TOLERANCE = 1e-3;
const CASES = 24;

async function compare(
  harness: Harness,
  subject: Subject,
): Promise<Pick<ConformanceCheck, 'samples' | 'error' | 'worst'>> {
  const isWindow = 'operation' in subject && subject.operation.kind === 'window';
  const cases = new Cases(harness);
  let [samples, error, worst] = [0, -1, ''];
  for (let index = 0; index < CASES; index++) {
    const { settings, bind, points, expected } = cases.make(subject, index);
    const results = await harness.evaluate(subject.name, bind, points);
    samples += points.length;
    for (const [at, wanted] of expected.entries()) {
      const actual = [...results.subarray(4 * at, 4 * at + 4)];
      const scale = Math.max(1, ...wanted.map(Math.abs));
      // A window's offsets must be exact, however large its error.
      const shares = wanted.map((value, c) => Math.abs(actual[c] - value) / (isWindow && c > 0 ? 1 : scale));
      const share = shares.some(Number.isNaN) ? Infinity : Math.max(...shares);
      if (share <= error) continue;
      error = share;
      worst = `${settings} at (${points[at].at.join(', ')}): expected ${wanted.join(', ')}; got ${actual.join(', ')}`;
    }
  }
  return { samples, error, worst };
}

export async function runChecks(gpu: TestDevice): Promise<ConformanceReport> {
  const phaseRule = await probePhaseRule(gpu).catch(() => 'unknown' as const);
  const checks: ConformanceCheck[] = [];
  for (const subject of SUBJECTS) {
    const harness = new Harness(gpu);
    const identity = { name: subject.title, path: gpu.imageProcessing.features[subject.feature] };
    try {
      const found = await compare(harness, subject);
      checks.push({ ...identity, passed: found.error <= TOLERANCE, ...found });
    } catch (error) {
      // A driver that refuses one instruction must not hide how it does on the others.
      checks.push({ ...identity, passed: false, samples: 0, error: Infinity, worst: (error as Error).message });
    } finally {
      harness.dispose();
    }
  }
  const passed = phaseRule !== 'unknown' && !gpu.imageProcessing.probeFailure && checks.every((check) => check.passed);
  return { passed, tolerance: TOLERANCE, phaseRule, checks };
}
