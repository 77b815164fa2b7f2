import { UnsupportedError } from '../base/errors.js';
import type { PipelineDraft } from '../core/index.js';

/** `what` starts a sentence. */
export function cannotEmulate(what: string): UnsupportedError {
  return new UnsupportedError(
    `${what} cannot be emulated exactly, and this pipeline's shading rates need emulation here.`,
    "Leave that out, draw it with no `shadingRate`, or use an NVIDIA GPU's 'nv' path.",
  );
}

export function sampleShadingWithRate(): UnsupportedError {
  return new UnsupportedError(
    '`minSampleShading` would override the shading rates, and each path would do so differently.',
    "Use the palette's '/px' entries, or draw it with no `shadingRate`.",
  );
}

/** NVIDIA's extension has no rate for each primitive, so the other paths would ignore it in silence. */
export function checkNoPrimitiveRate({ shaders }: PipelineDraft): void {
  const writer = shaders.find(({ reflection }) => reflection.builtIns.has('PrimitiveShadingRateKHR'));
  if (!writer) return;
  throw new UnsupportedError(
    `The ${writer.stage} shader writes gl_PrimitiveShadingRateEXT, but rates come only from palettes.`,
    'Use a rate image, or `setShadingRatePalette` between draws.',
  );
}
