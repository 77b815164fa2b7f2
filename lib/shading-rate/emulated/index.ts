// The path for any driver. It is for the same picture, not for speed: every pixel is still shaded.
import type { Path } from '../path.js';

export const emulated: Path = {
  requirements: { extensions: [], features: [] },
  optional: { extensions: ['VK_EXT_shader_viewport_index_layer'], features: ['fragmentShaderBarycentric'] },
  open: (host) => ({
    imageUsage: () => 0,
    prepare: async (draft, settings) => (await import('./pipeline.js')).emulate(host, draft, settings),
  }),
};
