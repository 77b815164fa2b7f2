import type { PhaseRule } from '../phase-rule.js';
import type { ImageProcessingPath } from '../types.js';

/** One instruction, compared with a reference in 64-bit floats. */
export interface ConformanceCheck {
  readonly name: string;
  readonly path: ImageProcessingPath;
  readonly passed: boolean;
  /** How many results were compared. */
  readonly samples: number;
  /** The greatest error, as a share of the larger of 1 and the result's scale. */
  readonly error: number;
  /** The case that had that error, with what was expected and what came; or the error that stopped the check. */
  readonly worst: string;
}

/** What `checkImageProcessing` found. */
export interface ConformanceReport {
  /** Whether every check passed, and the probe found a known phase rule. */
  readonly passed: boolean;
  /** The greatest `error` that passes. */
  readonly tolerance: number;
  /** The rule that the device was seen to follow. */
  readonly phaseRule: PhaseRule | 'unknown';
  readonly checks: readonly ConformanceCheck[];
}
