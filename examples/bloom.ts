// Bloom from a pyramid: a box filter halves each level, a Gaussian blurs it, and a polyphase cubic doubles it again.
import type { Image } from 'scoria';
import type { Example } from './support/example.js';
import { createScreenPass } from './support/screen-pass.js';

const LEVELS = 5;

function shader(body: string): string {
  return `#version 450
    #extension GL_QCOM_image_processing : require
    layout(binding = 0) uniform texture2D source;
    layout(binding = 1) uniform texture2D smaller;
    layout(binding = 2) uniform texture1DArray gaussian;
    layout(binding = 3) uniform texture1DArray cubic;
    layout(binding = 4) uniform sampler edges;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 colour;
    vec4 box(texture2D image, float size) { return textureBoxFilterQCOM(sampler2D(image, edges), uv, vec2(size)); }
    vec4 weigh(texture2D image, texture1DArray kernel) {
      return textureWeightedQCOM(sampler2D(image, edges), uv, sampler1DArray(kernel, edges));
    }
    void main() { ${body} }`;
}

// An 8-bit picture has clipped its lights, so the brightest colours are taken to be several times brighter.
const HIGHLIGHTS = shader(`
  vec4 mean = box(source, 2);
  colour = mean * mean * mean.a * 5 * smoothstep(0.15, 0.5, dot(mean.rgb, vec3(0.2126, 0.7152, 0.0722)));`);
const HALVE = shader('colour = box(source, 2);');
const GATHER = shader('colour = mix(weigh(source, gaussian), weigh(smaller, cubic), 0.65);');
const COMPOSE = shader(`
  colour = box(source, 1);
  colour.rgb += (1 - colour.rgb) * (1 - exp(-0.6 * max(weigh(smaller, cubic).rgb, 0)));`);

export default {
  summary: 'glow around the lights of a picture, from box filters and weighted sampling',

  async run(context): Promise<void> {
    const { gpu } = context;
    const { width, height, format, data } = await context.picture();
    const [compose, highlights, halve, gather] = await Promise.all([
      createScreenPass(gpu, format, COMPOSE),
      ...[HIGHLIGHTS, HALVE, GATHER].map((fragment) => createScreenPass(gpu, 'rgba16float', fragment)),
    ]);
    const { kernels } = gpu.imageProcessing;
    const shared = {
      gaussian: gpu.createWeightView(kernels.gaussian({ sigma: 1.5 })),
      cubic: gpu.createWeightView(kernels.mitchell({ numPhases: 64 })),
      edges: gpu.createSampler({ imageProcessing: true }),
    };
    const pyramid = (): Image[] =>
      Array.from({ length: LEVELS }, (_, level) => {
        const [across, down] = [width, height].map((side) => Math.ceil(side / 2 ** (level + 1)));
        return gpu.createImage({ width: across, height: down, format: 'rgba16float' });
      });
    const [lights, glow] = [pyramid(), pyramid()];
    const picture = gpu.createImage({ width, height, format, data });
    const result = gpu.createImage({ width, height, format });

    await gpu.submit((cmd) => {
      highlights(cmd, lights[0], { ...shared, source: picture });
      for (let level = 1; level < LEVELS; level++) halve(cmd, lights[level], { ...shared, source: lights[level - 1] });
      for (let level = LEVELS - 1; level >= 0; level--) {
        gather(cmd, glow[level], { ...shared, source: lights[level], smaller: glow.at(level + 1) ?? lights[level] });
      }
      compose(cmd, result, { ...shared, source: picture, smaller: glow[0] });
    });
    await context.save('bloom', result);
  },
} satisfies Example;
