// The instructions as loops over plain texel fetches.
import { assumedRule, PHASE_RULES } from '../../phase-rule.js';
import type { Path } from '../path.js';
import blockMatch from './block-match.glsl';
import box from './box.glsl';
import taps from './taps.glsl';
import weighted from './weighted.glsl';

const ROUTINES = { weighted, box, match: blockMatch, window: blockMatch, gather: blockMatch };

export const emulatedPath: Path = {
  routine({ kind, squared = false }, { phaseRule, limits }) {
    const { tapShift, phaseShift, rounding } = PHASE_RULES[assumedRule(phaseRule)];
    const { width, height } = kind === 'box' ? limits.maxBoxFilterBlockSize : limits.maxBlockMatchRegion;
    return [
      '#extension GL_EXT_samplerless_texture_functions : require',
      `#define ${kind.toUpperCase()}`,
      `const bool SQUARED = ${squared};`,
      `const ivec2 MAX_SIZE = ivec2(${width}, ${height});`,
      `const float TAP_SHIFT = ${tapShift}, PHASE_SHIFT = ${phaseShift}, ROUNDING = ${rounding};`,
      taps,
      ROUTINES[kind],
    ].join('\n');
  },
  descriptorTypes: {},
};
