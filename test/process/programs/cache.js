import { addon } from '#binding';
import { open, render } from './work.js';

export async function renderWithCache({ pipelineCache, dispose }) {
  let loaded = 0;
  const { prototype } = addon().Vulkan;
  const { call } = prototype;
  prototype.call = function (name, args) {
    if (name === 'vkCreatePipelineCache') loaded += args.pCreateInfo.pInitialData?.length ?? 0;
    return call.call(this, name, args);
  };
  const gpu = await open({ pipelineCache });
  await render(gpu);
  if (dispose) await gpu.dispose();
  return loaded;
}
