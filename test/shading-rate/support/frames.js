import { FULL_SCREEN } from '../../support/shaders.js';

/** Writes a fragment's centre and size. */
export const CENTRES = `#version 450
#extension GL_NV_shading_rate_image : require
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_FragCoord.xy, gl_FragmentSizeNV); }`;

export function createPipeline(gpu, shadingRate, options = {}) {
  const targets = [{ format: 'rgba32float' }];
  return gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: CENTRES, targets, shadingRate, ...options });
}

/** One row of tiles. */
export function createRates(gpu, indices, usage = ['shading-rate']) {
  return gpu.createImage({ width: indices.length, height: 1, format: 'r8uint', usage, data: Uint8Array.from(indices) });
}

export function createFrame(gpu, width = 64, height = 16, options = {}) {
  return gpu.createImage({ width, height, format: 'rgba32float', ...options });
}

/** The rate of each tile in a row that `CENTRES` drew; 'mixed' where its pixels do not show just those fragments. */
export async function ratesIn(frame) {
  const { width, data } = await frame.read();
  return Array.from({ length: width / 16 }, (_, tile) => {
    const [, , w, h] = data.subarray(tile * 64);
    for (let i = 0; i < 256; i++) {
      const [x, y] = [tile * 16 + (i % 16), i >> 4];
      const wanted = w === 0 ? [0, 0, 0, 0] : [x - (x % w) + w / 2, y - (y % h) + h / 2, w, h];
      if (wanted.some((value, channel) => data[(y * width + x) * 4 + channel] !== value)) return 'mixed';
    }
    return w === 0 ? 'none' : `${w}x${h}`;
  });
}

/** Draws into a cleared frame of four tiles. */
export async function drawRates(gpu, shadingRateImage, record) {
  const image = createFrame(gpu);
  await gpu.submit((cmd) => cmd.render({ color: [{ image, clear: [0, 0, 0, 0] }], shadingRateImage }, record));
  return ratesIn(image);
}

export function drawWith(pipeline) {
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.draw(3);
  };
}
