import { CHANNELS } from './scene-shaders.js';

const EXACT = ['x', 'y', 'mask', 'id', 'rate', 'primitive', 'neighbours'];
// Relative to a value's size, or to 1 if that is more. Vulkan lets a driver approximate the mip level,
// and take the depth from corners that it has not snapped.
const TOLERANCES = {
  mipLevel: 0.75,
  depth: 1e-2,
  screenX: 2e-4,
  screenY: 2e-4,
  centroidX: 2e-4,
  centroidY: 2e-4,
  extraX: 2e-4,
  extraY: 2e-4,
};
const ROUNDING = 2e-5;
// These grow as 1 / x when they are extrapolated towards the horizon, and their rounding as its square.
const IN_PERSPECTIVE = ['u', 'v', 'dudx', 'dvdy'];

/**
 * Counts the samples that differ, each under the first kind that applies: `coverage` where another primitive or none
 * was drawn, or else a channel's name. `worst` has each kind's largest error, and `example` one place where it is.
 */
export function compareScenes({ width, height, samples, adds }, expected, actual) {
  const differences = {};
  const note = (kind, index, error, values) => {
    const entry = (differences[kind] ??= { count: 0, worst: -1 });
    entry.count++;
    if (error <= entry.worst) return;
    const pixel = Math.floor(index / samples);
    const place = `(${pixel % width}, ${Math.floor(pixel / width) % height}) sample ${index % samples}`;
    Object.assign(entry, { worst: error, example: `${place}: expected ${values[0]}, received ${values[1]}` });
  };
  const id = CHANNELS.indexOf('id');
  for (let i = 0; i < expected[0].length; i++) {
    const drawn = [expected, actual].map((channels) => (channels[0][i] > 0 ? channels[id][i] : 'nothing'));
    if (drawn[0] !== drawn[1]) {
      note('coverage', i, 1, drawn);
      continue;
    }
    for (const [channel, name] of CHANNELS.entries()) {
      const [want, got] = [expected[channel][i], actual[channel][i]];
      if (want === got || (adds && name === 'mipLevel') || (Number.isNaN(want) && Number.isNaN(got))) continue;
      const size = name === 'mipLevel' ? 1 : Math.max(1, Math.abs(want));
      const error = Math.abs(want - got) / size ** (IN_PERSPECTIVE.includes(name) ? 2 : 1);
      if (!EXACT.includes(name) && error <= (TOLERANCES[name] ?? ROUNDING)) continue;
      note(name, i, error, [want, got]);
      break;
    }
  }
  return differences;
}
