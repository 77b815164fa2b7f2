// The instructions as loops over plain texel fetches.
import { assumedRule, PHASE_RULES } from '../../phase-rule.js';
import type { StandIns } from '../../stand-ins.js';
import { weightStates } from '../../views.js';
import { TABLE_BLOCKS } from '../../weight-table.js';
import type { Form, Path } from '../path.js';
import blockMatch from './block-match.glsl';
import box from './box.glsl';
import taps from './taps.glsl';
import weighted from './weighted.glsl';

/** A stage may have as few as 12 uniform blocks, so a larger array of kernels is read from its images. */
const MAX_TABLES = 2;
const ROUTINES = { weighted, box, match: blockMatch, window: blockMatch, gather: blockMatch };

function weightsOfShape(glslType: string, separable: boolean, standIns: StandIns): Form {
  const other = standIns.view(separable);
  return { glslType, pick: ({ view }) => (weightStates.get(view!)?.separable === separable ? view : other) };
}

function weightTables(standIns: StandIns): Record<string, Form> {
  const empty = standIns.table();
  const pick: Form['pick'] = ({ view }) => weightStates.get(view!)?.table ?? empty;
  return {
    TABLE: { glslType: `readonly buffer BLOCK ${TABLE_BLOCKS.whole}`, pick },
    TABLE_START: { glslType: `uniform BLOCK ${TABLE_BLOCKS.start}`, pick },
  };
}

export const emulatedPath: Path = {
  routine({ kind, squared = false }, { phaseRule, limits }) {
    const { tapShift, phaseShift, rounding } = PHASE_RULES[assumedRule(phaseRule)];
    const { width, height } = kind === 'box' ? limits.maxBoxFilterBlockSize : limits.maxBlockMatchRegion;
    return [
      '#extension GL_EXT_samplerless_texture_functions : require',
      '#extension GL_EXT_control_flow_attributes : require',
      `#define ${kind.toUpperCase()}`,
      `const bool SQUARED = ${squared};`,
      `const ivec2 MAX_SIZE = ivec2(${width}, ${height});`,
      `const float TAP_SHIFT = ${tapShift}, PHASE_SHIFT = ${phaseShift}, ROUNDING = ${rounding};`,
      taps,
      ROUTINES[kind],
    ].join('\n');
  },
  imageForms(role, choices, standIns): Record<string, Form> {
    if (role !== 'weights') return { IMAGE: { glslType: 'uniform texture2D', pick: ({ view }) => view } };
    const forms = {
      IMAGE: weightsOfShape('uniform texture2DArray', false, standIns),
      IMAGE_1D: weightsOfShape('uniform texture1DArray', true, standIns),
    };
    return choices > MAX_TABLES ? forms : { ...forms, ...weightTables(standIns) };
  },
};
