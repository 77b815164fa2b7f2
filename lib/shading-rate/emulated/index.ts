// The path for any driver. It is for the same picture, not for speed: every pixel is still shaded.
import type { Path } from '../path.js';

/** Optional support that makes emulation cheaper. The other paths enable it too, since they emulate some pipelines. */
export const EMULATION_EXTRAS = {
  extensions: ['VK_EXT_shader_viewport_index_layer'],
  features: ['fragmentShaderBarycentric'],
};

export const emulated: Path = {
  requirements: { extensions: [], features: [] },
  optional: () => EMULATION_EXTRAS,
  open: (host) => ({
    imageUsage: () => 0,
    prepare: async (draft, settings) => (await import('./pipeline.js')).emulate(host, draft, settings),
  }),
};
