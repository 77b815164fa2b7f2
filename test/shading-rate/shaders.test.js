// Whatever a shader does, a frame shaded at 4x2 is the frame of a quarter the width and half the height at full rate.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { openDevice, UnsupportedError } from 'scoria';
import { INLINE, loadShader, optimize } from '#shader';
import { useValidatedDevice } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { CENTRES, createFrame, createPipeline, createRates, drawRates, drawWith } from './support/frames.js';

const [WIDTH, HEIGHT] = [32, 16];

/** `varyings` has IO where `in` or `out` goes. A tilted triangle that is never clipped covers half the frame. */
function stages({ varyings = '', fill = '', head = '', body, extensions = [] }) {
  const start = `#version 450\n${extensions.map((name) => `#extension ${name} : require\n`).join('')}`;
  const declared = (direction) => `layout(location = 0) IO vec2 uv;\n${varyings}`.replaceAll('IO', direction);
  return {
    vertex: `${start}${declared('out')}
      void main() {
        uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
        gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0) * (1.0 + 0.25 * gl_VertexIndex);
        ${fill}
      }`,
    fragment: `${start}${declared('in')}\nlayout(location = 0) out vec4 color;\n${head}\nvoid main() { ${body} }`,
  };
}

const TABLE = 'layout(binding = 0) readonly buffer Table { float table[]; };';
const bindTable = (gpu, t) => ({
  Table: t.own(gpu.createBuffer({ data: Float32Array.from({ length: 64 }, (_, i) => i * i + 1) })),
});
const pattern = (gpu, t) =>
  t.own(
    gpu.createImage({
      width: 8,
      height: 8,
      format: 'r32float',
      data: Float32Array.from({ length: 64 }, (_, i) => (i * 7) % 11),
    }),
  );

/** Four interpolated components for each of `vectors`. */
function manyInputs(vectors, qualifier = '') {
  return {
    varyings: `layout(location = 1) ${qualifier} IO vec4 many[${vectors - 1}]; layout(location = ${vectors}) IO vec2 more;`,
    fill: `for (int i = 0; i < many.length(); i++) many[i] = uv.xyxy * i + vec4(0, 1, 2, 3); more = uv;`,
    body: 'color = more.xyxy + uv.yxyx; for (int i = 0; i < many.length(); i++) color += many[i] * (i + 1);',
  };
}

const CASES = {
  'matrices, arrays, structs and packed components': {
    varyings: `struct Part { vec2 a; float b[2]; };
      layout(location = 1) IO mat2x3 matrix;
      layout(location = 3) IO Part parts[2];
      layout(location = 9, component = 1) IO float low;
      layout(location = 9, component = 2) IO vec2 high;
      layout(location = 11) IO Block { noperspective float even; layout(location = 14) flat uvec2 ids; } block;`,
    fill: `matrix = mat2x3(uv, 3, uv.yx * 5, 7); low = uv.x * 9; high = uv + 2; block.even = uv.y; block.ids = uvec2(gl_VertexIndex + 4, ~0u);
      for (int i = 0; i < 2; i++) parts[i] = Part(uv * (i + 2), float[](uv.x - i, uv.y * i));`,
    body: 'color = vec4(matrix * high, parts[int(uv.x > 0.26)].b[1] + parts[1].a.x + low + block.even + block.ids.x + (block.ids.y >> 30));',
  },
  'as many inputs as any adapter has room for': manyInputs(12),
  'as many inputs as most adapters have room for': { ...manyInputs(26), geometryInputs: 128 },
  'many inputs with no perspective': manyInputs(12, 'noperspective'),
  '64-bit inputs': {
    feature: 'shaderFloat64',
    varyings: 'layout(location = 1) flat IO dvec3 wide; layout(location = 3, component = 2) flat IO double more;',
    fill: 'wide = dvec3(1, 2, 3) + 1e-12lf * (gl_VertexIndex + 7); more = 5.0lf + 3e-12lf;',
    body: 'color = vec4(uv, float((wide.z - 3.0lf) * 1e12lf), float((more - 5.0lf) * 1e12lf));',
  },
  'barycentric coordinates and per-vertex inputs': {
    feature: 'fragmentShaderBarycentric',
    extensions: ['GL_EXT_fragment_shader_barycentric'],
    varyings:
      '#ifdef GL_FRAGMENT_SHADER\nlayout(location = 1) pervertexEXT in vec2 each[];\n#else\nlayout(location = 1) out vec2 each;\n#endif',
    fill: 'each = uv + vec2(3, 5);',
    body: 'color = vec4(gl_BaryCoordEXT.y, gl_BaryCoordNoPerspEXT.z, each[1].x + 10 * each[2].y, each[0].y);',
  },
  'subgroup operations that a constant switches off': {
    extensions: ['GL_KHR_shader_subgroup_arithmetic'],
    head: 'layout(constant_id = 0) const int MODE = 0;',
    body: 'color = uv.xyxy; if (MODE == 2) color.x = subgroupAdd(uv.x);',
  },
  'half-precision inputs': {
    feature: 'storageInputOutput16',
    extensions: ['GL_EXT_shader_16bit_storage'],
    varyings: 'layout(location = 1) IO f16vec2 small; layout(location = 2) flat IO int16_t number;',
    fill: 'small = f16vec2(uv); number = int16_t(-3);',
    body: 'color = vec4(vec2(small) / 32.0, int(number), 1);',
  },
  'derivatives of derived values': {
    body: 'float v = sin(uv.x * 5) * uv.y; color = vec4(dFdxFine(v), dFdyFine(v), fwidthFine(v), 1);',
  },
  'a discard inside nested calls and a loop': {
    head: `float inner(float v) { if (v > 2.3) discard; return v; }
      float outer(float v) { for (int i = 0; ; i++) { if (i == 3) return v; v = inner(v * 1.7); } }`,
    body: 'float slope = dFdxFine(uv.x); color = vec4(outer(uv.x), slope, uv.y, 1);',
  },
  'a loop that only a discard ends': {
    body: 'color = vec4(dFdxFine(uv), uv); if (uv.y > 0.3) for (float v = uv.y; ; v += 0.25) if (v > 1.0) discard;',
  },
  'an early return': { body: 'color = vec4(dFdyFine(uv), 0, 1); if (uv.x > 0.21) return; color.z = 5;' },
  'a storage buffer': { head: TABLE, body: 'color = vec4(table[int(uv.x * 20.3)]);', bind: bindTable },
  'a storage buffer and derivatives': {
    refusedOn: /^llvmpipe Mesa 2[2-5]\./,
    head: TABLE,
    body: 'color = vec4(table[int(uv.x * 20.3)], table[5], dFdxFine(uv));',
    bind: bindTable,
  },
  'a storage image and derivatives': {
    head: 'layout(binding = 1, r32f) readonly uniform image2D picture;',
    body: 'color = vec4(imageLoad(picture, ivec2(uv * 7.3)).r, dFdxFine(uv), 1);',
    bind: (gpu, t) => ({ picture: pattern(gpu, t) }),
  },
  'textures, blocks and constants in several sets': {
    head: `layout(set = 0, binding = 1) uniform sampler2D picture;
      layout(set = 1, binding = 0) uniform Look { vec4 gains[4]; };
      layout(push_constant) uniform Push { float bias; };`,
    body: 'color = texture(picture, uv * 0.93).r * gains[int(uv.y * 3.7)] + bias;',
    bind: (gpu, t) => ({
      picture: {
        image: pattern(gpu, t),
        sampler: gpu.createSampler({ magFilter: 'nearest', minFilter: 'nearest', mipmapFilter: 'nearest' }),
      },
      Look: { gains: [1, 2, 3, 4].map((gain) => [gain, 1, 0, 2]) },
    }),
    push: { bias: 3 },
  },
  "Qualcomm's box filter": {
    extensions: ['GL_QCOM_image_processing'],
    head: 'layout(binding = 0) uniform texture2D picture; layout(binding = 1) uniform sampler edges;',
    body: 'color = textureBoxFilterQCOM(sampler2D(picture, edges), uv * 8.0, vec2(2.0));',
    bind: (gpu, t) => ({
      picture: t.own(
        gpu.createImage({
          width: 8,
          height: 8,
          format: 'r8unorm',
          data: Uint8Array.from({ length: 64 }, (_, i) => i),
        }),
      ),
      edges: gpu.createSampler({ imageProcessing: true, unnormalizedCoordinates: true, addressMode: 'clamp-to-edge' }),
    }),
  },
  'a geometry shader that makes triangles of points': {
    body: 'color = vec4(uv, dFdxFine(uv.y), gl_FrontFacing);',
    options: {
      primitive: { topology: 'point-list' },
      geometry: `#version 450
        layout(points, invocations = 2) in;
        layout(triangle_strip, max_vertices = 6) out;
        layout(location = 0) out vec2 uv;
        void main() {
          for (int i = 0; i < 6; i++) {
            uv = vec2(i % 3 == 1, i % 3 == 2);
            gl_Position = vec4((uv * 2.0 - 1.0) * (i < 3 ? 1 : -1), 0.5, 1.0);
            uv += i + gl_InvocationID + gl_PrimitiveIDIn;
            EmitVertex();
            if (i == 2) EndPrimitive();
          }
        }`,
    },
  },
  'a second source for blending': {
    feature: 'dualSrcBlend',
    head: 'layout(location = 0, index = 1) out vec4 factor;',
    body: 'color = vec4(uv, 2, 3); factor = vec4(dFdxFine(uv.x), uv, 0.5);',
    options: { targets: [{ format: 'rgba32float', blend: { color: { srcFactor: 'src1' } } }] },
  },
};

const REFUSED = {
  GroupNonUniformArithmetic: {
    extensions: ['GL_KHR_shader_subgroup_arithmetic'],
    body: 'color = vec4(subgroupAdd(uv.x));',
  },
  'many inputs': {
    varyings: 'layout(location = 1) IO vec4 many[29];',
    fill: 'many[3] = vec4(1);',
    body: 'color = many[int(uv.x * 28)];',
  },
  'centroid of a line': {
    body: 'color = vec4(gl_SampleMaskIn[0]);',
    options: { primitive: { topology: 'line-list' } },
  },
  'polygon mode': { body: 'color = uv.xyxy;', options: { primitive: { polygonMode: 'line' } } },
  early_fragment_tests: {
    head: 'layout(early_fragment_tests) in;',
    body: 'if (uv.x > 0.5) discard; color = vec4(1);',
    options: { depthStencil: { format: 'depth32float' }, shadingRate: { palette: ['none', '2x2'] } },
  },
};

async function draw(t, gpu, { options, bind, push }, shaders, scale, shadingRate) {
  const pipeline = await createPipeline(gpu, shadingRate, { ...shaders, ...options });
  const image = t.own(createFrame(gpu, WIDTH / scale[0], HEIGHT / scale[1]));
  await gpu.submit((cmd) =>
    cmd.render({ color: [{ image }] }, (pass) => {
      pass.setPipeline(pipeline);
      // An odd border leaves quads with helper lanes, which must shade as well as any.
      if (shadingRate) pass.setScissorRect(1, 1, WIDTH, HEIGHT);
      if (bind) pass.bind(bind(gpu, t));
      if (push) pass.push(push);
      pass.draw(3);
    }),
  );
  return (await image.read()).data;
}

async function expectAlike(t, gpu, entry, shaders) {
  const small = await draw(t, gpu, entry, shaders, [4, 2], undefined);
  const large = await draw(t, gpu, entry, shaders, [1, 1], { palette: ['4x2'] });
  assert.ok(new Set(small).size > 3, 'the shader draws a pattern');
  for (let i = 0; i < large.length; i++) {
    const [x, y] = [(i >> 2) % WIDTH, Math.floor(i / 4 / WIDTH)];
    // Fragments on the diagonal are partly covered.
    if ((x >> 2) + (y >> 1) === 7 || x === 0 || y === 0) continue;
    const wanted = small[((y >> 1) * 8 + (x >> 2)) * 4 + (i & 3)];
    assert.ok(
      Math.abs(large[i] - wanted) <= 1e-4 * Math.max(1, Math.abs(wanted)),
      `(${x}, ${y})[${i & 3}] is ${large[i]}, not ${wanted}`,
    );
  }
}

describe('unmodified shaders under a shading rate', () => {
  const t = useValidatedDevice();

  for (const [title, entry] of Object.entries(CASES)) {
    it(`works with ${title}`, async function () {
      if (entry.feature) needFeature(this, t.gpu, entry.feature);
      const room = t.gpu.adapter.limits.maxGeometryInputComponents;
      skipUnless(this, room >= (entry.geometryInputs ?? 0), `a geometry stage takes only ${room} components`);
      const checked = t.eachPath('shadingRate', (gpu) => expectAlike(t, gpu, entry, stages(entry)));
      await (entry.refusedOn?.test(t.gpu.adapter.driver) ? assert.rejects(checked, UnsupportedError) : checked);
    });
  }

  it('works with optimised, stripped SPIR-V', async () => {
    for (const entry of [Object.values(CASES)[0], CASES['a discard inside nested calls and a loop']]) {
      const shaders = {};
      for (const [stage, source] of Object.entries(stages(entry))) {
        shaders[stage] = await optimize((await loadShader(source, stage, stage)).code, [
          ...INLINE,
          '-O',
          '--strip-debug',
        ]);
      }
      await t.eachPath('shadingRate', (gpu) => expectAlike(t, gpu, entry, shaders));
    }
  });

  it("gives gl_ShadingRateEXT, with a shading rate or without, and beside NVIDIA's built-ins", async () => {
    const fragment = stages({
      extensions: ['GL_EXT_fragment_shading_rate', 'GL_NV_shading_rate_image'],
      body: 'color = vec4(gl_FragCoord.xy, 1 << (gl_ShadingRateEXT >> 2), gl_InvocationsPerPixelNV << (gl_ShadingRateEXT & 3));',
    }).fragment;
    await t.eachPath('shadingRate', async (gpu) => {
      for (const rate of [undefined, '1x2', '4x2']) {
        const pipeline = await createPipeline(gpu, rate && { palette: [rate] }, { fragment });
        assert.deepEqual(await drawRates(gpu, undefined, drawWith(pipeline)), Array(4).fill(rate ?? '1x1'));
      }
    });
  });

  it("ignores every rate but 'none' for a shader that reads gl_SampleID", async () => {
    const { fragment } = stages({
      extensions: ['GL_NV_shading_rate_image'],
      body: 'color = vec4(gl_FragCoord.xy + gl_SampleID, gl_FragmentSizeNV);',
    });
    await t.eachPath('shadingRate', async (gpu) => {
      const pipeline = await createPipeline(gpu, { palette: ['4x4', 'none'] }, { fragment });
      assert.deepEqual(await drawRates(gpu, t.own(createRates(gpu, [0, 1])), drawWith(pipeline)), [
        '1x1',
        'none',
        '1x1',
        '1x1',
      ]);
    });
  });

  it("lets a shader store where the rates are only '1x1' and 'none'", async () => {
    const { fragment } = stages({
      head: 'layout(binding = 0) buffer Count { uint count; };',
      body: 'color = vec4(atomicAdd(count, 1));',
    });
    await t.eachPath('shadingRate', async (gpu) => {
      const pipeline = await createPipeline(gpu, { palette: ['1x1', 'none'] }, { fragment });
      const rates = t.own(createRates(gpu, [1, 0, 1, 1]));
      const Count = t.own(gpu.createBuffer({ size: 4 }));
      await drawRates(gpu, rates, (pass) => {
        pass.bind({ Count });
        drawWith(pipeline)(pass);
      });
      assert.deepEqual([...(await Count.read())], [0, 1, 0, 0]);
    });
  });

  describe('where it is emulated', () => {
    const emulated = useValidatedDevice({ shadingRate: 'emulated' });
    for (const [cause, entry] of Object.entries(REFUSED)) {
      it(`names what it cannot do: ${cause}`, async () => {
        const pending = createPipeline(emulated.gpu, { palette: ['2x2'] }, { ...stages(entry), ...entry.options });
        await assert.rejects(pending, (error) => error instanceof UnsupportedError && error.message.includes(cause));
      });
    }

    it("snaps corners to the adapter's own subpixels", async () => {
      const { freeze } = Object;
      const patch = mock.method(Object, 'freeze', (object) =>
        freeze(object?.subPixelPrecisionBits ? { ...object, subPixelPrecisionBits: 6 } : object),
      );
      const gpu = emulated.own(await openDevice({ shadingRate: 'emulated' }).finally(() => patch.mock.restore()));
      assert.equal(gpu.adapter.limits.subPixelPrecisionBits, 6);
      // The left edge is 1/256 pixel to the right of the first samples, and so runs through them on a grid of 1/64.
      const vertex = `#version 450
        void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1 + (0.5 + 1.0 / 256) / 32, (gl_VertexIndex & 2) * 4 - 3, 0, 1); }`;
      const fragment = CENTRES.replace(/vec4\(gl_FragCoord.*;/, 'vec4(gl_SampleMaskIn[0]);');
      const masks = [];
      for (const device of [gpu, emulated.gpu]) {
        const [pipeline, image] = [
          await createPipeline(device, { palette: ['2x1'] }, { vertex, fragment }),
          emulated.own(createFrame(device)),
        ];
        await device.submit((cmd) => cmd.render({ color: [{ image }] }, drawWith(pipeline)));
        masks.push((await image.read()).data[4]);
      }
      assert.deepEqual(masks, [0b11, 0b10]);
    });

    it("gives masks in the adapter's largest viewport", async () => {
      const { gpu } = emulated;
      const { fragment } = stages({ body: 'color = vec4(gl_SampleMaskIn[0]);' });
      const [pipeline, image] = [
        await createPipeline(gpu, { palette: ['2x2'] }, { fragment }),
        emulated.own(createFrame(gpu)),
      ];
      await gpu.submit((cmd) =>
        cmd.render({ color: [{ image }] }, (pass) => {
          pass.setViewport(0, 0, gpu.adapter.limits.maxViewportDimensions[0], 16);
          drawWith(pipeline)(pass);
        }),
      );
      assert.deepEqual(new Set((await image.read()).data), new Set([0b1111]));
    });
  });
});
