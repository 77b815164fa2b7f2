// Records the fixtures, on an NVIDIA GPU: npm run script -- --tier=hardware test/shading-rate/support/record.js [folder]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDevice } from 'scoria';
import { drawScene } from './draw-scene.js';
import { encodeRecording, SCENE_FOLDER } from './recording.js';
import { CHANNELS } from './scene-shaders.js';
import { COARSE, makeScene, PER_SAMPLE } from './scenes.js';

const MASKS = ['MASK_IN', 'MASK_OUT'];
const TEXTURED = ['MASK_IN', 'DERIVATIVES'];
const ALL_TWELVE = ['1x1', ...COARSE, ...PER_SAMPLE, 'none'];

const atEach = (counts, name, wishes) => counts.map((samples) => [`${name}-${samples}`, { ...wishes, samples }]);

const SCENES = [
  ...atEach([1, 2, 4, 8], 'textured', { features: TEXTURED }),
  ...atEach([1, 2, 4, 8], 'edges-through-samples', { placement: 'grid', features: MASKS }),
  ...atEach([1, 4], 'past-the-viewport', { placement: 'crossing', features: TEXTURED }),
  ...atEach([1, 4], 'near-and-far-planes', { placement: 'depthClipped', features: ['MASK_IN'], vertexCount: 24 }),
  ...atEach([1, 4], 'behind-the-eye', { placement: 'behind', features: TEXTURED }),
  ...atEach([1, 4, 8], 'centroid', { features: ['MASK_IN', 'CENTROID', 'AT_SAMPLE'] }),
  ...atEach([1, 4], 'every-entry', { placement: 'huge', features: MASKS, palettes: [ALL_TWELVE], indexLimit: 13 }),
  ...atEach([1, 4], 'dynamic', { features: [...MASKS, 'PORTABLE'], dynamicPalette: true, dynamicOrder: true }),
  ...atEach([1, 4], 'depth-test', { features: ['DISCARD'], depthStencil: { depthCompare: 'less' } }),
  ...atEach([1, 4], 'points', {
    features: [...TEXTURED, 'POINTS'],
    primitive: { topology: 'point-list' },
    vertexCount: 40,
  }),
  ['indices-past-fifteen', { placement: 'huge', palettes: [[...COARSE, ...COARSE, '1x1']], indexLimit: 256 }],
  ['small-rate-image', { placement: 'crossing', rateImage: { width: 1, height: 1, layers: 1, data: [3] } }],
  ['no-rate-image', { rateImage: undefined, palettes: [['4x2', '1x1']] }],
  ['clip-distances', { features: ['MASK_IN', 'CLIP_DISTANCE', 'SECOND_CLIP_DISTANCE'], vertexCount: 24 }],
  ['cull-distance', { placement: 'depthClipped', features: ['MASK_IN', 'CULL_DISTANCE'], vertexCount: 36 }],
  ['clamped-depth', { placement: 'depthClipped', primitive: { unclippedDepth: true } }],
  ['derivatives-after-discard', { features: [...TEXTURED, 'DISCARD_FIRST'] }],
  ['derivatives-after-demote', { features: [...TEXTURED, 'DEMOTE', 'HELPERS'] }],
  ['coarse-derivatives', { features: ['COARSE', 'HELPERS'] }],
  ['offsets', { features: ['AT_ANY_OFFSET'] }],
  ['written-depth', { features: ['DEPTH_OUT', 'FINE'], depthStencil: { depthCompare: 'less' } }],
  ['early-tests', { features: ['EARLY_TESTS'], rates: ['none', '2x2', '4x4'], depthStencil: { depthCompare: 'less' } }],
  ['depth-only', { features: ['DEPTH_ONLY'], rates: ['none', '4x4'] }],
  ['blended-instances', { features: MASKS, adds: true, instances: 2, indices: [3, 1, 4, 11, 5, 9, 2, 6, 0, 8, 7, 10] }],
  ['strip', { primitive: { topology: 'triangle-strip', cullMode: 'back' } }],
  ['fan', { primitive: { topology: 'triangle-fan' } }],
  ['adjacency', { primitive: { topology: 'triangle-strip-adjacency' } }],
  [
    'viewport-and-scissor',
    {
      placement: 'crossing',
      viewports: [{ x: 3.75, y: 29.25, width: 50.75, height: -27 }],
      scissors: [{ x: 5, y: 1, width: 57, height: 24 }],
    },
  ],
  ['palette-per-viewport', { features: [...TEXTURED, 'VIEWPORTS'] }],
  ['layers', { features: ['MASK_IN', 'LAYERS'] }],
  ['geometry-stage', { features: [...TEXTURED, 'GEOMETRY', 'VIEWPORTS'] }],
  ['tessellation', { features: [...TEXTURED, 'TESSELLATION'], primitive: {} }],
  ['pipeline-sample-mask', { samples: 4, features: ['MASK_IN', 'CENTROID'], sampleMask: 0x5a6d }],
];

const folder = process.argv[2] ?? SCENE_FOLDER;
mkdirSync(folder, { recursive: true });
const gpu = await openDevice({ shadingRate: 'nv' });
for (const [seed, [name, wishes]] of SCENES.entries()) {
  const usual = { plain: true, placement: 'inside', samples: 1, features: ['MASK_IN'], rates: ['1x1', ...COARSE] };
  const scene = makeScene(seed, { ...usual, ...wishes });
  const channels = await drawScene(gpu, scene);
  // No rate changes the depth buffer, and its last digits would fill most of the file.
  const depth = channels[CHANNELS.indexOf('depth')];
  depth.set(depth.map((value) => Math.round(value * 512) / 512));
  writeFileSync(join(folder, `${name}.br`), encodeRecording(scene, channels));
}
console.log(`Recorded ${SCENES.length} scenes on ${gpu.adapter.name} (${gpu.adapter.driver}).`);
await gpu.dispose();
