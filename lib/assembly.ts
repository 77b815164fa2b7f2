// Picks one path for each extension, creates the device, and joins the parts.
import type { ChosenAdapter } from './core/adapter/adapter-choice.js';
import { describeAdapter } from './core/adapter/adapter-description.js';
import { Core, type CoreOptions } from './core/core.js';
import { createLogicalDevice, type DeviceRequirements } from './core/adapter/device-features.js';
import { debugPrint } from './debug-print/index.js';
import { Device } from './device.js';
import { chooseImageProcessing } from './image-processing/index.js';
import { inputAttachments } from './input-attachments/index.js';
import { loopLimit } from './loop-limit/index.js';
import { maskedLoads } from './masked-loads/index.js';
import { meshShading } from './mesh-shading/index.js';
import type { DeviceOptions } from './device-options.js';
import { chooseShadingRate } from './shading-rate/index.js';

export { ProbeFailure } from './image-processing/index.js';
export { warmUpCompiler } from './shader/index.js';

export async function assembleDevice(
  { vulkan, identity }: ChosenAdapter,
  options: DeviceOptions,
  requested: DeviceRequirements,
  settings: CoreOptions,
  probeFailure: string | undefined,
): Promise<Device> {
  const { adapter, readFormats } = describeAdapter(vulkan, identity);
  const processing = chooseImageProcessing(adapter, options, probeFailure);
  const rates = chooseShadingRate(adapter, options.shadingRate, requested.features);
  const requirements = [requested, processing.requirements, rates.requirements];
  const [logical] = await Promise.all([
    createLogicalDevice({ vulkan, handle: identity.handle, adapter }, requirements),
    Promise.resolve().then(readFormats),
  ]);
  const core = new Core(logical, settings);
  const { host } = core;
  const imageProcessing = processing.attach(host);
  const shadingRate = rates.attach(host);
  // Shading rates wrap the finished fragment shader, and the loop limit covers the loops that both others add.
  core.extensions.push(
    meshShading(host),
    inputAttachments(host),
    imageProcessing.extension,
    shadingRate.extension,
    debugPrint(host, options.onPrint),
    loopLimit(host),
    maskedLoads(host),
  );
  const [rayTracing, matrices] = await Promise.all([
    host.features.has('accelerationStructure')
      ? import('./ray-tracing/index.js').then(({ attachRayTracing }) => attachRayTracing(host))
      : undefined,
    host.features.has('cooperativeMatrix')
      ? import('./cooperative-matrix/index.js').then(({ attachCooperativeMatrices }) => attachCooperativeMatrices(host))
      : undefined,
  ]);
  for (const each of [rayTracing, matrices]) if (each) core.extensions.push(each.extension);
  const parts = { imageProcessing, shadingRate: shadingRate.info, rayTracing, matrixShapes: matrices?.shapes ?? [] };
  const device = Device.create(core, options.label, parts);
  await imageProcessing.start(device).catch(async (error: unknown) => {
    await device.dispose();
    throw error;
  });
  return device;
}
