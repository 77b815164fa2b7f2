// The checks by which the owner of any GPU can compare its pixels with the specification.
import type { TestDevice } from './harness.js';
import type { ConformanceReport } from './report.js';

/**
 * Runs every image-processing instruction on fixed random cases, on whichever path the device took, and compares
 * the results with the specification's formulas. A difference is reported, not thrown.
 * @example const { passed, checks } = await checkImageProcessing(await openDevice({ imageProcessing: 'qcom' }));
 */
export async function checkImageProcessing(gpu: TestDevice): Promise<ConformanceReport> {
  return (await import('./run.js')).runChecks(gpu);
}
