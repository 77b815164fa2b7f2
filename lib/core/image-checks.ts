// The part of index.ts that code loaded by `import 'scoria'` may use. The rest would bring the shader compiler with it,
// which is better loaded while the driver starts.
export { checkImageOrViewBeside, Image, ImageView, type ViewDraft } from './resource/image.js';
export { checkResource, type Labelled, labelOf, type Resource } from './resource/resource.js';
export { checkNoSwizzle, checkViewRange, type ViewDimension, type ViewOptions } from './resource/view-range.js';
