// Seeded scenes, as plain data. `wishes` fix what would otherwise be random.
import { randomSource } from './random.js';

export const COARSE = ['2x1', '1x2', '2x2', '4x2', '2x4', '4x4'];
export const COMBINERS = ['replace', 'min', 'max', 'mul'];
export const PER_SAMPLE = ['2/px', '4/px', '8/px', '16/px'];

function customOrders(random, sampleCount) {
  return COARSE.flatMap((shadingRate) => {
    const [width, height] = shadingRate.split('x').map(Number);
    const length = width * height * sampleCount;
    if (length > 16 || random.chance(0.2)) return [];
    const locations = Array.from({ length }, (_, i) => ({
      pixelX: i % width,
      pixelY: Math.floor(i / width) % height,
      sample: Math.floor(i / width / height),
    }));
    return { shadingRate, sampleCount, sampleLocations: random.shuffle(locations) };
  });
}

/** Each gives a vertex in clip space. */
const PLACEMENTS = {
  inside: ({ between }) => [between(-1, 1), between(-1, 1), between(0.05, 0.95), 1],
  // Edges then run through pixel centres and samples.
  grid: ({ below, between, pick }) => {
    const steps = pick([8, 32, 256]);
    return [
      (below(2 * steps) - steps) / steps + 1 / 64,
      (below(2 * steps) - steps) / steps + 1 / 32,
      between(0.05, 0.95),
      1,
    ];
  },
  crossing: ({ between }) => [between(-2.5, 2.5), between(-2.5, 2.5), between(0.05, 0.95), 1],
  huge: ({ between, pick }) => [between(-1, 1) * pick([1, 60]), between(-1, 1) * pick([1, 60]), between(0.05, 0.95), 1],
  depthClipped: ({ between }) => [between(-1.2, 1.2), between(-1.2, 1.2), between(-0.5, 1.5), 1],
};

function vertexOf(random, placement) {
  const uv = [random.between(0, 1), random.between(0, 1)];
  if (placement === 'behind') {
    const w = random.between(-1.5, 4);
    return [random.between(-2, 2), random.between(-2, 2), ((w - 0.25) * 10) / 9.75, w, ...uv].map(Math.fround);
  }
  const w = placement === 'grid' ? random.pick([1, 1, 2]) : random.between(1, 2.5);
  return [...PLACEMENTS[placement](random).map((value) => value * w), ...uv].map(Math.fround);
}

function featuresOf({ chance, pick }) {
  const sometimes = (share, ...choices) => (chance(share) ? [pick(choices)] : []);
  return [
    ...sometimes(0.85, 'MASK_IN'),
    ...sometimes(0.35, 'MASK_OUT'),
    ...sometimes(0.7, 'DERIVATIVES'),
    ...sometimes(0.3, 'PORTABLE'),
    ...sometimes(0.3, 'DISCARD', 'DISCARD_FIRST', 'DEMOTE'),
    ...sometimes(0.15, 'CENTROID'),
    ...sometimes(
      0.2,
      'AT_OFFSET',
      'AT_SAMPLE',
      'AT_CENTROID',
      'COARSE',
      'CLIP_DISTANCE',
      'FINE',
      'HELPERS',
      'DEPTH_OUT',
    ),
    ...sometimes(0.15, 'VIEWPORTS', 'LAYERS'),
    ...sometimes(0.1, 'GEOMETRY'),
  ];
}

export function makeScene(seed, wishes = {}) {
  const random = randomSource(seed);
  const { below, chance, pick } = random;
  const {
    samples = pick([1, 1, 1, 2, 4, 4, 8]),
    placement = pick(['inside', 'inside', 'grid', 'grid', 'crossing', 'crossing', 'huge', 'depthClipped', 'behind']),
    features = featuresOf(random),
    rates = ['1x1', ...COARSE, ...COARSE, ...(chance(0.3) ? ['none'] : []), ...(chance(0.15) ? PER_SAMPLE : [])],
    vertexCount = 12,
    indexLimit = 9,
    plain = false,
    ...fixed
  } = wishes;
  const often = (share) => !plain && chance(share);
  const [width, height] = placement === 'grid' || plain ? [64, 32] : [33 + below(31), 17 + below(31)];
  const palette = () => Array.from({ length: 8 }, () => pick(rates));
  const rectangle = () => ({ x: below(9), y: below(7), width: width - below(14), height: height - below(9) });
  const viewport = () => {
    const { y, height, ...rest } = rectangle();
    return {
      ...rest,
      minDepth: 0.125,
      maxDepth: 0.75,
      ...(chance(0.3) ? { y: y + height, height: -height } : { y, height }),
    };
  };
  const viewportIndices = features.includes('VIEWPORTS') ? [0, 1] : [0];
  const map = { width: often(0.2) ? 2 : 4, height: often(0.2) ? 1 : 3, layers: features.includes('LAYERS') ? 2 : 1 };
  return {
    width,
    height,
    samples,
    placement,
    features,
    palettes: viewportIndices.map(palette),
    order: pick(['default', 'pixel-major', 'sample-major', customOrders(random, samples)]),
    dynamicPalette: often(0.2),
    dynamicOrder: often(0.3),
    rateImage: often(0.05)
      ? undefined
      : { ...map, data: Array.from({ length: map.width * map.height * map.layers }, () => below(indexLimit)) },
    primitive: {
      topology: often(0.25) ? pick(['triangle-strip', 'triangle-fan']) : 'triangle-list',
      cullMode: often(0.1) ? 'back' : 'none',
    },
    vertices: Array.from({ length: vertexCount }, () => vertexOf(random, placement)),
    indices: often(0.3) ? random.shuffle([...Array(vertexCount).keys()]) : undefined,
    instances: often(0.2) ? 2 : 1,
    viewports: viewportIndices.map(() => (often(0.25) ? viewport() : undefined)),
    scissors: viewportIndices.map(() => (often(0.25) ? rectangle() : undefined)),
    // A GPU may turn a fragment that is hidden into a helper.
    depthStencil: { depthCompare: often(0.5) && !features.includes('HELPERS') ? 'less' : 'always' },
    adds: often(0.15),
    ...fixed,
  };
}
