// The checks by which the owner of any GPU can compare its pixels with the specification.
import type { PhaseRule } from '../phase-rule.js';
import type { ImageProcessingPath } from '../types.js';
import type { TestDevice } from './harness.js';

/** One instruction, compared with a reference in 64-bit floats. */
export interface ConformanceCheck {
  readonly name: string;
  readonly path: ImageProcessingPath;
  readonly passed: boolean;
  /** How many results were compared. */
  readonly samples: number;
  /** The greatest error, as a share of the larger of 1 and the result's scale. */
  readonly error: number;
  /** The case that had that error, with what was expected and what came. */
  readonly worst: string;
}

/** What `checkImageProcessing` found. */
export interface ConformanceReport {
  /** Whether every check passed and the phase rule is a known one. */
  readonly passed: boolean;
  /** The greatest `error` that passes. */
  readonly tolerance: number;
  /** The rule that the device was seen to follow. */
  readonly phaseRule: PhaseRule | 'unknown';
  readonly checks: readonly ConformanceCheck[];
}

/**
 * Runs every image-processing instruction on fixed random cases, on whichever path the device took, and compares
 * the results with the specification's formulas. A difference is reported, not thrown.
 * @example const { passed, checks } = await checkImageProcessing(await openDevice({ imageProcessing: 'qcom' }));
 */
export async function checkImageProcessing(gpu: TestDevice): Promise<ConformanceReport> {
  return (await import('./run.js')).runChecks(gpu);
}
