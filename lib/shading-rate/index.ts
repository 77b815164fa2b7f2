// VK_NV_shading_rate_image, with the same pixels on every device.
//
// The rules are checked once, above the paths. `nv` is the extension itself. `khr` resolves palettes into an attachment
// of VK_KHR_fragment_shading_rate and permutes mask bits in the shader. `emulated` rasterizes at full rate, and has each
// pixel compute the result of its coarse fragment; it also takes the pipelines that `khr` cannot do exactly.
import { isDeepStrictEqual } from 'node:util';
import { checkOneOf } from '../base/check.js';
import { UnsupportedError } from '../base/errors.js';
import type { FeatureName } from '../binding/index.js';
import type { Adapter, DeviceRequirements, Extension, ExtensionHost } from '../core/index.js';
import { emulated } from './emulated/index.js';
import { createExtension } from './extension.js';
import { khr } from './khr/index.js';
import { nv } from './nv.js';
import type { Palette, ShadingRatePath } from './options.js';
import type { OpenPath, Path } from './path.js';
import { MAX_COARSE_SAMPLES, ORDER_SAMPLE_COUNTS, PALETTE_SIZE, TEXEL_SIZE } from './rates.js';
import { checkPalette, featureConflict } from './rules.js';

export type { ShadingRatePath };

/** What `gpu.shadingRate` says. The limits are the same on every path. */
export interface ShadingRateInfo {
  readonly path: ShadingRatePath;
  /** The pixels that one texel of a rate image governs. */
  readonly texelSize: { readonly width: number; readonly height: number };
  /** The most entries in a palette. */
  readonly paletteSize: number;
  /** The most samples in one fragment, over all its pixels. */
  readonly maxCoarseSamples: number;
  /**
   * Each entry as the coarsest one within it that the hardware shades itself, so that a pipeline with `samples`
   * (default: 1) needs no emulation for it. On `'nv'` and `'emulated'`, the entries stay as they are.
   * @example gpu.shadingRate.fitPalette(['1x1', '2x2', '4x4']); // ['1x1', '2x2', '2x2'] on AMD's RDNA 2
   */
  fitPalette(palette: Palette, samples?: number): Palette;
}

export interface ChosenShadingRate {
  readonly requirements: DeviceRequirements;
  attach(host: ExtensionHost): { extension: Extension; info: ShadingRateInfo };
}

/** In order of preference. */
const PATHS: Readonly<Record<ShadingRatePath, Path>> = { nv, khr, emulated };
const NAMES = Object.keys(PATHS) as ShadingRatePath[];

/** Those of the extensions and features that the adapter has. */
function supported(adapter: Adapter, wanted: DeviceRequirements): DeviceRequirements {
  return {
    extensions: wanted.extensions.filter((name) => adapter.extensions.has(name)),
    features: wanted.features.filter((name) => adapter.features.has(name as FeatureName)),
  };
}

function hasPath(adapter: Adapter, path: Path): boolean {
  return isDeepStrictEqual(supported(adapter, path.requirements), path.requirements) && path.suits?.(adapter) !== false;
}

function describe(path: ShadingRatePath, open: OpenPath): ShadingRateInfo {
  const info: ShadingRateInfo = {
    path,
    texelSize: Object.freeze({ width: TEXEL_SIZE, height: TEXEL_SIZE }),
    paletteSize: PALETTE_SIZE,
    maxCoarseSamples: MAX_COARSE_SAMPLES,
    fitPalette(palette, samples = 1) {
      checkPalette(palette, 'palette');
      checkOneOf(samples, 'samples', ORDER_SAMPLE_COUNTS);
      return palette.map((rate) => open.fit?.(rate, samples) ?? rate);
    },
  };
  // With the method hidden, the object can be cloned or compared as plain data.
  return Object.freeze(Object.defineProperty(info, 'fitPalette', { enumerable: false }));
}

/** `features` are those that the caller asked for, which may rule a path out. */
export function chooseShadingRate(
  adapter: Adapter,
  option: ShadingRatePath | 'auto' = 'auto',
  features: readonly string[] = [],
): ChosenShadingRate {
  const conflictOf = (name: ShadingRatePath): Error | undefined =>
    featureConflict([...features, ...PATHS[name].requirements.features]);
  const available = NAMES.filter((name) => hasPath(adapter, PATHS[name]));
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
  const { extensions, features: extras } = supported(adapter, PATHS[path].optional(features));
  return {
    requirements: {
      extensions: [...requirements.extensions, ...extensions],
      features: [...requirements.features, ...extras],
    },
    attach(host) {
      const open = PATHS[path].open(host);
      return { extension: createExtension(host, open), info: describe(path, open) };
    },
  };
}
