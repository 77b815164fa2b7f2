// The one-time check that lets filters use an Adreno's weight sampling.
import type { Device } from '../index.js';
import { Chain } from './chain.js';
import { DeviceCache } from './device-cache.js';
import { openInMemory } from './input.js';
import { hasAlpha } from './layout.js';
import type { Settings } from './options.js';
import { blur, convolve } from './steps/neighborhood.js';

const SIDE = 32;
// Odd and even sizes, and no symmetry, so that a shift or a mirror shows.
const LOPSIDED = { width: 4, height: 3, weights: Array.from({ length: 12 }, (_, i) => (i + 1) / 78) };

/** For each device, the check while it runs, and undefined once it has ended. */
const pendingChecks = new WeakMap<Device, Promise<unknown> | undefined>();

/** Noise that is dark and nearly transparent in its first rows, where half floats are at their weakest. */
function testPicture(channels: number): Uint8Array {
  return new Uint8Array(SIDE * SIDE * channels).map((_, i) => {
    const value = Math.imul(i * i + 1, 0x9e3779b1) >>> 24;
    return 1 + (value % (i < 12 * SIDE * channels ? 8 : 255));
  });
}

async function check(settings: Settings, channels: number): Promise<void> {
  const input = openInMemory({ width: SIDE, height: SIDE, channels, data: testPicture(channels) }, Infinity, 'input');
  for (const step of [blur({ sigma: 2 }), convolve(LOPSIDED)]) {
    const chains = [false, true].map((forced) => new Chain(settings, input, [step], forced));
    const [computed, sampled] = await Promise.all(
      chains.map(async (chain) => (await chain.toMemory(input.layout)).data),
    );
    // No right answer is zero, and a driver that runs nothing would give that twice.
    if (!computed.every((value, i) => value > 0 && Math.abs(value - sampled[i]) <= 1)) return;
  }
  DeviceCache.of(settings.gpu).weightSampling[hasAlpha(input.layout) ? 'withAlpha' : 'opaque'] = true;
}

/** Undefined once it is known whether the device's own weight sampling may be used. */
export function pendingSamplingCheck(settings: Settings): Promise<unknown> | undefined {
  const { gpu } = settings;
  if (gpu.imageProcessing.features.textureSampleWeighted !== 'qcom') return undefined;
  if (!pendingChecks.has(gpu)) {
    const checks = [3, 4].map((channels) => check({ ...settings, space: 'linear' }, channels));
    // A driver that fails the check, however it does, is left to the compute kernels.
    const ended = Promise.allSettled(checks).then(() => pendingChecks.set(gpu, undefined));
    pendingChecks.set(gpu, ended);
  }
  return pendingChecks.get(gpu);
}
