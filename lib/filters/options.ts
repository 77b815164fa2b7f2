import { MIB } from '../base/bytes.js';
import { checkBoolean, checkInteger, checkOneOf, checkOptions, expected } from '../base/check.js';
import { Device } from '../index.js';
import { FILTER_LIMITS } from './limits.js';
import type { Budget } from './schedule.js';

/** The options of `filter`. */
export interface FilterOptions {
  /** `'gamma'` filters the sRGB values themselves, as sharp and browsers do. Default: `'linear'`. */
  space?: 'linear' | 'gamma';
  /** Whether an image or pixels hold premultiplied alpha, as blending leaves it. The result then does too, unless it is a file. Default: false. */
  premultiplied?: boolean;
  /** Lets a JPEG or WebP decoder do most of a first `resize` by 6 or more. It is much faster, but not in linear light. Default: false. */
  shrinkOnLoad?: boolean;
  /** The most pixels in the input or in any result. A larger file is refused before it is decoded. Default: 268,435,456. */
  maxPixels?: number;
  /** The most that one piece of a large picture takes on the GPU, where the kernel allows. Default: up to 256 MiB. */
  stripBytes?: number;
}

export interface Settings extends Required<Omit<FilterOptions, 'stripBytes'>> {
  readonly gpu: Device;
  readonly budget: Budget;
}

const OPTIONS = ['space', 'premultiplied', 'shrinkOnLoad', 'maxPixels', 'stripBytes'];
// Operating systems reset a GPU whose job runs for about two seconds. A discrete one needs larger jobs to keep busy.
const MAX_TAPS = { discrete: 2 ** 35, other: 2 ** 32 };

export function checkSettings(gpu: Device, options: FilterOptions): Settings {
  if (!(gpu instanceof Device)) throw expected('gpu', 'a device from `await openDevice()`', gpu);
  const { limits, memoryBytes, type } = gpu.adapter;
  const {
    space = 'linear',
    premultiplied = false,
    shrinkOnLoad = false,
    maxPixels = FILTER_LIMITS.pixels,
    stripBytes = Math.min(256 * MIB, Math.floor(memoryBytes / 16)),
  } = checkOptions(options, '', OPTIONS);
  // Kernels index with signed 32-bit integers, and a binding is whole words.
  const maxBytes = Math.min(limits.maxStorageBufferRange, 2 ** 31 - 4, memoryBytes / 4) & -4;
  return {
    gpu,
    space: checkOneOf(space, 'space', ['linear', 'gamma']),
    premultiplied: checkBoolean(premultiplied, 'premultiplied'),
    shrinkOnLoad: checkBoolean(shrinkOnLoad, 'shrinkOnLoad'),
    maxPixels: checkInteger(maxPixels, 'maxPixels', 1, Number.MAX_SAFE_INTEGER),
    budget: {
      maxBytes,
      preferredBytes: Math.min(maxBytes, checkInteger(stripBytes, 'stripBytes', 4096, Number.MAX_SAFE_INTEGER)),
      maxTaps: type === 'discrete' ? MAX_TAPS.discrete : MAX_TAPS.other,
    },
  };
}
