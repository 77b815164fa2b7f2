import type { Format, FormatSupport } from '../../index.js';
import type { Swizzle } from '../swizzle.js';

export type Block = Pick<FormatSupport, 'blockWidth' | 'blockHeight' | 'blockBytes'>;

/** How a file's texels become an image's. */
export interface Encoding {
  readonly format: Format;
  /** The blocks of a level once it is inflated. Undefined for the Basis codecs whose levels have no fixed size. */
  readonly stored: Block | undefined;
  /** For Basis Universal, the transcoder's name of the format that it is to give. */
  readonly target?: string;
  readonly swizzle?: Swizzle;
}
