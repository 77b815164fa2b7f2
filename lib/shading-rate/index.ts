// VK_NV_shading_rate_image, with the same pixels on every device.
//
// The rules are checked once, above the paths. `nv` is the extension itself. `khr` resolves palettes into an attachment
// of VK_KHR_fragment_shading_rate and permutes mask bits in the shader. `emulated` rasterizes at full rate, and has each
// pixel compute the result of its coarse fragment; it also takes the pipelines that `khr` cannot do exactly.
import { checkOneOf } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import type { FeatureName } from '../binding/index.js';
import type { Adapter, DeviceRequirements, Extension, ExtensionHost } from '../core/index.js';
import { emulated } from './emulated/index.js';
import { createExtension } from './extension.js';
import { khr } from './khr/index.js';
import { nv } from './nv.js';
import type { Path } from './path.js';
import { MAX_COARSE_SAMPLES, PALETTE_SIZE, TEXEL_SIZE } from './rates.js';
import { featureConflict } from './rules.js';

/** How a device does shading rates: by NVIDIA's extension, by the portable one, or in rewritten shaders. */
export type ShadingRatePath = 'nv' | 'khr' | 'emulated';

/** What `gpu.shadingRate` says. The limits are the same on every path. */
export interface ShadingRateInfo {
  readonly path: ShadingRatePath;
  /** The pixels that one texel of a rate image governs. */
  readonly texelSize: { readonly width: number; readonly height: number };
  /** The most entries in a palette. */
  readonly paletteSize: number;
  /** The most samples in one fragment, over all its pixels. */
  readonly maxCoarseSamples: number;
}

export interface ChosenShadingRate {
  readonly requirements: DeviceRequirements;
  attach(host: ExtensionHost): { extension: Extension; info: ShadingRateInfo };
}

/** The best first. */
const PATHS: Readonly<Record<ShadingRatePath, Path>> = { nv, khr, emulated };
const NAMES = Object.keys(PATHS) as ShadingRatePath[];

function has(adapter: Adapter, path: Path): boolean {
  const { extensions, features } = path.requirements;
  return (
    extensions.every((name) => adapter.extensions.has(name)) &&
    features.every((name) => adapter.features.has(name as FeatureName)) &&
    path.suits?.(adapter) !== false
  );
}

/** `features` are those that the caller asked for, which may rule a path out. */
export function chooseShadingRate(
  adapter: Adapter,
  option: ShadingRatePath | 'auto' = 'auto',
  features: readonly string[] = [],
): ChosenShadingRate {
  const conflictOf = (name: ShadingRatePath): Error | undefined =>
    featureConflict([...features, ...PATHS[name].requirements.features]);
  const available = NAMES.filter((name) => has(adapter, PATHS[name]));
  const asked = checkOneOf(option, 'shadingRate', ['auto', ...NAMES] as const);
  const path = asked === 'auto' ? (available.find((name) => !conflictOf(name)) ?? 'emulated') : asked;
  const conflict = conflictOf(path);
  if (conflict) throw conflict;
  const { requirements } = PATHS[path];
  if (!available.includes(path)) {
    throw new UnsupportedError(
      `${adapter.name} lacks the shading-rate path '${path}', which needs ${requirements.extensions[0]}.`,
      `Leave \`shadingRate\` out, or choose '${available.join("' or '")}'.`,
    );
  }
  const texelSize = Object.freeze({ width: TEXEL_SIZE, height: TEXEL_SIZE });
  const info = Object.freeze({ path, texelSize, paletteSize: PALETTE_SIZE, maxCoarseSamples: MAX_COARSE_SAMPLES });
  return { requirements, attach: (host) => ({ extension: createExtension(host, PATHS[path].open(host)), info }) };
}
