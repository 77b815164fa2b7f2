// The hidden bindings through which a rewritten shader learns the state of a draw.
import { memoize } from '../../base/memoize.js';
import type { ExtensionHost, GraphicsDraft } from '../../core/index.js';
import { unusedBinding } from '../../shader/index.js';
import type { Palette, SampleOrder } from '../options.js';
import type { BeforeDraw, RateSettings } from '../path.js';
import { COARSE_RATES, finalRate, RATES, rateOfCode, sizeCode } from '../rates.js';
import { bitsOf } from '../sample-order.js';
import fragment from './fragment.glsl';
import parameters from './parameters.glsl';
import type { Defines } from './wrapper.js';

/** What the routines of every fragment wrapper start with. */
export const FRAGMENT_GLSL = `#version 450\n${parameters}${fragment}`;

const SIZE_CODES = 11;
const ORDER_WORDS = SIZE_CODES * 4;
const VIEWPORT_WORDS = 16;

function isWrittenBeforeRasterizer({ shaders }: GraphicsDraft, builtIn: string): boolean {
  return shaders.findLast(({ stage }) => stage !== 'fragment')?.reflection.builtIns.has(builtIn) ?? false;
}

/** How many of a pipeline's viewports its draws can reach: just the first, unless it writes `gl_ViewportIndex`. */
export function reachableViewports(draft: GraphicsDraft, viewports: number): number {
  return isWrittenBeforeRasterizer(draft, 'ViewportIndex') ? viewports : 1;
}

/** Whether a pipeline's draws can reach a layer other than the first, by views or by `gl_Layer`. */
export function picksLayer(draft: GraphicsDraft): boolean {
  return draft.views > 1 || isWrittenBeforeRasterizer(draft, 'Layer');
}

/** The macros that `FRAGMENT_GLSL` needs. */
export function parameterDefines(
  draft: GraphicsDraft,
  { viewports, samples }: Pick<RateSettings, 'viewports' | 'samples'>,
): Defines {
  const free = unusedBinding(draft.shaders);
  return {
    PARAMETERS_BINDING: free,
    IMAGE_BINDING: free + 1,
    SAMPLES: samples,
    VIEWPORTS: reachableViewports(draft, viewports),
    LAYERED: picksLayer(draft),
    HAS_VIEWS: draft.views > 1,
  };
}

/** A palette's entries at a sample count, as `Viewport.palette` holds them. */
function packPalette(palette: Palette, samples: number): Uint8Array {
  return Uint8Array.from(palette, (entry) => {
    const rate = finalRate(entry, samples);
    return sizeCode(rate) | ((32 - Math.clz32(RATES[rate].invocations)) << 4);
  });
}

/** `orders` in parameters.glsl. */
function packOrders(order: SampleOrder, samples: number): Uint32Array {
  const words = new Uint32Array(ORDER_WORDS);
  for (const rate of ['1x1', ...COARSE_RATES] as const) {
    if (finalRate(rate, samples) !== rate) continue;
    bitsOf(order, rate, samples).forEach((bit, i) => (words[sizeCode(rate) * 4 + (i >> 3)] |= bit << (4 * (i & 7))));
  }
  for (let code = 0; code < SIZE_CODES; code++) words[code * 4 + 2] = sizeCode(finalRate(rateOfCode(code), samples));
  return words;
}

/** The first and the last edge of the pixels that a viewport touches along one axis, within the scissor and the target. */
function drawnRange(start: number, size: number, scissorStart: number, scissorSize: number, limit: number): number[] {
  const edges = [Math.floor(Math.min(start, start + size)), Math.ceil(Math.max(start, start + size))];
  return edges.map((edge) => Math.min(Math.max(edge, scissorStart), scissorStart + scissorSize, limit));
}

/** What is bound in a pass with no rate image: one texel, of index 0. */
const noRatesOf = memoize((host: ExtensionHost) =>
  host.createImage({ width: 1, height: 1, format: 'r8uint', usage: ['sampled'] }),
);

/** Makes the function that binds one pipeline's parameters. */
export function parameterBinder(host: ExtensionHost, samples: number): BeforeDraw {
  const noRates = noRatesOf(host);
  let packed: { order: SampleOrder; words: Uint32Array } | undefined;
  return ({ control, rates }, palettes, order) => {
    if (packed?.order !== order) packed = { order, words: packOrders(order, samples) };
    const words = new Uint32Array(ORDER_WORDS + VIEWPORT_WORDS * palettes.length);
    const [floats, bytes] = [new Float32Array(words.buffer), new Uint8Array(words.buffer)];
    const at = (viewport: number): number => ORDER_WORDS + VIEWPORT_WORDS * viewport;
    words.set(packed.words);
    for (const [i, palette] of palettes.entries()) bytes.set(packPalette(palette, samples), (at(i) + 12) * 4);
    control.viewports.forEach(({ viewport: { x, y, width, height, minDepth, maxDepth }, scissor }, i) => {
      const [left, right] = drawnRange(x, width, scissor.x, scissor.width, control.targets.width);
      const [top, bottom] = drawnRange(y, height, scissor.y, scissor.height, control.targets.height);
      floats.set([width / 2, height / 2, x + width / 2, y + height / 2], at(i));
      words.set([left, top, right, bottom], at(i) + 4);
      floats.set([minDepth, maxDepth - minDepth], at(i) + 8);
    });
    control.bind({ scoria_Rates: bytes, scoria_rateImage: rates ?? noRates });
  };
}
