import type { ImageOperation, ImageRole } from '../../shader/index.js';
import type { Support } from '../support.js';

/** What takes the place of an instruction on one path. */
export interface Path {
  /**
   * GLSL that defines `vec4 run(…)`, which takes the instruction's operands other than its images. It reaches those
   * through macros: FIRST_IMAGE, FIRST_SAMPLER, FIRST_IMAGE_FACTS and FIRST_SAMPLER_FACTS, and the same for SECOND.
   * Weights have SECOND_IMAGE_1D as well; whichever of the two is not in use holds a stand-in.
   */
  routine(operation: ImageOperation, support: Support): string;
  /** The `VkDescriptorType` of an image in each role, where it is not an ordinary sampled image. */
  readonly descriptorTypes: Partial<Record<ImageRole, number>>;
}
