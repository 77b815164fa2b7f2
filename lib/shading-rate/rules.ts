// The valid-usage rules of VK_NV_shading_rate_image, for every path. Each check returns a copy of what it accepted.
import {
  checkArray,
  checkInteger,
  checkOneOf,
  checkOptions,
  childPath,
  expected,
  quoteAll,
  show,
} from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { checkNoSwizzle, checkViewRange, ImageView } from '../core/image-checks.js';
import type { ExtensionHost, ImageShape, Image } from '../core/index.js';
import { COMBINERS, type PrimitiveCombiner } from './combiners.js';
import type { CustomSampleOrder, Palette, SampleLocation, SampleOrder, ShadingRateState } from './options.js';
import type { RateSettings } from './path.js';
import {
  ALL_RATES,
  COARSE_RATES,
  MAX_COARSE_SAMPLES,
  ORDER_SAMPLE_COUNTS,
  PALETTE_SIZE,
  RATES,
  type ShadingRate,
} from './rates.js';

const ORDER_STATE = 'VUID-VkPipelineViewportCoarseSampleOrderStateCreateInfoNV';
const CUSTOM_ORDER = 'VUID-VkCoarseSampleOrderCustomNV';
const PALETTE_STATE = 'VUID-VkPipelineViewportShadingRateImageStateCreateInfoNV';
const SET_PALETTE = 'VUID-vkCmdSetViewportShadingRatePaletteNV';
const BIND_IMAGE = 'VUID-vkCmdBindShadingRateImageNV-imageView';

const NAMED_ORDERS = ['default', 'pixel-major', 'sample-major'];
/** Far more than there are sizes and sample counts, so that a repeat is what gets reported. */
const MAX_CUSTOM_ORDERS = 1024;

export function checkLocation(given: SampleLocation, rate: ShadingRate, samples: number, path: string): SampleLocation {
  const { pixelX, pixelY, sample } = checkOptions(given, path, ['pixelX', 'pixelY', 'sample']);
  const below = (value: number, name: string, count: number, rule: string): number =>
    checkInteger(value, `${path}.${name}`, 0, count - 1, `VUID-VkCoarseSampleLocationNV-${name}-${rule}`);
  return {
    pixelX: below(pixelX, 'pixelX', RATES[rate].width, '02078'),
    pixelY: below(pixelY, 'pixelY', RATES[rate].height, '02079'),
    sample: below(sample, 'sample', samples, '02080'),
  };
}

export function checkCustomOrder(order: CustomSampleOrder, path: string): CustomSampleOrder {
  checkOptions(order, path, ['shadingRate', 'sampleCount', 'sampleLocations']);
  const [ratePath, countPath, listPath] = ['shadingRate', 'sampleCount', 'sampleLocations'].map((key) =>
    childPath(path, key),
  );
  const shadingRate = checkOneOf(order.shadingRate, ratePath, COARSE_RATES, `${CUSTOM_ORDER}-shadingRate-02073`);
  const sampleCount = checkOneOf(
    order.sampleCount,
    countPath,
    ORDER_SAMPLE_COUNTS,
    `${CUSTOM_ORDER}-sampleCount-02074`,
  );
  const count = RATES[shadingRate].width * RATES[shadingRate].height * sampleCount;
  const given = checkArray(order.sampleLocations, listPath, count, count, `${CUSTOM_ORDER}-sampleLocationCount-02075`);
  if (count > MAX_COARSE_SAMPLES) {
    const problem = `${shadingRate} at ${sampleCount} samples makes ${count}, but a fragment holds at most ${MAX_COARSE_SAMPLES}`;
    throw new ValidationError(listPath, problem, [`${CUSTOM_ORDER}-sampleLocationCount-02076`]);
  }
  const sampleLocations = given.map((each, i) => checkLocation(each, shadingRate, sampleCount, `${listPath}[${i}]`));
  const keys = sampleLocations.map(({ pixelX, pixelY, sample }) => `sample ${sample} of pixel (${pixelX}, ${pixelY})`);
  checkDistinct(keys, listPath, `${CUSTOM_ORDER}-pSampleLocations-02077`);
  return { shadingRate, sampleCount, sampleLocations };
}

function checkDistinct(keys: readonly string[], path: string, vuid: string): void {
  keys.forEach((key, i) => {
    const first = keys.indexOf(key);
    if (first < i) throw new ValidationError(`${path}[${i}]`, `entry ${first} is already for ${key}`, [vuid]);
  });
}

export function checkSampleOrder(
  order: SampleOrder,
  path: string,
  repeatRule = `${ORDER_STATE}-pCustomSampleOrders-02234`,
): SampleOrder {
  if (typeof order === 'string' && NAMED_ORDERS.includes(order)) return order;
  if (!Array.isArray(order)) throw expected(path, `${quoteAll(NAMED_ORDERS)} or an array of custom orders`, order);
  const orders = checkArray<CustomSampleOrder>(order, path, 0, MAX_CUSTOM_ORDERS).map((each, i) =>
    checkCustomOrder(each, `${path}[${i}]`),
  );
  const keys = orders.map(({ shadingRate, sampleCount }) => `${shadingRate} with a sampleCount of ${sampleCount}`);
  checkDistinct(keys, path, repeatRule);
  return orders;
}

export function checkDynamicOrder(order: SampleOrder): SampleOrder {
  return checkSampleOrder(order, 'sampleOrder', 'VUID-vkCmdSetCoarseSampleOrderNV-pCustomSampleOrders-02235');
}

/** Also pads the palette to full length, since Vulkan leaves an index past the end undefined. */
export function checkPalette(palette: Palette, path: string): Palette {
  const vuid = 'VUID-VkShadingRatePaletteNV-shadingRatePaletteEntryCount-02071';
  const rates = checkArray(palette, path, 1, PALETTE_SIZE, vuid);
  rates.forEach((rate, i) => checkOneOf(rate, `${path}[${i}]`, ALL_RATES));
  return Array.from({ length: PALETTE_SIZE }, (_, i) => rates.at(i) ?? '1x1');
}

function isPaletteList(value: Palette | readonly Palette[]): value is readonly Palette[] {
  return Array.isArray(value) && Array.isArray(value[0]);
}

function checkPaletteList(list: readonly Palette[], path: string, most: number, vuid: string): Palette[] {
  return checkArray(list, path, 1, most, vuid).map((palette, i) => checkPalette(palette, `${path}[${i}]`));
}

function checkStaticPalettes(host: ExtensionHost, palette: Palette | readonly Palette[], viewports: number): Palette[] {
  const path = 'shadingRate.palette';
  if (!isPaletteList(palette)) return Array<Palette>(viewports).fill(checkPalette(palette, path));
  const rule = host.features.has('multiViewport') ? '02055' : '02054';
  const palettes = checkPaletteList(palette, path, host.limits.maxViewports, `${PALETTE_STATE}-viewportCount-${rule}`);
  if (palettes.length >= viewports) return palettes.slice(0, viewports);
  const problem = `expected a palette for each of the ${viewports} viewports, received ${palettes.length}`;
  throw new ValidationError(path, problem, [`${PALETTE_STATE}-shadingRateImageEnable-02056`]);
}

/** Writes the palettes that a command sets into `palettes`, by viewport. */
export function setDynamicPalettes(
  { limits, features }: ExtensionHost,
  palettes: (Palette | undefined)[],
  given: Palette | readonly Palette[],
  firstViewport: number | undefined,
): void {
  const several = features.has('multiViewport');
  const firstRule = `${SET_PALETTE}-firstViewport-${several ? '02067' : '02068'}`;
  const first = checkInteger(firstViewport ?? 0, 'firstViewport', 0, limits.maxViewports - 1, firstRule);
  const list = isPaletteList(given)
    ? checkPaletteList(
        given,
        'palette',
        limits.maxViewports - first,
        several ? firstRule : `${SET_PALETTE}-viewportCount-02069`,
      )
    : Array<Palette>(firstViewport === undefined ? limits.maxViewports : 1).fill(checkPalette(given, 'palette'));
  list.forEach((palette, i) => (palettes[first + i] = palette));
}

export function checkState(
  host: ExtensionHost,
  state: ShadingRateState,
  viewports: number,
  samples: number,
): RateSettings {
  checkOptions(state, 'shadingRate', ['palette', 'sampleOrder', 'primitive']);
  const { palette = ['1x1'], sampleOrder = 'default', primitive = 'keep' } = state;
  const palettes = palette === 'dynamic' ? undefined : checkStaticPalettes(host, palette, viewports);
  const combiner = checkOneOf(primitive, 'shadingRate.primitive', Object.keys(COMBINERS) as PrimitiveCombiner[]);
  return {
    // Under 'replace' no entry has any effect, not even 'none'.
    palettes: combiner === 'replace' ? checkStaticPalettes(host, ['1x1'], viewports) : palettes,
    combiner,
    order: sampleOrder === 'dynamic' ? undefined : checkSampleOrder(sampleOrder, 'shadingRate.sampleOrder'),
    viewports,
    samples,
  };
}

/** `primitive` has no default for such a shader, since Vulkan's, 'keep', would ignore its rate in silence. */
export function missingCombiner(stage: string): ValidationError {
  const choices = quoteAll(Object.keys(COMBINERS));
  const problem = `the ${stage} shader writes gl_PrimitiveShadingRateEXT, so say how that joins the palette's rate: ${choices}`;
  return new ValidationError('shadingRate.primitive', problem);
}

/** The dynamic order that a draw needs. */
export function requireOrder(order: SampleOrder | undefined): SampleOrder {
  if (order !== undefined) return order;
  const problem = "the pipeline's sample order is 'dynamic', so call setSampleOrder before drawing";
  throw new ValidationError('sampleOrder', problem, ['VUID-vkCmdDraw-shadingRateImage-09233']);
}

/** The dynamic palettes that a draw needs. */
export function requirePalettes(palettes: readonly (Palette | undefined)[], viewports: number): Palette[] {
  return Array.from({ length: viewports }, (_, viewport) => {
    const palette = palettes[viewport];
    if (palette) return palette;
    const problem = `the pipeline's palette is 'dynamic', so call setShadingRatePalette for viewport ${viewport} before drawing`;
    const rule = palettes.length === 0 ? 'shadingRateImage-09234' : 'None-08637';
    throw new ValidationError('palette', problem, [`VUID-vkCmdDraw-${rule}`]);
  });
}

/** Refuses at creation any image of which a view could break a rule. */
export function checkRateImageShape({ dimension, samples, format, viewFormats }: ImageShape): void {
  const refuse = (path: string, wanted: string, received: unknown, ...vuids: string[]): never => {
    throw new ValidationError(
      path,
      `expected ${wanted} for the usage 'shading-rate', received ${show(received)}`,
      vuids,
    );
  };
  const formatRule = 'VUID-VkImageViewCreateInfo-image-02087';
  if (dimension === 'cube') refuse('dimension', "'2d'", dimension, 'VUID-VkImageViewCreateInfo-image-02086');
  if (dimension !== '2d') refuse('dimension', "'2d'", dimension, 'VUID-VkImageCreateInfo-imageType-02082');
  if (samples !== 1) refuse('samples', '1', samples, 'VUID-VkImageCreateInfo-samples-02083');
  if (format !== 'r8uint') refuse('format', "'r8uint'", format, formatRule, `${BIND_IMAGE}-02060`);
  if (viewFormats.length > 0) refuse('viewFormats', 'none', viewFormats, formatRule);
}

/** Returns a 2D array view of the first mip level of the given image or view. */
export function checkRateImage(given: Image | ImageView, path: string): ImageView {
  const { image, range } = given instanceof ImageView ? given : { image: given, range: checkViewRange(given, {}) };
  const refuse = (problem: string, rule: string): never => {
    throw new ValidationError(path, `${given.description} ${problem}`, [`${BIND_IMAGE}-${rule}`]);
  };
  if (!range.dimension.startsWith('2d')) refuse(`is ${range.dimension}, not 2d or 2d-array`, '02059');
  if (range.format !== 'r8uint') refuse(`is ${range.format}, not r8uint`, '02060');
  if (!image.shape.usage.includes('shading-rate')) refuse("was created without the usage 'shading-rate'", '02061');
  checkNoSwizzle(range, 'a rate image', path);
  return image.ownView({ ...range, dimension: '2d-array', mipLevels: 1 });
}

/** Pairs of features that exclude each other, with the rule's number. Vulkan names each rule after the first. */
const EXCLUSIONS = [
  ['shadingRateImage', 'pipelineFragmentShadingRate', '04478'],
  ['shadingRateImage', 'primitiveFragmentShadingRate', '04479'],
  ['shadingRateImage', 'attachmentFragmentShadingRate', '04480'],
  ['fragmentDensityMap', 'pipelineFragmentShadingRate', '04481'],
  ['fragmentDensityMap', 'primitiveFragmentShadingRate', '04482'],
  ['fragmentDensityMap', 'attachmentFragmentShadingRate', '04483'],
];

export function featureConflict(features: readonly string[]): ValidationError | undefined {
  // The feature for mesh shaders brings the plain one with it.
  const has = (name: string): boolean => features.includes(name) || features.includes(`${name}MeshShader`);
  const broken = EXCLUSIONS.filter(([first, second]) => has(first) && has(second));
  if (broken.length === 0) return undefined;
  const problem = `${broken[0][0]} and ${broken[0][1]} cannot both be enabled; choose another \`shadingRate\` path`;
  return new ValidationError(
    'features',
    problem,
    broken.map(([first, , rule]) => `VUID-VkDeviceCreateInfo-${first}-${rule}`),
  );
}
