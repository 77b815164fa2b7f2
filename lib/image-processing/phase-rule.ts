// Two editions of the specification and a measured Adreno disagree on which texel a kernel starts at, and which phase it
// takes. One formula serves all three, with constants for each.

/** At coordinate u, with P phases a side, in texels. */
interface PhaseArithmetic {
  /** The kernel's centre lies on texel floor(u − tapShift + rounding / P). */
  readonly tapShift: number;
  /** The phase is floor((u − phaseShift) · P + rounding), modulo P. */
  readonly phaseShift: number;
  readonly rounding: number;
}

export const PHASE_RULES = {
  specification: { tapShift: 0, phaseShift: 0.5, rounding: 0 },
  'specification-1.4.356': { tapShift: 0, phaseShift: 0, rounding: 0 },
  'adreno-735': { tapShift: 0.5, phaseShift: 0.5, rounding: 0.5 },
} as const satisfies Record<string, PhaseArithmetic>;

/**
 * How weighted sampling chooses its first tap and its phase: as the Vulkan specification has it from 1.4.357, as it
 * had it before, or as one public measurement of an Adreno 735 found. All three agree where there is one phase.
 */
export type PhaseRule = keyof typeof PHASE_RULES;

export const PHASE_RULE_NAMES = Object.keys(PHASE_RULES) as PhaseRule[];

/** A driver whose rule the probe did not recognise is taken to follow the specification. */
export function assumedRule(inForce: PhaseRule | 'unknown'): PhaseRule {
  return inForce === 'unknown' ? 'specification' : inForce;
}

/** The texel under the kernel's centre, and the phase, along one axis. */
export function placeKernel(rule: PhaseRule, u: number, phases: number): { texel: number; phase: number } {
  const { tapShift, phaseShift, rounding } = PHASE_RULES[rule];
  return {
    texel: Math.floor(u - tapShift + rounding / phases),
    phase: Math.floor((u - phaseShift) * phases + rounding) & (phases - 1),
  };
}

/** For each phase, how far the middle of the coordinates that take it lies from the middle of the centre's texel. */
export function phaseOffsets(rule: PhaseRule, phases: number): number[] {
  if (phases === 1) return [0];
  const { phaseShift, rounding } = PHASE_RULES[rule];
  return Array.from({ length: phases }, (_, phase) => {
    const u = phaseShift + (phase + 0.5 - rounding) / phases;
    return u - (placeKernel(rule, u, phases).texel + 0.5);
  });
}
