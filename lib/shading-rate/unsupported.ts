import { UnsupportedError } from '../base/errors.js';
import type { ExtensionHost } from '../core/index.js';
import type { Shader } from '../shader/index.js';

/** `what` is the subject of the message, as in 'A mesh shader'. */
export function cannotEmulate(what: string): UnsupportedError {
  return new UnsupportedError(
    `${what} cannot be emulated exactly, and this pipeline's shading rates need emulation here.`,
    "Leave that out, draw it with no `shadingRate`, or use an NVIDIA GPU's 'nv' path; for `primitive`, its 'khr' path.",
  );
}

export function sampleShadingWithRate(): UnsupportedError {
  return new UnsupportedError(
    '`minSampleShading` would override the shading rates, and each path would do so differently.',
    "Use the palette's '/px' entries, or draw it with no `shadingRate`.",
  );
}

/** A mesh shader's rates can be neither emulated nor taken out of it. */
export function checkMeshRate({ features }: ExtensionHost, { stage }: Shader): void {
  if (stage !== 'mesh' || features.has('primitiveFragmentShadingRateMeshShader')) return;
  throw new UnsupportedError(
    "The mesh shader writes gl_PrimitiveShadingRateEXT, which needs the 'khr' path and primitiveFragmentShadingRateMeshShader.",
    "Open the device with `shadingRate: 'khr'`, on an adapter that has that feature.",
  );
}
