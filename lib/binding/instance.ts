// Creates a Vulkan instance: the loader, the drivers that it should see, and the validation layer.
import { delimiter } from 'node:path';
import { UnsupportedError, VulkanError } from '../base/errors.js';
import { locateRuntime, NO_LAYER_REMEDY, NO_LOADER_REMEDY } from '../runtime/index.js';
import { addon, type Vulkan } from './addon.js';
import * as vk from './vk.js';
import type { ChainedStruct } from './generated/types.js';

export const VULKAN_1_3 = (1 << 22) | (3 << 12);
// Loaders before this, such as Ubuntu 22.04's, ignore VK_ADD_DRIVER_FILES and VK_ADD_LAYER_PATH.
const READS_ADDED_PATHS = VULKAN_1_3 | 207;
const DEBUG_UTILS = 'VK_EXT_debug_utils';
const PORTABILITY = 'VK_KHR_portability_enumeration';
const LAYER = 'VK_LAYER_KHRONOS_validation';
const LAYER_SETTINGS = { validate_sync: 1, syncval_shader_accesses_heuristic: 1, enable_message_limit: 0 };

/** The system's own drivers, or those and the software driver that set-up fetched. */
export type DriverSource = 'system' | 'fetched';

/** The reason why a library does not load, or undefined if it does. */
export function tryLoad(library: string): string | undefined {
  const exports = addon();
  try {
    exports.loadLibrary(library);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** The first loader that opens or, if it must be shown fetched parts, the first that is new enough for that. */
async function openLoader(showsFetched: boolean): Promise<Vulkan> {
  const { loaders } = locateRuntime();
  const open = (library: string): Vulkan => new (addon().Vulkan)(addon().loadLibrary(library, 'vkGetInstanceProcAddr'));
  let tooOld: string | undefined;
  for (const library of loaders) {
    if (tryLoad(library) !== undefined) continue;
    const vulkan = open(library);
    if (!showsFetched || vulkan.call('vkEnumerateInstanceVersion', {}).pApiVersion >= READS_ADDED_PATHS) return vulkan;
    await vulkan.close();
    tooOld ??= library;
  }
  if (tooOld !== undefined) return open(tooOld);
  throw new UnsupportedError(`No Vulkan loader could be opened (${tryLoad(loaders[0])}).`, NO_LOADER_REMEDY);
}

/** A user who names drivers to the loader gets those alone. */
export function driverSources(): DriverSource[] {
  const named = process.env.VK_DRIVER_FILES ?? process.env.VK_ICD_FILENAMES;
  return named === undefined && locateRuntime().softwareManifest !== undefined ? ['system', 'fetched'] : ['system'];
}

/** Adds to one of the loader's search paths. Older loaders offer no other way to be shown a driver or a layer. */
function showLoader(variable: string, path: string | undefined): void {
  if (path === undefined) return;
  const others = process.env[variable]?.split(delimiter) ?? [];
  addon().setEnvironment(variable, [...new Set([...others, path])].join(delimiter));
}

function layerSettings(): ChainedStruct {
  const pSettings = Object.entries(LAYER_SETTINGS).map(([pSettingName, value]) => ({
    pLayerName: LAYER,
    pSettingName,
    type: vk.LAYER_SETTING_TYPE_BOOL32_EXT,
    pValues: Uint8Array.of(value, 0, 0, 0),
    valueCount: 1,
  }));
  return { sType: 'VkLayerSettingsCreateInfoEXT', pSettings };
}

/** A driver that is layered on another API, such as MoltenVK, is listed only to an instance that asks for it. */
async function startInstance(vulkan: Vulkan, validation: boolean, portability = true): Promise<void> {
  try {
    await vulkan.callAsync('vkCreateInstance', {
      pCreateInfo: {
        pNext: validation ? [layerSettings()] : [],
        flags: portability ? vk.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
        pApplicationInfo: { pEngineName: 'scoria', apiVersion: VULKAN_1_3 },
        ppEnabledLayerNames: validation ? [LAYER] : [],
        ppEnabledExtensionNames: [...(validation ? [DEBUG_UTILS] : []), ...(portability ? [PORTABILITY] : [])],
      },
    });
  } catch (error) {
    // Loaders before 1.3.216 lack the extension, and list such drivers anyway. Asking first would load every driver twice.
    if (!portability || !(error instanceof VulkanError) || error.result !== 'VK_ERROR_EXTENSION_NOT_PRESENT')
      throw error;
    await startInstance(vulkan, validation, false);
  }
}

/** Undefined where `source` has no driver. */
export async function createInstance(source: DriverSource, validation: boolean): Promise<Vulkan | undefined> {
  const runtime = locateRuntime();
  const manifest = source === 'fetched' ? runtime.softwareManifest : undefined;
  const layers = validation ? runtime.layerDirectory : undefined;
  const vulkan = await openLoader((manifest ?? layers) !== undefined);
  showLoader('VK_ADD_DRIVER_FILES', manifest);
  showLoader('VK_ADD_LAYER_PATH', layers);
  try {
    await startInstance(vulkan, validation);
  } catch (cause) {
    await vulkan.close();
    const result = cause instanceof VulkanError ? cause.result : undefined;
    if (result === 'VK_ERROR_INCOMPATIBLE_DRIVER') return undefined;
    if (result !== 'VK_ERROR_LAYER_NOT_PRESENT') throw cause;
    throw new UnsupportedError(`Khronos' validation layer (${LAYER}) could not be loaded.`, NO_LAYER_REMEDY, { cause });
  }
  if (validation) {
    vulkan.call('vkCreateDebugUtilsMessengerEXT', {
      pCreateInfo: {
        messageSeverity:
          vk.DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | vk.DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType: vk.DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        ...vulkan.messageSink(),
      },
    });
  }
  return vulkan;
}
