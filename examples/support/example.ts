import { fileURLToPath } from 'node:url';
import { join } from 'node:path';
import type { Device, FeatureName, Image, Pixels } from 'scoria';
import sharp from 'sharp';

export interface ExampleContext {
  readonly gpu: Device;
  /** The picture that the user named, or else a drawn one; 8-bit sRGB, and at most 2048 pixels on a side. */
  picture(): Promise<Pixels<Uint8Array>>;
  /** The glTF file that the user named, if any. */
  readonly model?: string;
  /** Writes 8-bit RGBA as `<name>.png` in the output folder, and says so. */
  save(name: string, picture: Image | Pixels): Promise<void>;
}

/** The default export of each file in examples/. */
export interface Example {
  readonly summary: string;
  /** The features to open `gpu` with. The example needs the first, and gets the others where the adapter has them. */
  readonly features?: readonly FeatureName[];
  run(context: ExampleContext): Promise<void>;
}

const MAX_SIDE = 2048;
const DRAWN_PICTURE = fileURLToPath(new URL('picture.svg', import.meta.url));

export function createContext(gpu: Device, folder: string, picturePath = DRAWN_PICTURE): ExampleContext {
  return {
    gpu,
    async picture(): Promise<Pixels<Uint8Array>> {
      const { data, info } = await sharp(picturePath)
        .autoOrient()
        .resize(MAX_SIDE, MAX_SIDE, { fit: 'inside', withoutEnlargement: true })
        .toColourspace('srgb')
        .ensureAlpha()
        .raw()
        .toBuffer({ resolveWithObject: true });
      return { width: info.width, height: info.height, format: 'rgba8unorm-srgb', data };
    },
    async save(name, picture): Promise<void> {
      const { width, height, data } = 'read' in picture ? await picture.read() : picture;
      const path = join(folder, `${name}.png`);
      await sharp(data, { raw: { width, height, channels: 4 } }).toFile(path);
      console.log(`  wrote ${path} (${width}x${height})`);
    },
  };
}
