import assert from 'node:assert/strict';
import fc from 'fast-check';
import { checkImageProcessing } from 'scoria';
import { tier, useValidatedDevice } from '../support/device.js';
import * as reference from './reference.js';
import { assertClose, CALLS, evaluate, ONE_TAP, pattern, shaderOf, texelSampler } from './support.js';

const numRuns = Number(process.env.SCORIA_FUZZ_RUNS ?? 60);
const holds = (arbitrary, test) => fc.assert(fc.asyncProperty(fc.record(arbitrary), test), { seed: 4, numRuns });

// The channels, the bytes of a texel or a 4x4 block, and a mask for each byte that keeps floats finite and small.
const FORMATS = {
  r8unorm: [1, 1],
  rg8unorm: [2, 2],
  rgba8unorm: [4, 4],
  rgb10a2unorm: [4, 4],
  r8snorm: [1, 1],
  rgba8snorm: [4, 4],
  'rgba8unorm-srgb': [4, 4],
  r16float: [1, 2, [0xff, 0xbf]],
  rg16float: [2, 4, [0xff, 0xbf]],
  rgba16float: [4, 8, [0xff, 0xbf]],
  rg11b10ufloat: [3, 4, [0xff, 0xfb, 0xdf, 0x7f]],
  rgb9e5ufloat: [3, 4, [0xff, 0xff, 0xff, 0x7f]],
  'bc1-rgba-unorm': [4, 8],
  'bc2-rgba-unorm': [4, 16],
  'bc7-rgba-unorm': [4, 16],
  'bc3-rgba-unorm-srgb': [4, 16],
};
const MATCHED = Object.keys(FORMATS).slice(0, 4);

const FETCH = shaderOf('texelFetch(plain, ivec2(p.xy), 0)', 'layout(binding = 0) uniform sampler2D plain;');

function* randomBytes(seed) {
  for (let state = seed + 1; ; yield state >>> 24) state = Math.imul(state, 1664525) + 1013904223;
}

/** Random texels. An ordinary fetch decodes them, so the reference needs no decoder for each format. */
async function randomTexture(gpu, format, size, seed, { usage = 'sampled', keep = 0xff } = {}) {
  const [channels, bytes, mask = [keep]] = FORMATS[format];
  const block = format.startsWith('bc') ? 4 : 1;
  const [width, height] = size.map((side) => Math.ceil(side / block) * block);
  const random = randomBytes(seed);
  const length = (width * height * bytes) / block ** 2;
  const data = Uint8Array.from({ length }, (_, at) => random.next().value & mask[at % mask.length]);
  const image = gpu.createImage({ width, height, format, data, usage: [usage] });
  const points = Array.from({ length: width * height }, (_, at) => [at % width, Math.floor(at / width)]);
  const texels = Float64Array.from(
    (await evaluate(gpu, FETCH, { plain: { image, sampler: gpu.createSampler() } }, points)).flat(),
  );
  return { width, height, channels, texels, image };
}

const pair = (each) => fc.tuple(each, each);
const integer = (min, max) => fc.noBias(fc.integer({ min, max }));
/** Mostly small, sometimes anything up to the limit, and sometimes the limit. */
const side = fc.oneof({ arbitrary: integer(1, 9), weight: 6 }, integer(1, 64), fc.constant(64));
const mode = fc.constantFrom('clamp-to-edge', 'clamp-to-border');
const sampling = {
  addressModeU: mode,
  addressModeV: mode,
  reduction: fc.constantFrom('weighted-average', 'weighted-average', 'min', 'max'),
};
const filtering = {
  format: fc.noBias(fc.constantFrom(...Object.keys(FORMATS))),
  extent: pair(integer(1, 20)),
  sampler: fc.record({ ...sampling, unnormalizedCoordinates: fc.boolean() }),
  // In 256ths of a texel, which puts many of them exactly on the boundary of a texel or a phase.
  points: fc.array(
    pair(
      fc.oneof(
        integer(-1024, 6144),
        integer(-8, 48).map((n) => n * 128),
      ),
    ),
    { minLength: 8 },
  ),
  seed: fc.nat(),
};

async function checkFilter(gpu, { format, extent, sampler, points, seed }, call, bind, size, expected) {
  fc.pre(format in gpu.adapter.formats);
  const texture = await randomTexture(gpu, format, extent, seed);
  const texels = points.map((point) => point.map((value) => value / 256));
  const given = sampler.unnormalizedCoordinates
    ? texels
    : texels.map(([u, v]) => [u / texture.width, v / texture.height]);
  const state = texelSampler(gpu, sampler);
  const results = await evaluate(gpu, shaderOf(call), { ...bind, first: texture.image, state }, given, size);
  texels.forEach((at, index) => assertClose(results[index], expected(texture, at)));
}

for (const phaseRule of ['specification', 'specification-1.4.356', 'adreno-735']) {
  describe(`weighted sampling under the rule '${phaseRule}'`, () => {
    const t = useValidatedDevice({ allowLeaks: true, phaseRule });
    const shapes = { size: pair(side), centre: pair(fc.nat()), phaseBits: integer(0, 5), bytes: fc.boolean() };

    for (const separable of [false, true]) {
      it(`matches the reference, with ${separable ? 'separable' : '2D'} weights`, () =>
        holds({ ...filtering, ...shapes, declared: fc.constantFrom('weighted', 'separable') }, async (drawn) => {
          const { size, centre, bytes, sampler, seed, declared } = drawn;
          const [[width, height], phases] = [size, 2 ** drawn.phaseBits];
          const random = randomBytes(seed);
          // Each of these is exact in its format.
          const weight = (at, taps) => {
            const code = random.next().value;
            if (sampler.reduction !== 'weighted-average') return at % taps === taps >> 1 ? 1 : code & 1;
            return bytes ? code / 255 : (code - 64) / 512;
          };
          const list = (count, taps) => Float64Array.from({ length: count * taps }, (_, at) => weight(at, taps));
          const kernel = {
            filterSize: { width, height },
            filterCenter: { x: centre[0] % width, y: centre[1] % height },
            numPhases: phases ** 2,
            weights: separable
              ? { horizontal: list(phases, width), vertical: list(phases, height) }
              : list(phases ** 2, width * height),
            format: bytes ? 'r8unorm' : 'r16float',
            phaseRule,
          };
          const view = t.gpu.createWeightView(kernel);
          await checkFilter(t.gpu, drawn, CALLS[declared], { kernel: view, separable: view }, [1, 1], (texture, at) =>
            reference.weighted(texture, sampler, at, kernel),
          );
          view.dispose();
        }));
    }

    it('is reported, and found by the probe', async () => {
      assert.equal(t.gpu.imageProcessing.phaseRule, phaseRule);
      const report = await checkImageProcessing(t.gpu);
      assert.deepEqual([report.phaseRule, report.passed], [phaseRule, true]);
    });
  });
}

describe('the emulated instructions', () => {
  const t = useValidatedDevice({ allowLeaks: true, imageProcessing: 'emulated' });

  it('pass the shipped conformance checks, which leave nothing behind', async () => {
    const { passed, phaseRule, checks } = await checkImageProcessing(t.gpu);
    assert.deepEqual(
      checks.filter(({ error, path, samples }) => !(error < 1e-4 && path === 'emulated' && samples > 300)),
      [],
    );
    assert.deepEqual([passed, phaseRule, checks.length], [true, 'specification', 13]);
    assert.deepEqual(t.gpu.liveObjects(), []);
  });

  it('take 64x64 taps with 1024 phases', async () => {
    const texture = pattern(t.gpu, 70, 70);
    const shape = { filterSize: { width: 64, height: 64 }, filterCenter: { x: 30, y: 63 }, numPhases: 1024 };
    const list = (length) => Float32Array.from({ length }, (_, at) => ((at * 37) % 61) / 2048);
    for (const weights of [list(1024 * 64 * 64), { horizontal: list(32 * 64), vertical: list(32 * 64).reverse() }]) {
      const bind = {
        first: texture.image,
        separable: t.gpu.createWeightView({ ...shape, weights }),
        state: texelSampler(t.gpu),
      };
      const [result] = await evaluate(t.gpu, shaderOf(CALLS.separable), bind, [[33.47, 64.49]]);
      assertClose(result, reference.weighted(texture, {}, [33.47, 64.49], { ...shape, weights }));
    }
  });

  it('take the phase of a texel centre from a normalised coordinate that is rounded', async () => {
    const width = 1999;
    const first = t.gpu.createImage({ width, height: 1, format: 'r8unorm', data: new Uint8Array(width).fill(255) });
    const kernel = t.gpu.createWeightView({ ...ONE_TAP, numPhases: 4, weights: [1, 2, 3, 4] });
    const points = Array.from({ length: width }, (_, x) => [(x + 0.5) / width, 0.5]);
    const state = t.gpu.createSampler({ imageProcessing: true });
    const results = await evaluate(t.gpu, shaderOf(CALLS.weighted), { first, kernel, state }, points);
    assert.deepEqual(new Set(results.map(([red]) => red)), new Set([1]));
  });

  it('box-filter as the reference does', () =>
    holds({ ...filtering, sides: pair(side), parts: pair(fc.oneof(fc.constant(0), integer(0, 127))) }, (drawn) => {
      const size = drawn.sides.map((whole, axis) => Math.min(whole + drawn.parts[axis] / 128, 64));
      return checkFilter(t.gpu, drawn, CALLS.box, {}, size, (texture, at) =>
        reference.box(texture, drawn.sampler, at, size),
      );
    }));

  it("give the weights of the specification's box example", async () => {
    const weights = [];
    for (let texel = 0; texel < 32; texel++) {
      const data = new Uint8Array(32).fill(255, texel, texel + 1);
      const bind = {
        first: t.gpu.createImage({ width: 8, height: 4, format: 'r8unorm', data }),
        state: texelSampler(t.gpu),
      };
      const [[red]] = await evaluate(t.gpu, shaderOf(CALLS.box), bind, [[4.125, 2.625]], [2.75, 2.25]);
      weights.push(red * 2.75 * 2.25);
    }
    const expected = [0, 0.5, 1, 0.75].flatMap((y) => [0, 0, 0.25, 1, 1, 0.5, 0, 0].map((x) => x * y));
    assertClose(weights, expected, 1e-6);
  });

  for (const [kind, expected] of Object.entries({
    '': reference.blockMatch,
    Window: reference.window,
    Gather: reference.gather,
  })) {
    for (const [metric, power] of Object.entries({ SAD: 1, SSD: 2 })) {
      const windowExtent = fc.record({ width: integer(1, 7), height: integer(1, 4) });
      const blockMatchWindow = fc.record({ windowExtent, windowCompareMode: fc.constantFrom('min', 'max') });
      const arbitrary = {
        format: fc.constantFrom(...(kind ? ['r8unorm'] : MATCHED)),
        size: pair(kind === 'Window' ? fc.oneof(integer(1, 6), integer(1, 20)) : side),
        extent: pair(integer(1, 24)),
        sampler: fc.record({ ...sampling, blockMatchWindow }),
        points: fc.array(fc.tuple(integer(0, 26), integer(0, 26), integer(0, 3), integer(0, 3)), {
          minLength: 3,
          maxLength: 3,
        }),
        // Few levels make many ties.
        keep: fc.constantFrom(0xff, 0x21),
        seed: fc.nat(),
      };
      it(`match blocks as the reference does: ${kind}${metric}`, () =>
        holds(arbitrary, async ({ format, size, extent, sampler, points, keep, seed }) => {
          const options = { usage: 'block-match', keep };
          const target = await randomTexture(t.gpu, format, extent, seed, options);
          const wanted = await randomTexture(t.gpu, format, [size[0] + 3, size[1] + 3], seed + 1, options);
          const bind = { first: target.image, second: wanted.image, state: texelSampler(t.gpu, sampler) };
          const results = await evaluate(t.gpu, shaderOf(CALLS[kind + metric]), bind, points, size);
          points.forEach(([u, v, ...referenceAt], index) => {
            const answer = expected({ target, reference: wanted, sampler, power }, [u, v], referenceAt, size);
            assertClose(results[index], answer);
            if (kind === 'Window') assert.deepEqual(results[index].slice(1), answer.slice(1));
          });
        }));
    }
  }

  it('give NaN where Vulkan leaves the result undefined', async () => {
    const { image } = pattern(t.gpu, 80, 80);
    const bind = { first: image, second: image, state: texelSampler(t.gpu) };
    const undefinedCases = [
      ['box', [0, 0], [0.5, 1]],
      ['box', [0, 0], [1, 1e30]],
      ['box', [0, 0], [NaN, 1]],
      ['SAD', [0, 0, 0, 0], [0, 1]],
      ['SAD', [0, 0, 0, 0], [1, 65]],
      ['SAD', [0, 0, 77, 0], [4, 4]],
      ['SAD', [0, 0, 0, 4e9], [4, 4]],
    ];
    for (const [name, point, size] of undefinedCases) {
      assert.deepEqual(await evaluate(t.gpu, shaderOf(CALLS[name]), bind, [point], size), [[NaN, NaN, NaN, NaN]]);
    }
  });

  it('finish a full motion search, or reject on a driver that would cut it short', async () => {
    const data = Uint8Array.from({ length: 128 * 128 }, (_, at) => (at * at) % 65521);
    const image = t.gpu.createImage({ width: 128, height: 128, format: 'r8unorm', data, usage: ['block-match'] });
    const state = texelSampler(t.gpu, { blockMatchWindow: { windowExtent: { width: 64, height: 64 } } });
    const bind = { first: image, second: image, state };
    const search = (side) => evaluate(t.gpu, shaderOf(CALLS.WindowSAD), bind, [[0, 0, 61, 63]], [side, side]);
    assert.deepEqual(await search(8), [[0, 61, 63, 0]]);
    if (tier === 'oldest') await assert.rejects(search(64), { message: /65,535 turns/ });
    else assert.deepEqual(await search(64), [[0, 61, 63, 0]]);
  });

  it("use the new weights once anything writes to the image of createWeightView's view", async () => {
    const { gpu } = t;
    const first = gpu.createImage({ width: 1, height: 1, format: 'r8unorm', data: Uint8Array.of(255) });
    const other = gpu.createImage({ width: 1, height: 1, format: 'r16float', data: Float32Array.of(3) });
    const copy = (image) => (cmd) => cmd.copyImage(other, image);
    const writers = [
      (image) => image.write(Float32Array.of(3)),
      (image) => gpu.submit(copy(image)),
      (image) => gpu.submit(gpu.createCommandList(copy(image))),
    ];
    for (const write of writers) {
      const bind = { first, kernel: gpu.createWeightView({ ...ONE_TAP, weights: [2] }), state: texelSampler(gpu) };
      const weight = async () => (await evaluate(gpu, shaderOf(CALLS.weighted), bind))[0][0];
      assert.equal(await weight(), 2);
      await write(bind.kernel.image);
      assert.equal(await weight(), 3);
    }
  });
});
