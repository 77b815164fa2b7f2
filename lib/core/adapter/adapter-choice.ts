// Finds the machine's adapters, and picks one.
import { types } from 'node:util';
import { expected, isRecord, show } from '../../base/check.js';
import { UnsupportedError, VulkanError, withCallerStack } from '../../base/errors.js';
import {
  createInstance,
  type DriverSource,
  driverSources,
  tryLoad,
  type Vulkan,
  VULKAN_1_3,
} from '../../binding/index.js';
import { diagnoseDrivers, isOutdatedLavapipe, NO_DRIVER_REMEDY } from '../../runtime/index.js';
import { type Adapter, type AdapterIdentity, identifyAdapter, versionText } from './adapter.js';

/** Part of a name in any case, a pattern, `'software'`, `'hardware'`, or an entry of `listAdapters()`. */
export type AdapterSelector = string | RegExp | Adapter;

export interface ChosenAdapter {
  readonly vulkan: Vulkan;
  readonly identity: AdapterIdentity;
}

const PREFERENCE: Adapter['type'][] = ['discrete', 'integrated', 'virtual', 'other', 'software'];

const isUsable = ({ apiVersion }: AdapterIdentity): boolean => apiVersion >= VULKAN_1_3;
const isHardware = ({ type }: Pick<Adapter, 'type'>): boolean => type !== 'software';
const isSame = (a: Pick<Adapter, 'uuid' | 'name' | 'driver'>, b: typeof a): boolean =>
  a.uuid === b.uuid && a.name === b.name && a.driver === b.driver;

function bestFirst(a: Pick<Adapter, 'type' | 'driver'>, b: typeof a): number {
  const byType = PREFERENCE.indexOf(a.type) - PREFERENCE.indexOf(b.type);
  return byType || Number(isOutdatedLavapipe(a)) - Number(isOutdatedLavapipe(b));
}

function matcher(selector: AdapterSelector | undefined): (identity: AdapterIdentity) => boolean {
  if (selector === undefined) return () => true;
  if (selector === 'hardware') return isHardware;
  if (selector === 'software') return (identity) => !isHardware(identity);
  if (typeof selector === 'string') return ({ name }) => name.toLowerCase().includes(selector.toLowerCase());
  if (types.isRegExp(selector)) return ({ name }) => name.search(selector) >= 0;
  if (isRecord(selector) && typeof selector.uuid === 'string') return (identity) => isSame(identity, selector);
  throw expected('adapter', "a name, a pattern, 'software', 'hardware' or an adapter from listAdapters()", selector);
}

async function identifyAll(vulkan: Vulkan): Promise<AdapterIdentity[]> {
  try {
    const { pPhysicalDevices } = await vulkan.callAsync('vkEnumeratePhysicalDevices', {});
    return pPhysicalDevices.map((handle) => identifyAdapter(vulkan, handle)).sort(bestFirst);
  } catch (error) {
    // The loader's answer when its drivers load but find no device.
    if (error instanceof VulkanError && error.result === 'VK_ERROR_INITIALIZATION_FAILED') return [];
    throw error;
  }
}

function brokenDriver(): UnsupportedError | undefined {
  const fault = diagnoseDrivers(tryLoad);
  return fault && new UnsupportedError(fault.missing, fault.remedy);
}

function noMatch(selector: AdapterSelector | undefined, seen: readonly AdapterIdentity[]): UnsupportedError {
  if (seen.length === 0) return new UnsupportedError('No Vulkan driver was found.', NO_DRIVER_REMEDY);
  const found = seen.map(({ name, apiVersion }) => `${name} (Vulkan ${versionText(apiVersion)})`).join(', ');
  const wanted = selector === undefined ? 'was found' : `matches ${show(selector)}`;
  const remedy = selector === 'software' || !seen.some(isUsable) ? NO_DRIVER_REMEDY : 'Choose one of those.';
  return new UnsupportedError(`No adapter with Vulkan 1.3 ${wanted}. This machine has: ${found}.`, remedy);
}

export async function chooseAdapter(option: AdapterSelector | undefined, validation: boolean): Promise<ChosenAdapter> {
  const selector = option ?? (process.env.SCORIA_ADAPTER || undefined);
  const matches = matcher(selector);
  const sources: DriverSource[] = selector === 'software' ? driverSources().reverse() : driverSources();
  const seen: AdapterIdentity[] = [];
  for (const source of sources) {
    const vulkan = await createInstance(source, validation);
    if (!vulkan) continue;
    try {
      const identities = await identifyAll(vulkan);
      seen.push(...identities.filter((identity) => !seen.some((other) => isSame(identity, other))));
      const chosen = identities.filter(isUsable).find(matches);
      // Falling back to software must not hide a GPU whose driver is broken.
      const fault = chosen && selector === undefined && !isHardware(chosen) ? brokenDriver() : undefined;
      if (fault) throw fault;
      // The fetched source shows the system's drivers too, so an outdated one is still found there.
      const mayBeBettered = chosen && isOutdatedLavapipe(chosen) && source === 'system' && source !== sources.at(-1);
      if (chosen && !mayBeBettered) return { vulkan, identity: chosen };
    } catch (error) {
      await vulkan.close();
      throw error;
    }
    await vulkan.close();
  }
  throw (selector === 'software' || seen.some(isHardware) ? undefined : brokenDriver()) ?? noMatch(selector, seen);
}

/** Every adapter with Vulkan 1.3, the best first. */
export function listAdapters(): Promise<Adapter[]> {
  return withCallerStack(async () => {
    const { describeAdapter } = await import('./adapter-description.js');
    const adapters: Adapter[] = [];
    for (const source of driverSources()) {
      const vulkan = await createInstance(source, false);
      if (!vulkan) continue;
      try {
        const identities = (await identifyAll(vulkan)).filter(isUsable);
        const unseen = identities.filter((identity) => !adapters.some((adapter) => isSame(adapter, identity)));
        for (const { adapter, readFormats } of unseen.map((identity) => describeAdapter(vulkan, identity))) {
          readFormats();
          adapters.push(adapter);
        }
      } finally {
        await vulkan.close();
      }
    }
    return adapters.sort(bestFirst);
  });
}
