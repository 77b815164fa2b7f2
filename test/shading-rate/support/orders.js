// Reads a sample order back from the pixels, as it was recorded on the H100.
import { readFileSync } from 'node:fs';
import { FULL_SCREEN } from '../../support/shaders.js';
import { readSamples } from './samples.js';

export const RECORDED_ORDERS = JSON.parse(
  readFileSync(new URL('../fixtures/h100-sample-orders.json', import.meta.url)),
);

const SIZE = 16;
const ONE_BIT = `#version 450
#extension GL_NV_shading_rate_image : require
layout(push_constant) uniform Push { int bit; };
layout(location = 0) out vec4 color;
void main() {
  gl_SampleMask[0] = 1 << bit;
  color = vec4(bit, gl_FragmentSizeNV, bitCount(gl_SampleMaskIn[0]));
}`;

/** The fields of a recorded entry that are results, measured again. */
export async function measureOrder(gpu, { rate, samples, order, locations }) {
  const sampleLocations = locations?.map(([pixelX, pixelY, sample]) => ({ pixelX, pixelY, sample }));
  const custom = [{ shadingRate: rate, sampleCount: samples, sampleLocations }];
  const sampleOrder = { absent: undefined, custom, 'custom-dynamic': 'dynamic' };
  const pipeline = await gpu.createGraphicsPipeline({
    vertex: FULL_SCREEN,
    fragment: ONE_BIT,
    targets: [{ format: 'rgba32float' }],
    samples,
    shadingRate: { palette: [rate], sampleOrder: order in sampleOrder ? sampleOrder[order] : order },
  });
  const image = gpu.createImage({ width: SIZE, height: SIZE, format: 'rgba32float', samples });
  await gpu.submit((cmd) =>
    cmd.render({ color: [{ image, clear: [-1, -1, -1, -1] }] }, (pass) => {
      pass.setPipeline(pipeline);
      if (order === 'custom-dynamic') pass.setSampleOrder(custom);
      for (let bit = 0; bit < 16; bit++) {
        pass.push({ bit });
        pass.draw(3);
      }
    }),
  );
  const values = await readSamples(gpu, image);
  for (const resource of [pipeline, image]) resource.dispose();
  const [, width, height, coveredBits] = values;
  const bitsAt = (left, top) =>
    Array.from({ length: width * height * samples }, (_, i) => {
      const pixel = Math.floor(i / samples);
      return values[
        (((top + Math.floor(pixel / width)) * SIZE + left + (pixel % width)) * samples + (i % samples)) * 4
      ];
    });
  const bitOfSample = bitsAt(0, 0);
  let sameInEveryFragment = true;
  for (let y = 0; y < SIZE; y += Math.max(height, 1)) {
    for (let x = 0; x < SIZE; x += Math.max(width, 1)) sameInEveryFragment &&= `${bitsAt(x, y)}` === `${bitOfSample}`;
  }
  return { fragment: [width, height], coveredBits, sameInEveryFragment, bitOfSample };
}
