import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { createPipeline, draw, evaluate, fragmentOf, glsl, range, rowsOf, valuesOf, wordsOf } from './support.js';

function assertClose(actual, expected, tolerance = 0.02) {
  assert.equal(actual.length, expected.length);
  assert.ok(
    actual.every((value, i) => Math.abs(value - expected[i]) <= tolerance),
    `${actual} should be ${expected}`,
  );
}

describe('samplers', () => {
  const t = useValidatedDevice();
  const ramp = (more) =>
    t.createImage({ width: 2, height: 1, format: 'r16float', data: Float32Array.of(2, 4), ...more });
  const sampleAt = (options, places, image = ramp()) => {
    const expressions = places.map(([x, lod = 0]) => `textureLod(image, vec2(${x}, 0.5), ${lod}).r`);
    const bind = { image: { image, sampler: t.gpu.createSampler(options) } };
    return evaluate(t.gpu, 'layout(binding = 0) uniform sampler2D image;', expressions, { bind });
  };

  it('address what lies outside, and clamp to the edge by default', async () => {
    for (const [options, expected] of [
      [{}, [2, 4, 4]],
      [{ addressMode: 'repeat' }, [4, 2, 4]],
      [{ addressModeU: 'mirror-repeat' }, [2, 4, 2]],
      [{ addressMode: 'clamp-to-border' }, [0, 0, 0]],
      [{ addressMode: 'clamp-to-border', borderColor: 'opaque-white' }, [1, 1, 1]],
    ]) {
      assertClose(await sampleAt(options, [[-0.25], [1.25], [1.75]]), expected);
    }
  });

  it('filter within and between levels, and in texels when unnormalized', async () => {
    assertClose(await sampleAt({ filter: 'linear', unnormalizedCoordinates: true }, [[0.75]]), [2.5]);
    const image = ramp({ mipLevels: 2 });
    image.write(Float32Array.of(10), { mipLevel: 1 });
    const places = [[0.375], [0.25, 0.5], [0.25, 1]];
    assertClose(await sampleAt({ filter: 'linear' }, places, image), [2.5, 6, 10], 0.1);
    assertClose(await sampleAt({ filter: 'linear', lodMaxClamp: 0 }, places, image), [2.5, 2, 2]);
    assertClose(await sampleAt({ lodMinClamp: 1 }, places, image), [10, 10, 10]);
    assertClose(await sampleAt({ lodBias: 1 }, [[0.25]], image), [10]);
  });

  it('reduce to the least or the greatest', async function () {
    needFeature(this, t.gpu, 'samplerFilterMinmax');
    assertClose(await sampleAt({ filter: 'linear', reduction: 'min' }, [[0.6]]), [2]);
    assertClose(await sampleAt({ filter: 'linear', reduction: 'max' }, [[0.4]]), [4]);
  });

  it('compare depths, and filter the results of the comparisons', async () => {
    const image = t.createImage({ width: 2, height: 1, format: 'depth32float', data: Float32Array.of(0.25, 0.75) });
    const bind = { shadow: { image, sampler: t.gpu.createSampler({ compare: 'less', filter: 'linear' }) } };
    const expressions = [0.25, 0.5, 0.75].map((x) => `textureLod(shadow, vec3(${x}, 0.5, 0.5), 0.0)`);
    assertClose(
      await evaluate(t.gpu, 'layout(binding = 0) uniform sampler2DShadow shadow;', expressions, { bind }),
      [0, 0.5, 1],
    );
  });

  it('keep a slanted surface sharp with anisotropy', async function () {
    needFeature(this, t.gpu, 'samplerAnisotropy');
    // The top half is 1. Each pixel spans 8 texels across and one down, so plain filtering falls to the level of 8x8.
    const data = Uint8Array.from(range(64 * 8), (i) => (i < 64 * 4 ? 255 : 0));
    const image = t.createImage({ width: 64, height: 8, format: 'r8unorm', mipLevels: 'all', data });
    await t.gpu.submit((cmd) => cmd.generateMipmaps(image));
    const fragment = fragmentOf(
      'float',
      'texture(image, uv).r',
      'layout(location = 0) in vec2 uv; layout(binding = 0) uniform sampler2D image;',
    );
    const contrast = async (maxAnisotropy) => {
      const result = await draw(t.gpu, { size: [8, 8], format: 'r8unorm', fragment }, (pass) => {
        pass.bind({ image: { image, sampler: t.gpu.createSampler({ filter: 'linear', maxAnisotropy }) } });
        pass.draw(3);
      });
      const column = await valuesOf(t.own(result), { x: 4, width: 1 });
      return column[1] - column[6];
    };
    assert.ok((await contrast(1)) < 60);
    assert.ok((await contrast(64)) > 200);
  });
});

describe('bindings', () => {
  const t = useValidatedDevice();
  const texel = (value) => t.createImage({ width: 1, height: 1, format: 'r32float', data: Float32Array.of(value) });
  const word = (...values) => t.createBuffer({ data: Uint32Array.from(values) });

  it('fill arrays of descriptors, in several sets, by block name, instance name or number', async () => {
    const declarations = `
      layout(set = 0, binding = 3) uniform texture2D textures[3];
      layout(set = 0, binding = 4) uniform sampler nearest;
      layout(set = 2, binding = 0) readonly buffer Counter { uint count; } counters[2];
      layout(set = 3, binding = 9) uniform Choice { int index; } choice;
      layout(set = 3, binding = 1, r32f) uniform readonly image2D stored;
      layout(set = 1, binding = 0) uniform sampler2D neverUsed;`;
    const expressions = [
      'textureLod(sampler2D(textures[choice.index], nearest), vec2(0), 0.0).r',
      'counters[1].count',
      'imageLoad(stored, ivec2(0)).r',
    ];
    const bind = {
      textures: [1, 2, 3].map(texel),
      nearest: t.gpu.createSampler(),
      counters: [word(4), word(5)],
      Choice: word(2),
      3.1: texel(6),
    };
    assert.deepEqual(await evaluate(t.gpu, declarations, expressions, { bind }), [3, 5, 6]);
  });

  it('take a range of a buffer, whose length a shader sees and cannot write past', async () => {
    const kernel = await t.gpu.createComputePipeline({
      shader: glsl(`layout(local_size_x = 64) in;
        layout(binding = 0) buffer Part { uint values[]; };
        void main() { values[gl_LocalInvocationIndex] = values.length(); }`),
    });
    const buffer = t.createBuffer({ size: 1024 });
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Part: { buffer, offset: 256, size: 64 } } }));
    assert.deepEqual(
      await wordsOf(buffer),
      range(256).map((i) => (i >= 64 && i < 80 ? 16 : 0)),
    );
  });

  it('merge within a pass, survive setPipeline, and change between draws', async () => {
    const block = (name, binding) =>
      `layout(binding = ${binding}) uniform ${name} { uint value; } ${name.toLowerCase()};`;
    const push = 'layout(push_constant) uniform Push { uint c; };';
    const sum = fragmentOf('uint', 'a.value + b.value + c', block('A', 0) + block('B', 1) + push);
    const product = await createPipeline(t.gpu, {
      fragment: fragmentOf('uint', 'a.value * b.value * c', block('B', 0) + block('A', 5) + push),
    });
    const many = word(...range(128).map((i) => (i < 64 ? 2 : 3)));
    const image = await draw(t.gpu, { size: [4, 1], fragment: sum }, (pass) => {
      const steps = [
        () => pass.bind({ a: { value: 1 }, B: { buffer: many, size: 4 } }),
        () => pass.bind({ B: { buffer: many, offset: 256, size: 4 } }),
        () => pass.bind({ A: { value: 2 } }),
        () => pass.setPipeline(product),
      ];
      pass.push({ c: 1 });
      steps.forEach((step, x) => {
        step();
        pass.setScissorRect(x, 0, 1, 1);
        pass.draw(3);
      });
    });
    assert.deepEqual(await rowsOf(t.own(image)), ['4566']);
  });

  it('hold for thousands of different sets in one submit', async () => {
    const shader = glsl(
      'layout(binding = 0) buffer Out { uint result; }; layout(binding = 1) uniform In { uint given; }; void main() { result = given; }',
    );
    const kernel = await t.gpu.createComputePipeline({ shader });
    const buffers = range(1200).map(() => t.createBuffer({ size: 4 }));
    await t.gpu.submit((cmd) =>
      buffers.forEach((Out, given) => cmd.dispatch(kernel, { groups: 1, bind: { Out, In: { given } } })),
    );
    assert.deepEqual((await Promise.all(buffers.map((buffer) => wordsOf(buffer)))).flat(), range(1200));
  });
});

describe('blocks filled from plain objects', () => {
  const t = useValidatedDevice();
  const STRUCTS = 'struct Spot { vec3 at; float reach; mat2 turn; }; struct Rig { bool on; Spot spots[2]; };';
  const MEMBERS = 'float a; vec3 b; int c; mat3 d; float e[2]; layout(row_major) mat2x3 f; uvec2 g[2][2]; Rig rig;';
  const spot = (first) => ({ at: range(3, first), reach: first + 3, turn: [range(2, first + 4), range(2, first + 6)] });
  const values = {
    a: 0.5,
    b: Float32Array.of(1, 2, 3),
    c: -4,
    d: range(9, 10),
    e: [20, 21],
    f: range(6, 30),
    g: [
      [
        [40, 41],
        [42, 43],
      ],
      [44, 45, 46, 47],
    ],
    rig: { on: true, spots: [spot(50), spot(60)] },
  };
  const probes = {
    a: 0.5,
    'b.z': 3,
    c: -4,
    'd[1][2]': 15,
    'd[2][0]': 16,
    'e[1]': 21,
    'f[1][0]': 33,
    'f[0][2]': 32,
    'g[0][1].y': 43,
    'g[1][1].x': 46,
    'rig.on': 1,
    'rig.spots[1].at.y': 61,
    'rig.spots[0].reach': 53,
    'rig.spots[1].turn[1][0]': 66,
  };

  for (const [layout, storage] of Object.entries({ std140: 'uniform', std430: 'readonly buffer', scalar: 'uniform' })) {
    it(`lay out matrices, arrays and nested structs as ${layout}`, async function () {
      needFeature(this, t.gpu, 'scalarBlockLayout');
      const declarations = `#extension GL_EXT_scalar_block_layout : require
        ${STRUCTS} layout(binding = 0, ${layout}) ${storage} Block { ${MEMBERS} };`;
      assert.deepEqual(
        await evaluate(t.gpu, declarations, Object.keys(probes), { bind: { Block: values } }),
        Object.values(probes),
      );
    });
  }

  it('lay out push constants, which may also be raw bytes', async () => {
    const declarations = `${STRUCTS} layout(push_constant) uniform Push { uint n; mat3 m; Spot s; };`;
    const expressions = ['n', 'm[2][1]', 's.turn[0][1]'];
    assert.deepEqual(
      await evaluate(t.gpu, declarations, expressions, { push: { n: 7, m: range(9), s: spot(50) } }),
      [7, 7, 55],
    );
    const raw = Float32Array.from(range(24));
    assert.deepEqual(await evaluate(t.gpu, declarations, expressions, { push: raw }), [0, 13, 21]);
  });

  it('may be pushed or bound when the shader declares them and reads nothing of them', async () => {
    const declarations =
      'layout(push_constant) uniform Push { float gain; }; layout(binding = 0) uniform Light { float tone; };';
    assert.deepEqual(
      await evaluate(t.gpu, declarations, ['1'], { push: { gain: 2 }, bind: { Light: { tone: 1 } } }),
      [1],
    );
  });

  it('are packed by the pipeline, to keep in a buffer', async () => {
    const shader = glsl(
      `layout(binding = 0) buffer List { uint count; vec3 points[]; }; void main() { count = points.length(); }`,
    );
    const bytes = (await t.gpu.createComputePipeline({ shader })).pack('List', { count: 0, points: range(6, 1) });
    assert.deepEqual([...new Float32Array(bytes.buffer)], [0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6, 0]);
  });

  it('run with specialization constants and defines', async () => {
    const declarations =
      'layout(constant_id = 0) const int COUNT = 1; layout(constant_id = 7) const float GAIN = 1.0; layout(binding = 0) uniform Block { float items[COUNT]; };';
    const options = { constants: { COUNT: 3, 7: 0.5 }, defines: { OFFSET: 10 }, bind: { Block: { items: [2, 4, 6] } } };
    assert.deepEqual(await evaluate(t.gpu, declarations, ['items[COUNT - 1] * GAIN + OFFSET'], options), [13]);
  });
});
