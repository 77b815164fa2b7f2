// What each feature, extension and SPIR-V capability needs.
import type { XmlElement } from '@rgrove/parse-xml';
import { union } from './emit-types.js';
import { nameOf, type Registry, select } from './registry.js';

const CORE_FEATURES = ['', 'Vulkan11', 'Vulkan12', 'Vulkan13'].map((version) => `VkPhysicalDevice${version}Features`);
const BASELINE = /_VERSION_1_[0-3]$/;

function featuresOf(registry: Registry, struct: string): string[] {
  return (registry.structs.get(struct)?.members ?? []).filter((m) => m.type === 'VkBool32').map((m) => m.name);
}

/** The extensions that a `depends` expression names, less those that Vulkan 1.3 includes. */
function dependenciesOf(extension: XmlElement, needed: ReadonlySet<string>): string[] {
  const terms = extension.attributes.depends?.match(/\w+/g) ?? [];
  return [...new Set(terms)].filter((term) => needed.has(term));
}

/** An `<enable>` element, in the form that SPIRV_ENABLERS describes below. */
function enabler(registry: Registry, { attributes }: XmlElement): string[] {
  if (attributes.version) return BASELINE.test(attributes.version) ? [''] : [];
  if (attributes.property && attributes.value !== 'VK_TRUE') {
    const bit = [...registry.enums.values()].find((values) => values.has(attributes.value));
    return [`${attributes.member}&${bit?.get(attributes.value)}`];
  }
  return [attributes.property ? `${attributes.member}&1` : (attributes.feature ?? attributes.extension ?? '')];
}

export function emitFeatures(registry: Registry): string {
  const structs = Object.fromEntries(CORE_FEATURES.map((name) => [name, featuresOf(registry, name)]));
  const coreNames = new Set(Object.values(structs).flat());
  const beyondBaseline = registry.extensions.filter(
    ({ attributes }) => attributes.type === 'device' && !BASELINE.test(attributes.promotedto ?? ''),
  );
  const names = new Set(beyondBaseline.map(nameOf));
  const extensions: Record<string, Record<'depends' | 'features' | 'properties', string[]>> = {};
  for (const extension of beyondBaseline) {
    const extending = (base: string): string[] =>
      select(extension, 'require', 'type')
        .map((type) => registry.resolveAlias(nameOf(type)))
        .filter((type) => registry.structs.get(type)?.extends.includes(base));
    const features = extending('VkPhysicalDeviceFeatures2').filter(
      (type) => !featuresOf(registry, type).every((feature) => coreNames.has(feature)),
    );
    for (const struct of features) structs[struct] = featuresOf(registry, struct);
    const properties = extending('VkPhysicalDeviceProperties2');
    extensions[nameOf(extension)] = { depends: dependenciesOf(extension, names), features, properties };
  }
  const spirv: Record<string, string[]> = {};
  const capabilities = select(registry.root, 'spirvcapabilities', 'spirvcapability');
  for (const element of [...capabilities, ...select(registry.root, 'spirvextensions', 'spirvextension')]) {
    spirv[nameOf(element)] = select(element, 'enable').flatMap((enable) => enabler(registry, enable));
  }
  // V8 reads JSON faster than the same object as source.
  const parsed = (value: unknown): string => `JSON.parse('${JSON.stringify(value)}')`;
  const propertyStructs = new Set(Object.values(extensions).flatMap(({ properties }) => properties));

  return `/* eslint-disable */
import type * as types from './types.js';
/** The properties of every extension, side by side. */
export type ExtensionProperties = ${[...propertyStructs].map((name) => `types.${name}`).join(' & ')};
/** A device feature, by its field name in Vulkan. */
export type FeatureName = ${union(new Set(Object.values(structs).flat()))};
export const CORE_FEATURE_STRUCTS: readonly string[] = ${JSON.stringify(CORE_FEATURES)};
/** The features in each feature struct. */
export const FEATURE_STRUCTS: Readonly<Record<string, FeatureName[]>> = ${parsed(structs)};
/** The device extensions beyond Vulkan 1.3, with what they depend on and their feature and property structs. */
export const DEVICE_EXTENSIONS: Readonly<Partial<Record<string, Record<'depends' | 'features' | 'properties', string[]>>>> = ${parsed(extensions)};
/**
 * What enables each SPIR-V capability or extension; any one will do. An entry is a feature, a device extension,
 * \`property&mask\`, or empty where Vulkan 1.3 is enough.
 */
export const SPIRV_ENABLERS: Readonly<Partial<Record<string, string[]>>> = ${parsed(spirv)};
`;
}
