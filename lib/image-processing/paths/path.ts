import type { Buffer, Descriptor, ImageView, Sampler } from '../../core/index.js';
import type { ImageOperation, ImageRole } from '../../shader/index.js';
import type { StandIns } from '../stand-ins.js';
import type { Support } from '../support.js';

/** How a routine's hidden binding is declared, and what it takes from the descriptor that the caller bound. */
export interface Form {
  /** The declaration's type, with its storage qualifier. The name of a block is written as BLOCK, and is made unique. */
  readonly glslType: string;
  /** The `VkDescriptorType`, where it is not the usual one for the GLSL type. */
  readonly descriptorType?: number;
  /** Whether a view may have another dimension than the type's. */
  readonly anyDimension?: boolean;
  readonly pick: (descriptor: Descriptor) => Buffer | ImageView | Sampler | undefined;
}

/** What takes the place of an instruction on one path. */
export interface Path {
  /**
   * GLSL that defines `vec4 run(…)`, which takes the instruction's operands other than its images. It reaches those
   * through macros: FIRST_IMAGE, FIRST_SAMPLER, FIRST_IMAGE_FACTS and FIRST_SAMPLER_FACTS, and the same for SECOND.
   */
  routine(operation: ImageOperation, support: Support): string;
  /**
   * The ways in which the routine reads an image, by the suffix of each one's macro, such as IMAGE. `choices` is
   * the number of array elements that the shader picks the image from.
   */
  imageForms(role: ImageRole, choices: number, standIns: StandIns): Readonly<Record<string, Form>>;
}
