// Decides which extensions and features a device opens with, and creates it.
import { UnsupportedError } from '../base/errors.js';
import { CORE_FEATURE_STRUCTS, DEVICE_EXTENSIONS, FEATURE_STRUCTS } from '../binding/generated/features.js';
import type { ChainedStruct, FeatureName, Vulkan } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import type { Adapter } from './adapter.js';
import type { DeviceRequirements } from './extension.js';

export interface Enabled {
  readonly extensions: ReadonlySet<string>;
  readonly features: ReadonlySet<FeatureName>;
}

export interface PhysicalDevice {
  readonly vulkan: Vulkan;
  readonly handle: number;
  readonly adapter: Adapter;
}

export interface LogicalDevice extends PhysicalDevice, Enabled {
  readonly queueFamily: number;
  readonly timestampBits: number;
}

const CORE_FEATURES = CORE_FEATURE_STRUCTS.flatMap((struct) => FEATURE_STRUCTS[struct]);
// These let a shader past the bounds checks, or cost speed for nothing that the API offers.
const ONLY_ON_REQUEST = /^(bufferDeviceAddress|sparse|protectedMemory)/;
const WHERE_PRESENT: DeviceRequirements = {
  extensions: ['VK_EXT_memory_budget', 'VK_EXT_external_memory_host', 'VK_EXT_robustness2'],
  features: ['robustBufferAccess2', 'robustImageAccess2'],
};

function lacking(adapter: Adapter, what: string, list: string): UnsupportedError {
  return new UnsupportedError(`${adapter.name} does not have ${what}.`, `See \`adapter.${list}\` for those it has.`);
}

function extensionsWith(feature: FeatureName, among: Iterable<string>): string[] {
  return [...among].filter((name) =>
    DEVICE_EXTENSIONS[name]?.features.some((struct) => FEATURE_STRUCTS[struct].includes(feature)),
  );
}

function resolveRequirements(adapter: Adapter, requirements: readonly DeviceRequirements[]): Enabled {
  const extensions = new Set(requirements.flatMap((each) => each.extensions));
  const features = new Set(requirements.flatMap((each) => each.features) as FeatureName[]);
  for (const name of extensions) if (!adapter.extensions.has(name)) throw lacking(adapter, name, 'extensions');
  for (const feature of features) {
    if (!adapter.features.has(feature)) throw lacking(adapter, `the feature ${feature}`, 'features');
    if (CORE_FEATURES.includes(feature) || extensionsWith(feature, extensions).length > 0) continue;
    extensions.add(extensionsWith(feature, adapter.extensions)[0]);
  }
  for (const name of WHERE_PRESENT.extensions) if (adapter.extensions.has(name)) extensions.add(name);
  // A set's iterator also visits what is added on the way, so this reaches indirect dependencies.
  for (const name of extensions) {
    for (const other of DEVICE_EXTENSIONS[name]?.depends ?? [])
      if (adapter.extensions.has(other)) extensions.add(other);
  }
  for (const feature of [...CORE_FEATURES, ...WHERE_PRESENT.features] as FeatureName[]) {
    if (adapter.features.has(feature) && !ONLY_ON_REQUEST.test(feature)) features.add(feature);
  }
  return { extensions, features };
}

export async function createLogicalDevice(
  chosen: PhysicalDevice,
  requirements: readonly DeviceRequirements[],
): Promise<LogicalDevice> {
  const { vulkan, adapter, handle: physicalDevice } = chosen;
  const { extensions, features } = resolveRequirements(adapter, requirements);
  const families = vulkan.call('vkGetPhysicalDeviceQueueFamilyProperties', { physicalDevice }).pQueueFamilyProperties;
  const universal = vk.QUEUE_GRAPHICS_BIT | vk.QUEUE_COMPUTE_BIT;
  const queueFamily = families.findIndex(({ queueFlags }) => (queueFlags & universal) === universal);
  if (queueFamily < 0) throw new UnsupportedError(`${adapter.name} cannot draw.`, 'Choose another adapter.');

  const [base, ...chained] = new Set([
    ...CORE_FEATURE_STRUCTS,
    ...[...extensions].flatMap((name) => DEVICE_EXTENSIONS[name]?.features ?? []),
  ]);
  const fill = (struct: string): Record<string, boolean> =>
    Object.fromEntries(FEATURE_STRUCTS[struct].filter((name) => features.has(name)).map((name) => [name, true]));
  await vulkan.callAsync('vkCreateDevice', {
    physicalDevice,
    pCreateInfo: {
      pNext: chained.map((sType) => ({ sType, ...fill(sType) }) as ChainedStruct),
      pEnabledFeatures: fill(base),
      ppEnabledExtensionNames: [...extensions],
      pQueueCreateInfos: [{ queueFamilyIndex: queueFamily, pQueuePriorities: [1] }],
    },
  });
  return { ...chosen, extensions, features, queueFamily, timestampBits: families[queueFamily].timestampValidBits };
}
