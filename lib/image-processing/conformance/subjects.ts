// The instructions that are checked and timed. Weighted sampling appears twice, with 2D and with separable weights.
import { IMAGE_OPERATIONS, type ImageOperation } from '../../shader/index.js';
import { FEATURE_OF } from '../support.js';
import type { ImageProcessingFeature } from '../types.js';
import { GATHER_MODES, type GatherMode } from './reference.js';

export type Subject = {
  readonly title: string;
  /** The GLSL function. */
  readonly name: string;
  readonly feature: ImageProcessingFeature;
} & ({ readonly operation: ImageOperation; readonly separable: boolean } | { readonly mode: GatherMode });

export const SUBJECTS: readonly Subject[] = [
  ...[...IMAGE_OPERATIONS.values()].flatMap((operation) => {
    const { name, kind } = operation;
    const subject = { title: name, name, feature: FEATURE_OF[kind], operation, separable: false };
    return kind === 'weighted' ? [subject, { ...subject, title: `${name}, separable`, separable: true }] : subject;
  }),
  ...(Object.keys(GATHER_MODES) as GatherMode[]).map((mode): Subject => {
    const name = `textureGather${mode}QCOM`;
    return { title: name, name, feature: mode === '4x1' ? 'imageGatherLinear' : 'imageGatherExtendedModes', mode };
  }),
];
