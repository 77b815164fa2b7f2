// scoria/textures: from image files and KTX2 to images that are ready to sample.
//
// picture.ts and ktx2/ each open a file as a `TextureFile`. load.ts makes the image from its header, and only then has
// it decoded. upload.ts sends the texels, and mipmaps.ts generates the levels that the file lacks.
export { loadTexture, type TextureSource } from './load.js';
export type { TextureOptions } from './options.js';
