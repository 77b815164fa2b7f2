// Two suites, on a machine whose validation layer does not load.
import { addon } from '#binding';
import { VulkanError } from 'scoria';
import { useDevice } from 'scoria/testing';

const { prototype } = addon().Vulkan;
const { callAsync } = prototype;
prototype.callAsync = function (name, args) {
  const wantsLayer = name === 'vkCreateInstance' && args.pCreateInfo.ppEnabledLayerNames.length > 0;
  return wantsLayer
    ? Promise.reject(new VulkanError(name, 'VK_ERROR_LAYER_NOT_PRESENT'))
    : callAsync.call(this, name, args);
};

for (const validation of [undefined, 'auto', true]) {
  describe(`validation ${validation}`, () => {
    const t = useDevice({ validation });
    it(`passes with ${validation}`, () => t.gpu.idle());
  });
}
