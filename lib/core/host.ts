import type { Commands } from '../binding/index.js';
import { Buffer } from './buffer.js';
import type { Core } from './core.js';
import type { ExtensionHost } from './extension.js';
import { checkImageOrView as check } from './descriptor.js';
import type { ImageView } from './image-view.js';
import type { Resource } from './resource.js';
import { Image } from './image.js';

export function hostOf(core: Core): ExtensionHost {
  return {
    adapter: core.adapter,
    limits: core.limits,
    quirks: core.quirks,
    features: core.device.features,
    requireFeature: (feature, what) => core.requireFeature(feature, what),
    queryAdapter: (name) =>
      core.vulkan.call(name, { physicalDevice: core.device.handle } as Commands[typeof name]['args']),
    createBuffer: (options) => new Buffer(core, options).hide(),
    createImage: (options) => new Image(core, options).hide(),
    createComputePipeline: async (options) => (await core.createComputePipeline(options)).hide(),
    createAlarm(makeError) {
      const alarm = new Buffer(core, { size: 4 }).hide();
      core.submitter.alarms.set(alarm, makeError);
      return alarm;
    },
  };
}

/** Checks that the caller's value is a live image or view, of the device that `sibling` belongs to. */
export function checkImageOrView(value: unknown, sibling: Resource, path: string): Image | ImageView {
  return check(value, sibling.core, path);
}
