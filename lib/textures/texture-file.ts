import type { Format, Image } from '../index.js';
import type { Swizzle } from './swizzle.js';

/** The image that a file asks for. */
export interface TextureShape extends Pick<Image, 'width' | 'height' | 'depth' | 'layers' | 'dimension'> {
  readonly format: Format;
  readonly mipLevels: number | 'all';
}

export interface Texels {
  /** From the largest. Each holds every layer, in tight rows. */
  readonly levels: readonly Uint8Array[];
  /** Where the texels are not yet in the image's format. */
  readonly swizzle?: Swizzle;
}

/** A file whose header has been read. */
export interface TextureFile {
  readonly shape: TextureShape;
  /** The size of the levels that it holds, in the image's format. */
  readonly byteLength: number;
  /** Whether it holds colour with straight alpha, whose mip levels must weigh each texel by its alpha. */
  readonly weighByAlpha: boolean;
  decode(): Promise<Texels>;
}
