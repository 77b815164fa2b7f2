import assert from 'node:assert/strict';
import { PROBE, QUERY } from './shaders.js';

/** A ray that starts at z = 10, and runs down the z axis. */
export const down = (x, y) => [x, y, 10, 0, 0, 0, -1, 0];
export const moved = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
/** A triangle that covers the z axis. */
export const triangleAt = (z) => [-1, -1, z, 3, -1, z, -1, 3, z];
export const MISS = [-1, 0, 0, 0];

/** For each way to trace that the device has: a function that records a trace of `count` rays. */
export async function createTracers(gpu) {
  const tracers = {};
  if (gpu.features.has('rayTracingPipeline')) {
    const pipeline = await gpu.createRayTracingPipeline(PROBE);
    tracers.rayTracingPipeline = (cmd, count, bind) => cmd.traceRays(pipeline, { size: count, bind });
  }
  if (gpu.features.has('rayQuery')) {
    const pipeline = await gpu.createComputePipeline({ shader: QUERY });
    tracers.rayQuery = (cmd, count, bind) => cmd.dispatch(pipeline, { groups: count, bind });
  }
  return tracers;
}

export async function readHits(Hits) {
  const numbers = await Hits.read({ into: new Float32Array(Hits.size / 4) });
  return Array.from({ length: numbers.length / 4 }, (_, i) => [...numbers.subarray(i * 4, i * 4 + 4)]);
}

/** Submits at once, so that the trace is in call order with what follows. */
export async function shoot(gpu, tracer, scene, rays) {
  const Hits = gpu.createBuffer({ size: rays.length * 16 });
  const done = gpu.submit((cmd) => tracer(cmd, rays.length, { scene, Rays: Float32Array.from(rays.flat()), Hits }));
  const hits = readHits(Hits);
  Hits.dispose();
  return (await Promise.all([hits, done]))[0];
}

export function assertHits(actual, expected) {
  const isClose = (hit, i) => hit.every((value, j) => Math.abs(value - expected[i][j]) < 1e-3);
  assert.deepEqual(
    actual.map((hit, i) => (isClose(hit, i) ? expected[i] : hit)),
    expected,
  );
}

const minus = (a, b) => a.map((value, i) => value - b[i]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** Möller and Trumbore's test against every triangle. An instance's `geometries` are lists of three corners. */
export function referenceHit(instances, ray) {
  const [origin, direction] = [ray.slice(0, 3), ray.slice(4, 7)];
  let best = MISS;
  for (const { geometries, transform: m = moved(0, 0, 0), customIndex = 0, mask = 255 } of instances) {
    const place = ([x, y, z]) => [0, 1, 2].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row]);
    geometries.forEach((triangles, geometry) =>
      triangles.forEach((corners, primitive) => {
        const [a, b, c] = corners.map(place);
        const [ab, ac, offset] = [minus(b, a), minus(c, a), minus(origin, a)];
        const [p, q] = [cross(direction, ac), cross(offset, ab)];
        const [u, v, distance] = [dot(offset, p), dot(direction, q), dot(ac, q)].map((each) => each / dot(ab, p));
        const isHit = mask & 15 && u > 0 && v > 0 && u + v < 1 && distance > 0 && distance < 100;
        if (isHit && (best === MISS || distance < best[0])) best = [distance, customIndex, geometry, primitive];
      }),
    );
  }
  return best;
}
