// Motion estimation. Between two frames the picture pans and a disc of it moves another way; one window instruction
// for each block finds where that block went.
import type { Image } from 'scoria';
import type { Example } from './support/example.js';
import { createScreenPass } from './support/screen-pass.js';

const BLOCK = 16;
const RANGE = 8;
const PAN = [3, -2];
const DISC_SHIFT = [-6, 5];
const ZOOM = 2;

const PRELUDE = `#version 450
#extension GL_QCOM_image_processing : require
#extension GL_QCOM_image_processing2 : require
const int BLOCK = ${BLOCK}, RANGE = ${RANGE}, ZOOM = ${ZOOM};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;`;

// The grain belongs to the scene, as the fine texture of real surfaces does: a flat sky would match anywhere.
const FRAME = `${PRELUDE}
layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Scene { ivec2 pan; ivec2 discShift; vec3 disc; };
float grain(uvec2 at) {
  uint bits = at.x * 374761393u + at.y * 668265263u;
  return float(((bits ^ (bits >> 13)) * 1274126177u) >> 24) / 255;
}
void main() {
  bool inDisc = distance(gl_FragCoord.xy - discShift, disc.xy) < disc.z;
  ivec2 at = ivec2(gl_FragCoord.xy) - (inDisc ? discShift : pan);
  vec3 scene = texelFetch(picture, clamp(at, ivec2(0), textureSize(picture, 0) - 1), 0).rgb;
  colour = vec4(0.9 * sqrt(dot(scene, vec3(0.2126, 0.7152, 0.0722))) + 0.1 * grain(uvec2(at)));
}`;

const SEARCH = `${PRELUDE}
layout(binding = 0) uniform texture2D before;
layout(binding = 1) uniform texture2D after;
layout(binding = 2) uniform sampler window;
void main() {
  uvec2 block = uvec2(gl_FragCoord.xy) * BLOCK + RANGE;
  vec4 best = textureBlockMatchWindowSADQCOM(
    sampler2D(after, window), block - RANGE, sampler2D(before, window), block, uvec2(BLOCK));
  colour = vec4(best.yz - RANGE, 0, 0);
}`;

const ARROWS = `${PRELUDE}
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D vectors;
float toSegment(vec2 at, vec2 from, vec2 to) {
  return distance(at, mix(from, to, clamp(dot(at - from, to - from) / dot(to - from, to - from), 0, 1)));
}
void main() {
  vec2 at = (gl_FragCoord.xy / ZOOM - RANGE) / BLOCK;
  colour = vec4(textureLod(picture, uv, 0).rgb * 0.4, 1);
  if (any(lessThan(at, vec2(0))) || any(greaterThanEqual(at, textureSize(vectors, 0)))) return;
  vec2 motion = texelFetch(vectors, ivec2(at), 0).xy + 1e-3;
  vec2 here = (fract(at) - 0.5) * BLOCK;
  vec2 tip = motion * 0.85, back = -2.6 * normalize(motion), side = vec2(back.y, -back.x) * 0.6;
  float away = min(toSegment(here, -tip, tip), min(toSegment(here, tip, tip + back + side), toSegment(here, tip, tip + back - side)));
  vec3 hue = 0.55 + 0.45 * cos(atan(motion.y, motion.x) + vec3(4.2, 1.1, 0.2));
  colour.rgb = mix(colour.rgb, hue, clamp(1.4 - away * ZOOM, 0, 1));
}`;

export default {
  summary: 'motion between two frames, found by block matching and drawn as arrows',

  async run(context): Promise<void> {
    const { gpu } = context;
    const { width, height, format, data } = await context.picture();
    const [columns, rows] = [width, height].map((side) => Math.floor((side - 2 * RANGE) / BLOCK));
    if (columns < 1 || rows < 1) throw new Error(`the picture must be at least ${BLOCK + 2 * RANGE} pixels a side`);
    const [drawFrame, search, drawArrows] = await Promise.all([
      createScreenPass(gpu, 'r8unorm', FRAME),
      createScreenPass(gpu, 'rg32float', SEARCH),
      createScreenPass(gpu, format, ARROWS),
    ]);
    const frame = (): Image =>
      gpu.createImage({ width, height, format: 'r8unorm', usage: ['attachment', 'block-match'] });
    const [before, after] = [frame(), frame()];
    const vectors = gpu.createImage({ width: columns, height: rows, format: 'rg32float' });
    const result = gpu.createImage({ width: width * ZOOM, height: height * ZOOM, format });
    const image = gpu.createImage({ width, height, format, data });
    const picture = { image, sampler: gpu.createSampler({ filter: 'linear' }) };
    const window = gpu.createSampler({
      imageProcessing: true,
      unnormalizedCoordinates: true,
      addressMode: 'clamp-to-border',
      blockMatchWindow: { windowExtent: { width: 2 * RANGE + 1, height: 2 * RANGE + 1 } },
    });
    const disc = [0.67 * width, 0.55 * height, 0.27 * Math.min(width, height)];

    await gpu.submit((cmd) => {
      drawFrame(cmd, before, { picture }, { pan: [0, 0], discShift: [0, 0], disc });
      drawFrame(cmd, after, { picture }, { pan: PAN, discShift: DISC_SHIFT, disc });
      search(cmd, vectors, { before, after, window });
      drawArrows(cmd, result, { picture, vectors: { image: vectors, sampler: gpu.createSampler() } });
    });

    const found = (await vectors.read()).data;
    let [whole, exact] = [0, 0];
    for (let block = 0; block < columns * rows; block++) {
      const [x, y] = [block % columns, Math.floor(block / columns)].map((index) => RANGE + (index + 0.5) * BLOCK);
      const fromRim = Math.hypot(x - disc[0], y - disc[1]) - disc[2];
      // A block at the rim is part disc and part background, or is covered up, so it has no one answer.
      if (fromRim > -BLOCK && fromRim < BLOCK + RANGE) continue;
      whole++;
      if ((fromRim < 0 ? DISC_SHIFT : PAN).every((shift, axis) => found[2 * block + axis] === shift)) exact++;
    }
    console.log(`  the picture moved by (${PAN.join(', ')}) and the disc by (${DISC_SHIFT.join(', ')})`);
    console.log(`  ${exact} of the ${whole} blocks clear of the disc's rim were found exactly`);
    await context.save('motion', result);
  },
} satisfies Example;
