// A polyphase rescaler in one instruction: the weight view holds a Lanczos kernel for each of 32 x 32 sub-texel places.
import type { Image, WeightViewOptions } from 'scoria';
import type { Example } from './support/example.js';
import { createScreenPass } from './support/screen-pass.js';

const LONG_SIDE = 1600;
const PHASES = 1024;
const DETAIL = { side: 400, zoom: 8, centre: [0.27, 0.4] };

const PREMULTIPLY = `#version 450
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 colour;
void main() {
  colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
  colour.rgb *= colour.a;
}`;

const RESCALE = `#version 450
#extension GL_QCOM_image_processing : require
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform texture1DArray kernel;
layout(binding = 2) uniform sampler edges;
layout(push_constant) uniform Region { vec2 origin; vec2 size; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
  vec4 sum = textureWeightedQCOM(sampler2D(picture, edges), origin + uv * size, sampler1DArray(kernel, edges));
  colour = vec4(sum.rgb / max(sum.a, 1e-4), sum.a);
}`;

export default {
  summary: 'a picture rescaled through a polyphase weight view, and a detail through four kernels',

  async run(context): Promise<void> {
    const { gpu } = context;
    const [premultiply, rescale, pixels] = await Promise.all([
      createScreenPass(gpu, 'rgba16float', PREMULTIPLY),
      createScreenPass(gpu, 'rgba8unorm-srgb', RESCALE),
      context.picture(),
    ]);
    const { width, height, format, data } = pixels;
    const picture = gpu.createImage({ width, height, format: 'rgba16float' });
    const original = { image: gpu.createImage({ width, height, format, data }), sampler: gpu.createSampler() };
    await gpu.submit((cmd) => premultiply(cmd, picture, { picture: original }));
    const edges = gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true });

    async function resample(kernel: WeightViewOptions, to: number[], origin: number[], size: number[]): Promise<Image> {
      const target = gpu.createImage({ width: to[0], height: to[1], format });
      using view = gpu.createWeightView(kernel);
      await gpu.submit((cmd) => rescale(cmd, target, { picture, kernel: view, edges }, { origin, size }));
      return target;
    }

    const { kernels } = gpu.imageProcessing;
    const scale = LONG_SIDE / Math.max(width, height);
    const to = [width, height].map((side) => Math.max(Math.round(side * scale), 1));
    const lanczos = kernels.lanczos({ numPhases: PHASES, stretch: Math.max(1 / scale, 1) });
    const { filterSize } = lanczos;
    console.log(`  ${width}x${height} to ${to.join('x')}, with ${filterSize.width}x${filterSize.height} taps`);
    await context.save('rescale', await resample(lanczos, to, [0, 0], [width, height]));

    const { side, zoom, centre } = DETAIL;
    const origin = [width, height].map((extent, axis) => Math.round(extent * centre[axis] - side / zoom / 2));
    const compared = {
      nearest: kernels.box(),
      triangle: kernels.triangle({ numPhases: PHASES }),
      Mitchell: kernels.mitchell({ numPhases: PHASES }),
      Lanczos: kernels.lanczos({ numPhases: PHASES }),
    };
    const sheet = gpu.createImage({ width: side * Object.keys(compared).length, height: side, format });
    for (const [column, kernel] of Object.values(compared).entries()) {
      using detail = await resample(kernel, [side, side], origin, [side / zoom, side / zoom]);
      sheet.write((await detail.read()).data, { x: column * side, width: side });
    }
    console.log(`  a detail at ${zoom}x, from left to right: ${Object.keys(compared).join(', ')}`);
    await context.save('rescale-kernels', sheet);
  },
} satisfies Example;
