// On an NVIDIA GPU, draws random scenes on all three paths, and prints how the other two differ from 'nv':
// npm run script -- --tier=hardware test/shading-rate/support/compare-paths.js [count] [first seed]
import { openDevice, UnsupportedError } from 'scoria';
import { compareScenes } from './compare.js';
import { drawScene } from './draw-scene.js';
import { makeScene } from './scenes.js';

const [count = 1000, first = 0] = process.argv.slice(2).map(Number);
const [nv, ...others] = await Promise.all(['nv', 'khr', 'emulated'].map((shadingRate) => openDevice({ shadingRate })));
const scenesByKind = {};

async function differencesOn(gpu, scene, expected) {
  try {
    return compareScenes(scene, await expected, await drawScene(gpu, scene));
  } catch (error) {
    if (!(error instanceof UnsupportedError)) throw error;
    return { unsupported: { count: 0, worst: 0, example: error.missing } };
  }
}

for (let seed = first; seed < first + count; seed++) {
  const scene = makeScene(seed);
  const expected = drawScene(nv, scene);
  const results = await Promise.all(others.map((gpu) => differencesOn(gpu, scene, expected)));
  results.forEach((differences, i) => {
    const { path } = others[i].shadingRate;
    const kinds = Object.keys(differences);
    if (kinds.length > 0) console.log(path, seed, JSON.stringify(differences));
    for (const kind of kinds.length > 0 ? kinds : ['none']) (scenesByKind[kind] ??= { khr: 0, emulated: 0 })[path]++;
  });
}
console.table(scenesByKind);
await Promise.all([nv, ...others].map((gpu) => gpu.dispose()));
