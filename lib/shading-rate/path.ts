// The interface that nv, khr and emulated implement. rules.ts has already checked whatever a path is given.
import type {
  Adapter,
  DeviceRequirements,
  ExtensionHost,
  GraphicsDraft,
  ImageShape,
  ImageView,
  PassControl,
} from '../core/index.js';
import { combinedRate, PRIMITIVE_CODES, type PrimitiveCombiner } from './combiners.js';
import type { Palette, SampleOrder, ShadingRatePath } from './options.js';
import { ALL_RATES, type ShadingRate } from './rates.js';

/** A pipeline's checked `shadingRate`. `palettes` and `order` are undefined where they are dynamic. */
export interface RateSettings {
  /** A palette for each viewport, padded to `PALETTE_SIZE`. */
  readonly palettes: readonly Palette[] | undefined;
  readonly order: SampleOrder | undefined;
  readonly combiner: PrimitiveCombiner;
  readonly viewports: number;
  readonly samples: number;
}

/** The entries that a pipeline's palettes can have. */
export function entriesOf({ palettes }: RateSettings): ShadingRate[] {
  return [...new Set(palettes?.flat() ?? ALL_RATES)];
}

/** The rates that can take effect in a pipeline's draws. */
export function possibleRates(settings: RateSettings): ShadingRate[] {
  const { combiner, samples } = settings;
  const codes = combiner === 'keep' ? [0] : PRIMITIVE_CODES;
  const rates = entriesOf(settings).flatMap((entry) =>
    codes.map((code) => combinedRate(combiner, entry, code, samples)),
  );
  return [...new Set(rates)];
}

/** One object for the length of a pass, so that a path can key its own state on it. */
export interface RatePass {
  readonly control: PassControl;
  /** The pass's rate image, as a 2D array with one level. */
  readonly rates: ImageView | undefined;
}

/** Records what the coming draws of one pipeline need. */
export type BeforeDraw = (pass: RatePass, palettes: readonly Palette[], order: SampleOrder) => void;

export interface PreparedPipeline {
  /** The path that it took, which may be `'emulated'` on a device that has another. */
  readonly path: ShadingRatePath;
  readonly beforeDraw: BeforeDraw;
}

/** A path on an open device. */
export interface OpenPath {
  /** The `VkImageUsageFlags` of a rate image, beyond being sampled. */
  imageUsage(shape: ImageShape): number;
  /** Completes the state and the shaders of a pipeline that has a shading rate. */
  prepare(draft: GraphicsDraft, settings: RateSettings): Promise<PreparedPipeline>;
  /** The coarsest rate within this one that the hardware shades itself. Without it, every rate stays as it is. */
  fit?(rate: ShadingRate, samples: number): ShadingRate;
  /** Runs for every graphics pipeline, with a shading rate or without. */
  prepareAny?(draft: GraphicsDraft): void;
}

export interface Path {
  readonly requirements: DeviceRequirements;
  /** Enabled too, where the adapter has them. `features` are those that the caller asked for. */
  optional(features: readonly string[]): DeviceRequirements;
  /** Any further test of an adapter that meets the requirements. */
  suits?(adapter: Adapter): boolean;
  open(host: ExtensionHost): OpenPath;
}
