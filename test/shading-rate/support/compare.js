import { CHANNELS } from './scene-shaders.js';

const EXACT = ['x', 'y', 'mask', 'id', 'rate', 'primitive', 'neighbours'];
// Relative to a value's size, or to 1 if that is more. Vulkan lets a driver approximate the mip level.
const TOLERANCES = {
  mipLevel: 0.75,
  // Only to tell one surface from another, as recordings round it to 1/512. `compareDepths` checks every bit.
  depth: 2e-3,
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

// The H100 takes a clipped triangle's values from the corners that its clipper made, and emulation from the caller's.
// In a sliver, that moves the depth most.
const WHEN_CLIPPED = { z: 5e-2, w: 5e-2, others: 1e-2 };

/** Whether a plane other than the viewport's sides may cut the scene's triangles. */
export function isClipped({ placement, primitive, features }) {
  return (
    placement === 'behind' ||
    (placement === 'depthClipped' && !primitive.unclippedDepth) ||
    features.includes('CLIP_DISTANCE')
  );
}

/** Whether a fragment at this pixel may reach a viewport's edge that runs through a pixel, where drivers differ. */
function isAtFractionalEdge({ viewports }, pixelX, pixelY) {
  const isNear = (at, start, size) => [start, start + size].some((edge) => edge % 1 !== 0 && edge >> 2 === at >> 2);
  return viewports.some((each) => each && (isNear(pixelX, each.x, each.width) || isNear(pixelY, each.y, each.height)));
}

/**
 * Counts the samples that differ, each under the first kind that applies: `coverage` where another primitive or none
 * was drawn, or else a channel's name. `worst` has each kind's largest error, and `example` one place where it is.
 * With `allowsClipping`, it allows what docs/shading-rate.md says of clipped triangles.
 */
export function compareScenes(scene, expected, actual, allowsClipping) {
  const { width, height, samples, adds } = scene;
  const lacksSeams = allowsClipping && isClipped(scene);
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
    const pixel = Math.floor(i / samples);
    if (allowsClipping && isAtFractionalEdge(scene, pixel % width, Math.floor(pixel / width) % height)) continue;
    const drawn = [expected, actual].map((channels) => (channels[0][i] > 0 ? channels[id][i] : 'nothing'));
    if (drawn[0] !== drawn[1]) {
      note('coverage', i, 1, drawn);
      continue;
    }
    for (const [channel, name] of CHANNELS.entries()) {
      const [want, got] = [expected[channel][i], actual[channel][i]];
      if (want === got || (adds && name === 'mipLevel') || (Number.isNaN(want) && Number.isNaN(got))) continue;
      // A seam makes two fragments of one, each with a part of its mask.
      if (lacksSeams && name === 'mask' && (want & ~got) === 0) continue;
      const size = name === 'mipLevel' ? 1 : Math.max(1, Math.abs(want));
      const error = Math.abs(want - got) / size ** (IN_PERSPECTIVE.includes(name) ? 2 : 1);
      const tolerance = Math.max(
        TOLERANCES[name] ?? ROUNDING,
        lacksSeams ? (WHEN_CLIPPED[name] ?? WHEN_CLIPPED.others) : 0,
      );
      if (!EXACT.includes(name) && error <= tolerance) continue;
      note(name, i, error, [want, got]);
      break;
    }
  }
  return differences;
}

/** Over the samples where two drawings on one device show the same primitive: how many there are, and how many differ. */
export function compareDepths(first, second) {
  const [id, depth] = ['id', 'depth'].map((name) => CHANNELS.indexOf(name));
  const shared = [...first[depth].keys()].filter(
    (i) => first[id][i] === second[id][i] && first[depth][i] < 1 && second[depth][i] < 1,
  );
  return { compared: shared.length, different: shared.filter((i) => first[depth][i] !== second[depth][i]).length };
}
