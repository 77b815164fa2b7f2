// What no peer does, timed so that a regression shows.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Bindings, Device } from 'scoria';
import { expectGolden } from 'scoria/testing';
import sharp from 'sharp';
import { measure, printTable, type Row, type Suite, withFolder } from './harness.js';
import { pattern, widthFor } from './works.js';

const HEIGHTS = [144, 1080];
const GREY = 51;
const TAPS = 8;

const INSTRUCTIONS = {
  'weighted sample': 'textureWeightedQCOM(sampler2D(source, taps), vec2(at) + 0.5, sampler2DArray(weights, taps))',
  'box filter': `textureBoxFilterQCOM(sampler2D(source, taps), vec2(at) + 0.5, vec2(${TAPS}))`,
  'block match': `textureBlockMatchSADQCOM(sampler2D(source, taps), at, sampler2D(blank, taps), uvec2(0), uvec2(${TAPS})) / ${TAPS ** 2}.0`,
};

async function instructionRow(gpu: Device, name: string, expression: string, height: number): Promise<Row> {
  const shader = `#version 460
    #extension GL_QCOM_image_processing : require
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 0) uniform texture2D source;
    layout(binding = 1) uniform texture2D blank;
    layout(binding = 2) uniform texture2DArray weights;
    layout(binding = 3) uniform sampler taps;
    layout(binding = 4, rgba8) uniform writeonly image2D result;
    void main() { uvec2 at = gl_GlobalInvocationID.xy; imageStore(result, ivec2(at), ${expression}); }`;
  const size = { width: widthFor(height), height, format: 'rgba8unorm' } as const;
  const usage = ['sampled', 'block-match'] as const;
  using kernel = await gpu.createComputePipeline({ shader });
  using source = gpu.createImage({ ...size, usage, data: new Uint8Array(size.width * height * 4).fill(GREY) });
  using blank = gpu.createImage({ ...size, usage });
  using result = gpu.createImage(size);
  using taps = gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true });
  using weights = gpu.createWeightView({
    filterSize: { width: TAPS, height: TAPS },
    filterCenter: { x: TAPS / 2, y: TAPS / 2 },
    numPhases: 1,
    weights: new Float32Array(TAPS ** 2).fill(1 / TAPS ** 2),
  });
  const bind: Bindings = { source, blank, weights, taps, result };
  const scoria = await measure(
    () =>
      gpu.submit((cmd) => {
        cmd.dispatch(kernel, { groups: [size.width / 8, height / 8], bind });
      }),
    async () => {
      assert.ok((await result.read()).data.every((value) => value === GREY));
    },
  );
  return { title: `${TAPS}x${TAPS} ${name} at ${height}p (${gpu.imageProcessing.path})`, outcomes: { scoria } };
}

async function goldenRow(folder: string, height: number): Promise<Row> {
  const [width, path] = [widthFor(height), join(folder, `${height}.png`)];
  const data = pattern(width * height * 4);
  await sharp(data, { raw: { width, height, channels: 4 } }).toFile(path);
  const compare = (): Promise<void> => expectGolden({ width, height, format: 'rgba8unorm', data }, path);
  const decode = (): Promise<Buffer> => sharp(path).raw().toBuffer();
  sharp.cache(false);
  const outcomes = {
    // A comparison that fails rejects.
    scoria: await measure(compare, () => undefined),
    'sharp, decoding alone': await measure(decode, (decoded) => {
      assert.ok(decoded.equals(data));
    }),
  };
  return { title: `compare with a ${height}p golden`, outcomes };
}

async function commandLineRow(): Promise<Row> {
  const timeNode = (...args: string[]): Promise<number[]> =>
    measure(
      () => execFileSync(process.execPath, args, { encoding: 'utf8' }),
      (text) => {
        assert.match(text, /Usage/);
      },
    );
  const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
  const outcomes = { scoria: await timeNode(main, '--help'), 'Node alone': await timeNode('--print', '"Usage"') };
  return { title: '`scoria --help`', outcomes };
}

export default {
  summary: 'the image-processing instructions, golden comparison and the command line',
  async run(gpu): Promise<void> {
    const rows: Row[] = [];
    for (const [name, expression] of Object.entries(INSTRUCTIONS)) {
      for (const height of HEIGHTS) rows.push(await instructionRow(gpu, name, expression, height));
    }
    await withFolder(async (folder) => {
      for (const height of HEIGHTS) rows.push(await goldenRow(folder, height));
    });
    printTable('Work that no peer does', [...rows, await commandLineRow()]);
  },
} satisfies Suite;
