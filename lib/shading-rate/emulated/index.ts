import { UnsupportedError } from '../../base/errors.js';
import type { Path } from '../path.js';

export const emulated: Path = {
  requirements: { extensions: [], features: [] },
  open: ({ adapter }) => ({
    imageUsage: 0,
    prepare: () =>
      Promise.reject(new UnsupportedError(`${adapter.name} lacks VK_NV_shading_rate_image.`, 'Use another adapter.')),
  }),
};
