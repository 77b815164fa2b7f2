// A fragment shader's stores and atomics happen once for each coarse fragment.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { createFrame, createPipeline, createRates } from './support/frames.js';
import { randomSource } from './support/random.js';
import { hasSampleCount, readSamples } from './support/samples.js';

const [WIDTH, HEIGHT] = [112, 15];
const PALETTE = ['1x1', '2x1', '1x2', '2x2', '4x2', '2x4', '4x4'];
const TRIANGLES = 24;

const VERTEX = `#version 450
layout(location = 0) in vec3 corner;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out int triangle;
void main() {
  gl_Position = vec4(corner.xy, 0.5, 1.0) * corner.z;
  uv = corner.xy;
  triangle = gl_VertexIndex / 3;
}`;

// Each fragment logs what it also draws.
const LOGGER = `#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int triangle;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Log { uint count; vec4 entries[]; };
float total = 1.0;
void main() {
  total *= 2.0;
#ifdef DERIVATIVES
  total += dFdx(uv.x * uv.x) + 3.0 * dFdyCoarse(uv.y * uv.y);
#endif
#ifdef DISCARD
  if (int(gl_FragCoord.x + gl_FragCoord.y) % 3 == 0) discard;
#endif
  color = vec4(gl_FragCoord.xy, triangle + 1, total);
  entries[atomicAdd(count, 1u)] = color;
}`;

const fragmentWith = (head, body) =>
  `#version 450\nlayout(location = 0) out vec4 color;\n${head}\nvoid main() { color = vec4(1); ${body} }`;
const STATE = 'layout(binding = 0) buffer State { uint count; uint step; };';

describe('stores under a shading rate', () => {
  const t = useValidatedDevice();
  const emulated = useValidatedDevice({ shadingRate: 'emulated' });

  async function countFragments(gpu, fragment, options = {}, bindings = {}) {
    const pipeline = await createPipeline(gpu, { palette: PALETTE }, { fragment, ...options });
    const image = createFrame(gpu, WIDTH, HEIGHT, { samples: options.samples });
    const State = gpu.createBuffer({ data: Uint32Array.of(0, 1) });
    const shadingRateImage = createRates(gpu, [0, 1, 2, 3, 4, 5, 6]);
    await gpu.submit((cmd) =>
      cmd.render({ color: [{ image }], shadingRateImage }, (pass) => {
        pass.setPipeline(pipeline);
        pass.bind({ State, ...bindings });
        pass.draw(3);
      }),
    );
    const [count] = await State.read({ into: new Uint32Array(2) });
    for (const each of [image, State, shadingRateImage]) each.dispose();
    return count;
  }

  // Tiles of 16x15 pixels, by palette entry. At four samples, nothing is coarser than 2x2.
  const FRAGMENTS = { 1: 240 + 120 + 128 + 64 + 32 + 32 + 16, 4: 240 + 120 + 128 + 4 * 64 };
  const COUNTER = fragmentWith(STATE, 'atomicAdd(count, 1u);');

  for (const samples of [1, 4]) {
    it(`counts the fragments of a triangle that reaches past the viewport, at ${samples} samples`, () =>
      t.eachPath('shadingRate', async (gpu) => {
        assert.equal(await countFragments(gpu, COUNTER, { samples }), FRAGMENTS[samples]);
        assert.equal(await countFragments(gpu, COUNTER, { samples, shadingRate: {} }), WIDTH * HEIGHT);
      }));

    for (const features of [[], ['DERIVATIVES'], ['DERIVATIVES', 'DISCARD']]) {
      it(`logs each fragment of thin triangles once, at ${samples} samples, with [${features}]`, () =>
        t.eachPath('shadingRate', async (gpu) => {
          const { between } = randomSource(samples);
          const corners = Array.from({ length: 3 * TRIANGLES }, () => [between(-1, 1), between(-1, 1), between(1, 2)]);
          const pipeline = await createPipeline(
            gpu,
            { palette: PALETTE },
            {
              vertex: VERTEX,
              fragment: { source: LOGGER, defines: Object.fromEntries(features.map((name) => [name, 1])) },
              vertexBuffers: [{ arrayStride: 12, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] }],
              samples,
            },
          );
          const [vertices, Log] = [{ data: Float32Array.from(corners.flat()) }, { size: 1 << 18 }].map((each) =>
            t.own(gpu.createBuffer(each)),
          );
          const image = t.own(createFrame(gpu, WIDTH, HEIGHT, { samples, layers: TRIANGLES }));
          const shadingRateImage = t.own(createRates(gpu, [0, 1, 2, 3, 4, 5, 6]));
          await gpu.submit((cmd) => {
            for (let layer = 0; layer < TRIANGLES; layer++) {
              cmd.render({ color: [{ image, layer }], shadingRateImage }, (pass) => {
                pass.setPipeline(pipeline);
                pass.bind({ Log });
                pass.setVertexBuffer(0, vertices);
                pass.draw(3, 1, 3 * layer);
              });
            }
          });
          const rows = (values) =>
            Array.from({ length: values.length / 4 }, (_, i) => values.subarray(4 * i, 4 * i + 4));
          const drawn = new Set(
            rows(await readSamples(gpu, image))
              .filter((row) => row[2] > 0)
              .map(String),
          );
          const { buffer } = (await Log.read()).slice();
          const logged = rows(new Float32Array(buffer, 16, 4 * new Uint32Array(buffer)[0])).map(String);
          assert.ok(drawn.size > 500, `only ${drawn.size} fragments were drawn`);
          assert.deepEqual(logged.sort(), [...drawn].sort());
        }));
    }
  }

  // As counted on an H100: the samples, the entry, a sample mask, and the invocations for each pixel.
  const REPEATS = [
    [4, '2/px', 0xf, 2],
    [4, '2/px', 5, 1],
    [4, '2/px', 9, 2],
    [4, '16/px', 7, 3],
    [8, '2/px', 5, 1],
    [8, '2/px', 0x11, 2],
    [8, '4/px', 0xff, 4],
    [8, '4/px', 0x81, 1],
  ];
  it('counts an invocation for each group of samples that is covered, under a /px entry', () =>
    t.eachPath('shadingRate', async (gpu) => {
      for (const [samples, rate, sampleMask, each] of REPEATS.filter(([count]) => hasSampleCount(gpu, count))) {
        const options = { samples, sampleMask, shadingRate: { palette: Array(7).fill(rate) } };
        assert.equal(
          await countFragments(gpu, COUNTER, options),
          each * WIDTH * HEIGHT,
          `${[samples, rate, sampleMask]}`,
        );
      }
    }));

  it('lets the picture read another member of the block that it counts in, and ignores an unused result', () =>
    t.eachPath('shadingRate', async (gpu) => {
      const fragment = fragmentWith(
        `${STATE} uint add() { return atomicAdd(count, step); }`,
        'uint old = add(); color.x = step;',
      );
      assert.equal(await countFragments(gpu, fragment), FRAGMENTS[1]);
    }));

  it('stores to images', () =>
    t.eachPath('shadingRate', async (gpu) => {
      const [marks, sum] = [WIDTH, 1].map((width) =>
        t.own(gpu.createImage({ width, height: HEIGHT, format: 'r32uint' })),
      );
      const fragment = fragmentWith(
        `${STATE} layout(binding = 1, r32ui) uniform uimage2D marks; layout(binding = 2, r32ui) uniform uimage2D sum;`,
        `ivec2 at = ivec2(gl_FragCoord.xy - 0.5);
        imageStore(marks, at, imageLoad(marks, at) + step);
        imageAtomicAdd(sum, ivec2(0), 1u);`,
      );
      await countFragments(gpu, fragment, {}, { marks, sum });
      const totals = await Promise.all(
        [marks, sum].map(async (image) => (await image.read()).data.reduce((a, b) => a + b)),
      );
      assert.deepEqual(totals, [FRAGMENTS[1], FRAGMENTS[1]]);
    }));

  describe('debugPrintfEXT', () => {
    const lines = [];
    const printing = useValidatedDevice({ onPrint: (line) => lines.push(line) });

    for (const extra of ['', 'color.x = dFdx(gl_FragCoord.x);', 'atomicAdd(count, 1u);']) {
      it(`prints once for each fragment, beside '${extra}'`, () =>
        printing.eachPath('shadingRate', async (gpu) => {
          const fragment = fragmentWith(
            `#extension GL_EXT_debug_printf : require\n${STATE}`,
            `${extra} debugPrintfEXT("%.0v2f", gl_FragCoord.xy);`,
          );
          const pipeline = await createPipeline(gpu, { palette: ['4x4'] }, { fragment });
          const [image, State] = [printing.own(createFrame(gpu, 8, 8)), printing.own(gpu.createBuffer({ size: 8 }))];
          await gpu.submit((cmd) =>
            cmd.render({ color: [{ image }] }, (pass) => {
              pass.setPipeline(pipeline);
              pass.bind({ State });
              pass.draw(3);
            }),
          );
          assert.deepEqual(lines.splice(0).sort(), ['2, 2', '2, 6', '6, 2', '6, 6']);
        }));
    }
  });

  const UNKNOWABLE = {
    "an atomic's result": 'color.x = atomicAdd(count, 1u);',
    'a value that is read back': 'count = uint(gl_FragCoord.x); memoryBarrier(); color.x = count;',
    'a discard that a result decides': 'if (atomicAdd(count, 1u) > 9u) discard;',
    'a loop that a result ends': 'while (atomicAdd(count, 1u) < 9u) {}',
  };
  for (const [cause, body] of Object.entries(UNKNOWABLE)) {
    it(`refuses to emulate ${cause}, unless a constant switches it off`, async () => {
      const source = fragmentWith(
        `${STATE} layout(constant_id = 0) const bool DEBUG = false; void debug(bool on) { if (on && gl_FragCoord.x > 0) { ${body} } }`,
        'debug(DEBUG);',
      );
      const pending = countFragments(emulated.gpu, { source, constants: { DEBUG: true } });
      await assert.rejects(pending, { name: 'UnsupportedError', message: /depends on an atomic's result/ });
      assert.equal(await countFragments(emulated.gpu, source), 0);
    });
  }

  it('refuses to emulate a store that waits for the depth test', async () => {
    const fragment = COUNTER.replace('void main', 'layout(early_fragment_tests) in; void main');
    const pending = countFragments(emulated.gpu, fragment, { depthStencil: { format: 'depth32float' } });
    await assert.rejects(pending, { name: 'UnsupportedError', message: /early_fragment_tests/ });
  });
});
