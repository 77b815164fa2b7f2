// A foveated terrain of a million triangles at 4K, with no shading rate and on each path.
import assert from 'node:assert/strict';
import { type Device, foveatedRates, openDevice, type ShadingRatePath, UnsupportedError } from 'scoria';
import { measure, printCells, quantile, type Suite, threeDigits } from './harness.js';

const SIZE = { width: 3840, height: 2160 };
/** Along each side, of two triangles each. */
const CELLS = 708;
const PATHS: readonly ShadingRatePath[] = ['nv', 'khr', 'emulated'];
/** The mean difference from full rate, in levels of 255, beyond which a picture is wrong. */
const MAX_ERROR = 4;

const VERTEX = `#version 450
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;

float height(vec2 at) { return 0.5 * sin(0.7 * at.x) * cos(0.5 * at.y) + 0.1 * sin(2.3 * at.x + 1.9 * at.y); }

void main() {
  vec2 ground = (vec2(gl_VertexIndex % ${CELLS + 1}, gl_VertexIndex / ${CELLS + 1}) / ${CELLS} - 0.5) * vec2(40, 26);
  position = vec3(ground.x, height(ground), ground.y + 3.0);
  normal = vec3(position.y - height(ground + vec2(0.01, 0)), 0.01, position.y - height(ground + vec2(0, 0.01)));
  vec3 seen = position - vec3(0.0, 14.0, -8.0);
  seen.yz = mat2(0.5, -0.866, 0.866, 0.5) * seen.yz;
  gl_Position = vec4(seen.x * 1.3, -seen.y * 2.31, seen.z - 1.0, seen.z);
}`;

const FRAGMENT = `#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main() {
  vec2 at = position.xz;
  float rock = 0.0;
  for (int i = 0; i < 48; i++) {
    rock += sin(at.x) * cos(at.y);
    at = mat2(0.83, 0.62, -0.62, 0.83) * at + 0.1 * rock;
  }
  float light = max(dot(normalize(normal), vec3(0.48, 0.8, 0.36)), 0.1);
  color = vec4(mix(vec3(0.2, 0.4, 0.1), vec3(0.6, 0.5, 0.4), 0.5 + 0.03 * rock) * light, 1.0);
}`;

function gridIndices(): Uint32Array {
  const corners = [0, 1, CELLS + 1, CELLS + 1, 1, CELLS + 2];
  return Uint32Array.from({ length: 6 * CELLS ** 2 }, (_, i) => {
    const cell = Math.floor(i / 6);
    return cell + Math.floor(cell / CELLS) + corners[i % 6];
  });
}

/** The median milliseconds of a frame. `check` sees the picture before any is timed. */
async function timeTerrain(
  gpu: Device,
  isFoveated: boolean,
  check: (pixels: ArrayLike<number>) => void,
): Promise<number> {
  using pipeline = await gpu.createGraphicsPipeline({
    vertex: VERTEX,
    fragment: FRAGMENT,
    targets: [{ format: 'rgba8unorm' }],
    depthStencil: { format: 'depth32float' },
    shadingRate: isFoveated ? { palette: gpu.shadingRate.fitPalette(['1x1', '2x2', '4x4']) } : undefined,
  });
  using indices = gpu.createBuffer({ data: gridIndices() });
  using image = gpu.createImage({ ...SIZE, format: 'rgba8unorm' });
  using depth = gpu.createImage({ ...SIZE, format: 'depth32float' });
  using shadingRateImage = gpu.createImage(foveatedRates(SIZE));
  const frame = (): Promise<unknown> =>
    gpu.submit((cmd) => {
      cmd.render(
        { color: [{ image, clear: [0, 0, 0, 0] }], depth: { image: depth, clear: 1 }, shadingRateImage },
        (pass) => {
          pass.setPipeline(pipeline);
          pass.setIndexBuffer(indices, 'uint32');
          pass.drawIndexed(6 * CELLS ** 2);
        },
      );
    });
  return quantile(await measure(frame, async () => check((await image.read()).data)), 0.5);
}

function checkAgainst(exact: ArrayLike<number>, pixels: ArrayLike<number>): void {
  let error = 0;
  for (let i = 0; i < exact.length; i++) {
    if (i % 4 === 3 && pixels[i] !== exact[i]) assert.fail(`pixel ${i >> 2} is not covered as it is at full rate`);
    error += Math.abs(pixels[i] - exact[i]) / exact.length;
  }
  assert.ok(error > 0 && error < MAX_ERROR, `the picture is ${error} levels from full rate`);
}

export default {
  summary: 'a foveated terrain at 4K, on each shading-rate path',
  async run(gpu): Promise<void> {
    let exact: ArrayLike<number> = [];
    const times = new Map([['no rate', await timeTerrain(gpu, false, (pixels) => (exact = pixels))]]);
    const timePath = async (path: ShadingRatePath): Promise<void> => {
      await using device = await openDevice({ adapter: gpu.adapter, shadingRate: path });
      times.set(path, await timeTerrain(device, true, (pixels) => checkAgainst(exact, pixels)));
    };
    for (const path of PATHS) {
      await timePath(path).catch((error: unknown) => {
        if (!(error instanceof UnsupportedError)) throw error;
        console.log(`Skipping '${path}': ${error.missing}`);
      });
    }
    const ratio = (time: number, base: string): string =>
      times.has(base) ? `${threeDigits(time / Number(times.get(base)))}x` : '';
    const goals: Partial<Record<string, string>> = { khr: '1.03x of nv', emulated: '1.3x of no rate' };
    printCells(
      'A million triangles, with a 48-turn loop for each fragment',
      ['Path', 'ms', 'Of no rate', 'Of nv', 'Goal: at most'],
      [...times].map(([name, time]) => [
        name,
        threeDigits(time),
        ratio(time, 'no rate'),
        ratio(time, 'nv'),
        goals[name] ?? '',
      ]),
    );
  },
} satisfies Suite;
