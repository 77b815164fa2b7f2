// Picks one path for each extension, creates the device, and joins the parts.
import type { ChosenAdapter } from './core/adapter-choice.js';
import { describeAdapter } from './core/adapter-description.js';
import { Core, type CoreOptions } from './core/core.js';
import { createLogicalDevice } from './core/device-features.js';
import type { DeviceRequirements } from './core/extension.js';
import { hostOf } from './core/host.js';
import { Device } from './device.js';
import { chooseImageProcessing } from './image-processing/index.js';
import { loopLimit } from './loop-limit/index.js';
import type { DeviceOptions } from './open.js';
import { chooseShadingRate } from './shading-rate/index.js';

export { warmUpCompiler } from './shader/index.js';

export async function assembleDevice(
  { vulkan, identity }: ChosenAdapter,
  options: DeviceOptions,
  requested: DeviceRequirements,
  settings: CoreOptions,
): Promise<Device> {
  const { adapter, readFormats } = describeAdapter(vulkan, identity);
  const processing = chooseImageProcessing(adapter, options);
  const rates = chooseShadingRate(adapter, options.shadingRate, requested.features);
  const requirements = [requested, processing.requirements, rates.requirements];
  const [logical] = await Promise.all([
    createLogicalDevice({ vulkan, handle: identity.handle, adapter }, requirements),
    Promise.resolve().then(readFormats),
  ]);
  const core = new Core(logical, settings);
  const host = hostOf(core);
  const imageProcessing = processing.attach(host);
  const shadingRate = rates.attach(host);
  // Shading rates wrap the finished fragment shader, and the loop limit covers the loops that both others add.
  core.start([imageProcessing.extension, shadingRate.extension, loopLimit(host)]);
  const device = new Device(core, options.label, imageProcessing, shadingRate.info);
  await imageProcessing.start(device);
  return device;
}
