import assert from 'node:assert/strict';
import { expectPixel, expectRegion } from 'scoria/testing';
import { useValidatedDevice } from '../support/device.js';
import { TINT } from '../support/shaders.js';
import { needFeature } from '../support/skip.js';
import {
  createPipeline,
  drawInto,
  evaluate,
  fragmentOf,
  glsl,
  rowsOf,
  valuesOf,
  vertexAt,
  wordsOf,
} from './support.js';

const PUSH = 'layout(push_constant) uniform Push { float z; uint value; };';
const AT_DEPTH = {
  vertex: glsl(
    `${PUSH} void main() { gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[gl_VertexIndex], z, 1); }`,
  ),
  fragment: fragmentOf('uint', 'value', PUSH),
};

function fill(pass, values, [x, width] = [0, 100]) {
  pass.setScissorRect(x, 0, width, 100);
  pass.push(values);
  pass.draw(3);
}

describe('attachments', () => {
  const t = useValidatedDevice();
  const strip = (format, width = 3, more = {}) => t.createImage({ width, height: 1, format, ...more });

  describe('of depth', () => {
    it('are compared by each function', async () => {
      const expected = {
        never: '000',
        less: '001',
        equal: '010',
        'less-equal': '011',
        greater: '100',
        'not-equal': '101',
        'greater-equal': '110',
        always: '111',
      };
      const format = 'depth32float';
      for (const [depthCompare, row] of Object.entries(expected)) {
        const [image, depth] = [strip('r8uint'), strip(format, 3, { data: Float32Array.of(0.25, 0.5, 0.75) })];
        const pipeline = await createPipeline(t.gpu, {
          ...AT_DEPTH,
          depthStencil: { format, depthCompare, depthWriteEnabled: false },
        });
        await drawInto(t.gpu, { color: [{ image }], depth: { image: depth } }, pipeline, (pass) =>
          fill(pass, { z: 0.5, value: 1 }),
        );
        assert.deepEqual(await rowsOf(image), [row], depthCompare);
        assert.deepEqual(await valuesOf(depth), [0.25, 0.5, 0.75]);
      }
    });

    for (const [format, one] of Object.entries({ depth16unorm: 65535, depth24plus: 1, 'depth32float-stencil8': 1 })) {
      it(`keep the nearest by default, as ${format}`, async () => {
        const [image, depth] = [strip('r8uint'), strip(format)];
        const pipeline = await createPipeline(t.gpu, { ...AT_DEPTH, depthStencil: { format } });
        await drawInto(t.gpu, { color: [{ image }], depth: { image: depth, clear: 1 } }, pipeline, (pass) => {
          fill(pass, { z: 0.25, value: 1 }, [0, 1]);
          fill(pass, { z: 0.5, value: 2 }, [0, 2]);
        });
        assert.deepEqual(await rowsOf(image), ['120']);
        await expectRegion(depth, {}, (x) => [0.25, 0.5, 1][x] * one, { tolerance: one / 65535 });
      });
    }

    it('are drawn with no fragment shader, with a bias, and clamped in place of clipping', async function () {
      needFeature(this, t.gpu, 'depthClamp');
      const format = 'depth32float';
      const depth = strip(format);
      const create = (more, primitive) =>
        t.gpu.createGraphicsPipeline({ vertex: AT_DEPTH.vertex, depthStencil: { format, ...more }, primitive });
      const [biased, clamped] = [await create({ depthBias: 1 << 20 }), await create({}, { unclippedDepth: true })];
      await drawInto(t.gpu, { depth: { image: depth, clear: 1 } }, biased, (pass) => {
        fill(pass, { z: 0.625 }, [0, 1]);
        fill(pass, { z: -1 }, [1, 1]);
        pass.setPipeline(clamped);
        fill(pass, { z: -1 }, [2, 1]);
      });
      // One unit of bias is one step of a float in [0.5, 1), which is 2^-24.
      await expectRegion(depth, {}, (x) => [0.625 + 2 ** -4, 1, 0][x], { tolerance: 1e-6 });
    });

    it('can be sampled by the pass that tests against them, if it does not write them', async () => {
      const format = 'depth32float';
      const [image, depth] = [strip('r8uint'), strip(format, 3, { data: Float32Array.of(0.25, 0.75, 1) })];
      const fragment = fragmentOf(
        'uint',
        'uint(texelFetch(scene, ivec2(gl_FragCoord), 0).r * 8.0)',
        'layout(binding = 0) uniform sampler2D scene;',
      );
      const pipeline = await createPipeline(t.gpu, {
        vertex: AT_DEPTH.vertex,
        fragment,
        depthStencil: { format, depthWriteEnabled: false },
      });
      await drawInto(t.gpu, { color: [{ image }], depth: { image: depth, readOnly: true } }, pipeline, (pass) => {
        pass.bind({ scene: { image: depth, sampler: t.gpu.createSampler() } });
        fill(pass, { z: 0.5 });
      });
      assert.deepEqual(await rowsOf(image), ['068']);
    });
  });

  describe('of stencil', () => {
    const format = 'depth24plus-stencil8';
    const withStencil = (face, more) =>
      createPipeline(t.gpu, {
        ...AT_DEPTH,
        depthStencil: { format, depthWriteEnabled: false, stencilFront: face, stencilBack: face, ...more },
      });

    it('are changed by each operation', async () => {
      const expected = {
        keep: [0, 5, 255],
        zero: [0, 0, 0],
        replace: [9, 9, 9],
        invert: [255, 250, 0],
        'increment-clamp': [1, 6, 255],
        'decrement-clamp': [0, 4, 254],
        'increment-wrap': [1, 6, 0],
        'decrement-wrap': [255, 4, 254],
      };
      for (const [passOp, values] of Object.entries(expected)) {
        const depth = strip(format);
        depth.write(Uint8Array.of(0, 5, 255), { aspect: 'stencil' });
        await drawInto(
          t.gpu,
          { color: [{ image: strip('r8uint') }], depth: { image: depth, clear: 1 } },
          await withStencil({ passOp }),
          (pass) => {
            pass.setStencilReference(9);
            fill(pass, { z: 0, value: 1 });
          },
        );
        assert.deepEqual(await valuesOf(depth, { aspect: 'stencil' }), values, passOp);
      }
    });

    it('mask drawing, and tell a failed stencil test from a failed depth test', async () => {
      const [image, depth] = [strip('r8uint'), strip(format, 3, { data: Float32Array.of(1, 1, 0) })];
      const mark = await withStencil({ passOp: 'replace', depthFailOp: 'replace' }, { stencilWriteMask: 0x0f });
      const test = await withStencil(
        { compare: 'equal', failOp: 'invert', depthFailOp: 'zero' },
        { stencilReadMask: 0x0f },
      );
      await drawInto(t.gpu, { color: [{ image }], depth: { image: depth, clearStencil: 0x10 } }, mark, (pass) => {
        pass.setStencilReference(0x23);
        fill(pass, { z: 0.5, value: 0 }, [1, 2]);
        pass.setPipeline(test);
        fill(pass, { value: 7 });
      });
      assert.deepEqual(await rowsOf(image), ['070']);
      assert.deepEqual(await valuesOf(depth, { aspect: 'stencil' }), [0xef, 0x13, 0]);
    });
  });

  describe('blend', () => {
    const [source, target, constant] = [
      [0.75, 0.5, 0.125, 0.25],
      [0.5, 0.25, 1, 0.875],
      [0.125, 0.25, 0.5, 0.75],
    ];
    const factors = { zero: () => 0, one: () => 1, 'src-alpha-saturated': (c) => (c < 3 ? 0.125 : 1) };
    for (const [name, factor] of Object.entries({
      src: (c) => source[c],
      'src-alpha': () => source[3],
      dst: (c) => target[c],
      'dst-alpha': () => target[3],
      constant: (c) => constant[c],
    })) {
      Object.assign(factors, { [name]: factor, [`one-minus-${name}`]: (c) => 1 - factor(c) });
    }

    async function check(state, expected, fragment = TINT) {
      const format = 'rgba16float';
      const image = strip(format, 1);
      const pipeline = await createPipeline(t.gpu, { fragment, targets: [{ format, ...state }] });
      await drawInto(t.gpu, { color: [{ image, clear: target }] }, pipeline, (pass) => {
        pass.setBlendConstant(constant);
        fill(pass, { tint: source });
      });
      await expectPixel(image, [0, 0], [0, 1, 2, 3].map(expected), { tolerance: 2e-3 });
    }

    it('by each factor', async () => {
      for (const [name, factor] of Object.entries(factors)) {
        const blend = { color: { srcFactor: name, dstFactor: 'one' }, alpha: { srcFactor: 'one', dstFactor: name } };
        await check({ blend }, (c) => (c < 3 ? source[c] * factor(c) + target[c] : source[c] + target[c] * factor(c)));
      }
    });

    it('by each operation, and through a write mask', async () => {
      const operations = {
        add: (a, b) => a + b,
        subtract: (a, b) => a - b,
        'reverse-subtract': (a, b) => b - a,
        min: Math.min,
        max: Math.max,
      };
      for (const [operation, apply] of Object.entries(operations)) {
        await check({ blend: { color: { operation, dstFactor: 'one' } } }, (c) =>
          c < 3 ? apply(source[c], target[c]) : source[c],
        );
      }
      await check({ writeMask: 0b1010 }, (c) => (c % 2 ? source : target)[c]);
    });

    it('by a second source', async function () {
      needFeature(this, t.gpu, 'dualSrcBlend');
      const fragment = glsl(`
        layout(push_constant) uniform Push { vec4 tint; };
        layout(location = 0, index = 0) out vec4 color;
        layout(location = 0, index = 1) out vec4 weight;
        void main() { color = tint; weight = tint.abgr; }`);
      const both = { srcFactor: 'zero', dstFactor: 'src1' };
      await check({ blend: { color: both, alpha: both } }, (c) => target[c] * source[3 - c], fragment);
    });

    it('in linear light, on an sRGB target', async () => {
      const format = 'rgba8unorm-srgb';
      const image = strip(format, 1);
      const color = { srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' };
      const pipeline = await createPipeline(t.gpu, { fragment: TINT, targets: [{ format, blend: { color } }] });
      await drawInto(t.gpu, { color: [{ image, clear: [0, 1, 0.5, 1] }] }, pipeline, (pass) =>
        fill(pass, { tint: [1, 0, 0.5, 0.5] }),
      );
      await expectPixel(image, [0, 0], [188, 188, 188, 128], { tolerance: 1 });
    });
  });

  it('may be several, of different kinds; one that the shader does not write keeps its contents', async () => {
    const formats = ['rg32float', 'r16sint', 'r8unorm', 'r32uint'];
    const fragment = glsl(`
      layout(location = 0) out vec2 a;
      layout(location = 1) out int b;
      layout(location = 3) out uint d;
      void main() { a = vec2(-1.5, 1e9); b = -300; d = 0xffffffffu; }`);
    const images = formats.map((format) => strip(format, 1));
    images[2].write(Uint8Array.of(77));
    const pipeline = await createPipeline(t.gpu, { fragment, targets: formats.map((format) => ({ format })) });
    await drawInto(t.gpu, { color: images.map((image) => ({ image })) }, pipeline);
    assert.deepEqual(await Promise.all(images.map((image) => valuesOf(image))), [
      [-1.5, 1e9],
      [-300],
      [77],
      [2 ** 32 - 1],
    ]);
  });

  it('may be fewer than the shader has outputs', async () => {
    const image = strip('depth32float', 1);
    const pipeline = await createPipeline(t.gpu, { ...AT_DEPTH, targets: [], depthStencil: { format: image.format } });
    await drawInto(t.gpu, { depth: { image, clear: 1 } }, pipeline, (pass) => fill(pass, { z: 0.5, value: 1 }));
    assert.deepEqual(await valuesOf(image), [0.5]);
  });

  it('may be none, for a shader that only stores', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const fragment = glsl('layout(binding = 0) buffer Count { uint count; }; void main() { atomicAdd(count, 1u); }');
    const Count = t.createBuffer({ size: 4 });
    await drawInto(
      t.gpu,
      { size: { width: 5, height: 3 } },
      await createPipeline(t.gpu, { fragment, targets: [] }),
      (pass) => {
        pass.bind({ Count });
        pass.draw(3);
      },
    );
    assert.deepEqual(await wordsOf(Count), [15]);
  });

  it('may be one mip level of one layer, a face of a cube, or a slice', async () => {
    const pipeline = await createPipeline(t.gpu);
    for (const [shape, place, expected] of [
      [{ layers: 3, mipLevels: 2 }, { mipLevel: 1, layer: 2 }, [0, 0, 1]],
      [{ dimension: 'cube', mipLevels: 2 }, { mipLevel: 1, layer: 3 }, [0, 0, 0, 1, 0, 0]],
      [{ depth: 6, mipLevels: 2 }, { mipLevel: 1, layer: 1 }, [0, 1, 0]],
    ]) {
      const image = t.createImage({ width: 2, height: 2, format: 'r8uint', ...shape });
      await drawInto(t.gpu, { color: [{ image, ...place }] }, pipeline);
      assert.deepEqual(await valuesOf(image, { mipLevel: 1 }), expected);
      assert.ok((await valuesOf(image)).every((value) => value === 0));
    }
  });

  it('may be one level of an image while the shader reads another', async () => {
    const image = t.createImage({
      width: 4,
      height: 1,
      format: 'r8uint',
      mipLevels: 'all',
      data: Uint8Array.of(1, 2, 3, 4),
    });
    const sum =
      'texelFetch(above, ivec2(gl_FragCoord) * 2, 0).r + texelFetch(above, ivec2(gl_FragCoord) * 2 + ivec2(1, 0), 0).r';
    const pipeline = await createPipeline(t.gpu, {
      fragment: fragmentOf('uint', sum, 'layout(binding = 0) uniform usampler2D above;'),
    });
    const sampler = t.gpu.createSampler();
    for (const mipLevel of [1, 2]) {
      void drawInto(t.gpu, { color: [{ image, mipLevel }] }, pipeline, (pass) => {
        pass.bind({ above: { image: image.createView({ mipLevel: mipLevel - 1 }), sampler } });
        pass.draw(3);
      });
    }
    assert.deepEqual(await valuesOf(image, { mipLevel: 2 }), [10]);
  });

  describe('with four samples', () => {
    // The standard sample positions have x = 3/8, 7/8, 1/8 and 5/8, so this covers samples 0 and 2 of the middle pixel.
    const LEFT_HALF = vertexAt([
      [0, -9, 0.5],
      [0, 9, 0.5],
      [-9, 0, 0.5],
    ]);
    const format = 'rgba8unorm';

    async function resolved(options, tint = [1, 1, 1, 1]) {
      const [image, resolve] = [strip(format, 3, { samples: 4 }), strip(format)];
      const pipeline = await createPipeline(t.gpu, { fragment: TINT, format, samples: 4, ...options });
      await drawInto(t.gpu, { color: [{ image, resolve }] }, pipeline, (pass) => fill(pass, { tint }));
      return { image, resolve };
    }
    const expectRed = (image, reds) => expectRegion(image, {}, (x) => Array(4).fill(reds[x]), { tolerance: 1 });

    it('resolve to the mean, in the pass or after it, and can be read sample by sample', async () => {
      const { image, resolve } = await resolved({ vertex: LEFT_HALF });
      await expectRed(resolve, [255, 127.5, 0]);
      const later = strip(format);
      await t.gpu.submit((cmd) => cmd.resolve(image, later));
      await expectRed(later, [255, 127.5, 0]);
      const samples = [0, 1, 2, 3].map((sample) => `texelFetch(image, ivec2(1, 0), ${sample}).r`);
      const bind = { image: { image, sampler: t.gpu.createSampler() } };
      assert.deepEqual(
        await evaluate(t.gpu, 'layout(binding = 0) uniform sampler2DMS image;', samples, { bind }),
        [1, 0, 1, 0],
      );
    });

    it('obey the sample mask and alpha to coverage', async () => {
      await expectRed((await resolved({ sampleMask: 0b0100 })).resolve, [64, 64, 64]);
      await expectRed((await resolved({ alphaToCoverage: true }, [1, 1, 1, 0])).resolve, [0, 0, 0]);
    });

    it('resolve depth to sample 0', async () => {
      const depthStencil = { format: 'depth32float' };
      const [image, resolve] = [strip('depth32float', 3, { samples: 4 }), strip('depth32float')];
      const pipeline = await t.gpu.createGraphicsPipeline({ vertex: LEFT_HALF, depthStencil, samples: 4 });
      await drawInto(t.gpu, { depth: { image, resolve, clear: 1 } }, pipeline);
      assert.deepEqual(await valuesOf(resolve), [0.5, 0.5, 1]);
    });
  });
});
