import assert from 'node:assert/strict';
import { UnsupportedError } from 'scoria';
import { useValidatedDevice } from '../support/device.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { createPipeline, draw, drawInto, fragmentOf, glsl, rowsOf, valuesOf, vertexAt } from './support.js';

// Each vertex is a point in a strip of eight pixels; each instance has a row and a value.
const POINTS = {
  size: [8, 3],
  vertex: glsl(`
    layout(location = 0) in float column;
    layout(location = 3) in uvec2 rowAndValue;
    layout(location = 0) flat out uint value;
    void main() {
      gl_Position = vec4((vec2(column, rowAndValue.x) + 0.5) / vec2(4, 1.5) - 1.0, 0, 1);
      gl_PointSize = 1.0;
      value = rowAndValue.y;
    }`),
  fragment: fragmentOf('uint', 'value', 'layout(location = 0) flat in uint value;'),
  primitive: { topology: 'point-list' },
  vertexBuffers: [
    { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 4, format: 'float32' }] },
    null,
    { arrayStride: 2, stepMode: 'instance', attributes: [{ shaderLocation: 3, offset: 0, format: 'uint8x2' }] },
  ],
};

const drawOwned = async (t, options, record) => t.own(await draw(t.gpu, options, record));

describe('vertices', () => {
  const t = useValidatedDevice();
  const buffer = (data) => t.createBuffer({ data });

  async function plot(record) {
    const columns = buffer(Float32Array.of(9, 9, ...[0, 1, 2, 3, 4, 5, 6, 7].flatMap((column) => [9, column])));
    const image = await drawOwned(t, POINTS, (pass) => {
      pass.setVertexBuffer(0, columns, 8);
      pass.setVertexBuffer(2, buffer(Uint8Array.of(0, 1, 1, 2, 2, 3)));
      record(pass);
    });
    return rowsOf(image);
  }

  it('come from vertex and instance buffers, at their offsets', async () => {
    assert.deepEqual(await plot((pass) => pass.draw(3, 2, 4, 1)), ['00000000', '00002220', '00003330']);
  });

  for (const [format, Type] of Object.entries({ uint16: Uint16Array, uint32: Uint32Array })) {
    it(`are picked by ${format} indices, with a first index and a base vertex`, async () => {
      const rows = await plot((pass) => {
        pass.setIndexBuffer(buffer(Type.of(5, 5, 4, 2, 9, 6, 3)), format, 2 * Type.BYTES_PER_ELEMENT);
        pass.drawIndexed(3, 1, 1, -2, 2);
      });
      assert.deepEqual(rows, ['00000000', '00000000', '30003003']);
    });
  }

  it('are drawn by indirect arguments, several at a time', async function () {
    needFeature(this, t.gpu, 'multiDrawIndirect');
    const rows = await plot((pass) => {
      pass.drawIndirect(buffer(Uint32Array.of(9, 2, 1, 0, 0, 1, 1, 7, 1)), 4, 2);
      pass.setIndexBuffer(buffer(Uint16Array.of(0, 1, 3)), 'uint16');
      pass.drawIndexedIndirect(buffer(Uint32Array.of(2, 1, 1, 2, 2)));
    });
    assert.deepEqual(rows, ['11000000', '00000002', '00030300']);
  });

  it('may be none: an empty draw draws nothing', async () => {
    const rows = await plot((pass) => {
      pass.draw(0);
      pass.draw(8, 0);
      pass.drawIndirect(buffer(new Uint32Array(4)), 0, 0);
    });
    assert.deepEqual(rows, Array(3).fill('00000000'));
  });

  it('are never read from outside their buffers, whatever the indices and indirect arguments say', async () => {
    const rows = await plot((pass) => {
      pass.setIndexBuffer(buffer(Uint32Array.of(7, 1 << 20, 0x7fff_fff0, 0xffff_fffe)), 'uint32');
      pass.drawIndexed(4);
      pass.drawIndexedIndirect(buffer(Uint32Array.of(3, 1, 1 << 28, 0, 0)));
      pass.drawIndirect(buffer(Uint32Array.of(3, 1, 1 << 28, 0)));
    });
    assert.match(rows.join(' '), /^[01]{7}1 0{8} 0{8}$/);
  });

  for (const [format, data, type, expected] of [
    ['float32x3', Float32Array.of(1.5, -2, 3), 'vec4', [1.5, -2, 3, 1]],
    ['float16x2', Uint16Array.of(0x3c00, 0xc100), 'vec4', [1, -2.5, 0, 1]],
    ['unorm8x4', Uint8Array.of(0, 255, 0, 255), 'vec4', [0, 1, 0, 1]],
    ['unorm8x4-bgra', Uint8Array.of(255, 0, 0, 255), 'vec4', [0, 0, 1, 1]],
    ['snorm16x2', Int16Array.of(-32767, 32767), 'vec4', [-1, 1, 0, 1]],
    ['unorm10-10-10-2', Uint32Array.of(1023 << 10), 'vec4', [0, 1, 0, 0]],
    ['sint8x4', Int8Array.of(-128, -1, 0, 127), 'ivec4', [-128, -1, 0, 127]],
    ['uint16x4', Uint16Array.of(1, 2, 3, 65535), 'uvec4', [1, 2, 3, 65535]],
    ['sint32x3', Int32Array.of(-7, 8, -9), 'ivec4', [-7, 8, -9, 1]],
  ]) {
    it(`decode ${format}`, async () => {
      const vertex = vertexAt([[0, 0]], 'gl_PointSize = 1.0; value = vec4(given);').replace(
        'void',
        `layout(location = 0) in ${type} given; layout(location = 0) flat out vec4 value; void`,
      );
      const options = {
        ...POINTS,
        size: [1, 1],
        format: 'rgba32float',
        vertex,
        fragment: fragmentOf('vec4', 'value', 'layout(location = 0) flat in vec4 value;'),
        vertexBuffers: [{ arrayStride: data.byteLength, attributes: [{ shaderLocation: 0, offset: 0, format }] }],
      };
      const image = await drawOwned(t, options, (pass) => {
        pass.setVertexBuffer(0, buffer(data));
        pass.draw(1);
      });
      assert.deepEqual(await valuesOf(image), expected);
    });
  }

  for (const [format, data, type, scale] of [
    ['uint8x3', Uint8Array.of(9, 9, 9, 1, 2, 3), 'uvec3', 1],
    ['unorm8x3', Uint8Array.of(9, 9, 9, 1, 2, 3), 'vec3', 255],
    ['sint16x3', Int16Array.of(9, 9, 9, -1, -2, -3), 'ivec3', -1],
    ['snorm16x3', Int16Array.of(9, 9, 9, 1, 2, 3), 'vec3', 32767],
    ['float16x3', Uint16Array.of(9, 9, 9, 0x3c00, 0x4000, 0x4200), 'vec3', 1],
  ]) {
    it(`decode ${format}, where the adapter has it`, async function () {
      const vertex = glsl(`layout(location = 0) in ${type} given; layout(location = 0) flat out uvec3 passed;
        void main() {
          passed = uvec3(round(vec3(given) * ${scale}.0));
          gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[gl_VertexIndex], 0, 1);
        }`);
      const fragment = fragmentOf('uvec4', 'uvec4(passed, 4)', 'layout(location = 0) flat in uvec3 passed;');
      const attributes = [{ shaderLocation: 0, offset: 0, format }];
      const vertexBuffers = [{ arrayStride: data.byteLength / 2, stepMode: 'instance', attributes }];
      const options = { size: [1, 1], format: 'rgba8uint', vertex, fragment, vertexBuffers };
      const image = await drawOwned(t, options, (pass) => {
        pass.setVertexBuffer(0, buffer(data));
        pass.draw(3, 1, 0, 1);
      }).catch((error) => (error instanceof UnsupportedError ? undefined : Promise.reject(error)));
      skipUnless(this, image, 'the adapter lacks the format');
      assert.deepEqual(await valuesOf(image), [1, 2, 3, 4]);
    });
  }
});

describe('primitives', () => {
  const t = useValidatedDevice();
  const [TOP_LEFT, TOP_RIGHT, LEFT, RIGHT] = [
    [-1, -1],
    [1, -1],
    [-1, 0],
    [1, 0],
  ];
  const TOP_HALF = ['1111', '1111', '0000', '0000'];

  for (const [topology, points, expected] of [
    ['triangle-list', [TOP_LEFT, TOP_RIGHT, LEFT, LEFT, TOP_RIGHT, RIGHT], TOP_HALF],
    ['triangle-strip', [TOP_LEFT, TOP_RIGHT, LEFT, RIGHT], TOP_HALF],
    ['triangle-fan', [TOP_LEFT, TOP_RIGHT, RIGHT, LEFT], TOP_HALF],
    [
      'line-list',
      [
        [-2, -0.75],
        [2, -0.75],
        [0.75, -2],
        [0.75, 2],
      ],
      ['1111', '0001', '0001', '0001'],
    ],
    [
      'line-strip',
      [
        [-2, -0.75],
        [2, -0.75],
        [2, 0.25],
        [-2, 0.25],
      ],
      ['1111', '0000', '1111', '0000'],
    ],
  ]) {
    it(`are assembled as a ${topology}`, async () => {
      const options = { vertex: vertexAt(points), primitive: { topology } };
      assert.deepEqual(await rowsOf(await drawOwned(t, options, (pass) => pass.draw(points.length))), expected);
    });
  }

  it('restart a strip at an index of all ones', async () => {
    const vertex = vertexAt(
      [-1, -0.5, 0.5, 1].flatMap((y) => [
        [-1, y],
        [1, y],
      ]),
    );
    const image = await drawOwned(t, { vertex, primitive: { topology: 'triangle-strip' } }, (pass) => {
      pass.setIndexBuffer(t.createBuffer({ data: Uint16Array.of(0, 1, 2, 3, 0xffff, 4, 5, 6, 7) }), 'uint16');
      pass.drawIndexed(9);
    });
    assert.deepEqual(await rowsOf(image), ['1111', '0000', '0000', '1111']);
  });

  it('are culled by their winding as the picture is seen, and by default not at all', async () => {
    // On the left: top, bottom, then right, which is counter-clockwise. On the right: its mirror image.
    const vertex = vertexAt([
      [-1, -2],
      [-1, 2],
      [0, 0],
      [1, -2],
      [1, 2],
      [0, 0],
    ]);
    const fragment = fragmentOf('uint', 'gl_FrontFacing ? 1u : 2u');
    for (const [primitive, expected] of [
      [undefined, [1, 2]],
      [{ cullMode: 'back' }, [1, 0]],
      [{ cullMode: 'front' }, [0, 2]],
      [{ cullMode: 'back', frontFace: 'cw' }, [0, 1]],
    ]) {
      const image = await drawOwned(t, { size: [2, 1], vertex, fragment, primitive }, (pass) => pass.draw(6));
      assert.deepEqual(await valuesOf(image), expected);
    }
  });

  it('are drawn as outlines in line mode', async function () {
    needFeature(this, t.gpu, 'fillModeNonSolid');
    const vertex = vertexAt([
      [-9, -0.25],
      [9, -0.25],
      [0, 20],
    ]);
    const image = await drawOwned(t, { vertex, primitive: { polygonMode: 'line' } });
    assert.deepEqual(await rowsOf(image, { x: 1, width: 2, height: 3 }), ['00', '11', '00']);
  });

  it('land in the viewport and the scissor, which last until the pass ends', async () => {
    const pipeline = await createPipeline(t.gpu, {
      vertex: vertexAt([TOP_LEFT, TOP_RIGHT, LEFT, RIGHT]),
      primitive: { topology: 'triangle-strip' },
    });
    for (const [set, expected] of [
      [(pass) => pass.setViewport(1, 2, 2, 2, 0, 1), ['0000', '0000', '0110', '0000']],
      [(pass) => pass.setViewport({ y: 4, width: 4, height: -4 }), ['0000', '0000', '1111', '1111']],
      [(pass) => pass.setScissorRect(3, 1, 100, 100), ['0000', '0001', '0000', '0000']],
      [(pass) => pass.setScissorRect({ width: 0, height: 0 }), Array(4).fill('0000')],
      [() => undefined, TOP_HALF],
    ]) {
      const image = t.createImage({ width: 4, height: 4, format: 'r8uint' });
      await drawInto(t.gpu, { color: [{ image }] }, pipeline, (pass) => {
        set(pass);
        pass.draw(4);
      });
      assert.deepEqual(await rowsOf(image), expected);
    }
  });

  const fanOut = (builtIn) =>
    glsl(`
      layout(points, invocations = 2) in;
      layout(triangle_strip, max_vertices = 3) out;
      layout(location = 0) flat out uint value;
      void main() {
        for (int i = 0; i < 3; i++) {
          gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[i], 0, 1);
          ${builtIn} = gl_InvocationID;
          value = gl_InvocationID + 1;
          EmitVertex();
        }
      }`);
  const fromPoint = { vertex: vertexAt([[0, 0]]), fragment: POINTS.fragment, primitive: POINTS.primitive };

  it('go through a geometry shader to several viewports', async function () {
    for (const feature of ['geometryShader', 'multiViewport']) needFeature(this, t.gpu, feature);
    const image = await drawOwned(t, { ...fromPoint, geometry: fanOut('gl_ViewportIndex'), viewports: 2 }, (pass) => {
      pass.setViewport({ width: 2, height: 1 }, 0);
      pass.setViewport({ x: 1, y: 2, width: 3, height: 2 }, 1);
      pass.setScissorRect({ width: 3, height: 4 }, 1);
      pass.draw(1);
    });
    assert.deepEqual(await rowsOf(image), ['1100', '0000', '0220', '0220']);
  });

  it('go through a geometry shader to the layers of a view', async function () {
    needFeature(this, t.gpu, 'geometryShader');
    const image = t.createImage({ width: 1, height: 1, layers: 4, format: 'r8uint' });
    const pipeline = await createPipeline(t.gpu, { ...fromPoint, geometry: fanOut('gl_Layer') });
    const color = [{ image: image.createView({ layer: 1, layers: 3 }), clear: [9, 0, 0, 0] }];
    await drawInto(t.gpu, { color }, pipeline, (pass) => pass.draw(1));
    assert.deepEqual(await valuesOf(image), [0, 1, 2, 9]);
  });

  it('are tessellated', async function () {
    needFeature(this, t.gpu, 'tessellationShader');
    const options = {
      size: [8, 1],
      vertex: vertexAt([
        [-0.875, 0],
        [0.625, 0],
      ]),
      tessellationControl: glsl(`
        layout(vertices = 2) out;
        layout(push_constant) uniform Push { float segments; };
        void main() {
          gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
          gl_TessLevelOuter[0] = 1.0;
          gl_TessLevelOuter[1] = segments;
        }`),
      tessellationEvaluation: glsl(`
        layout(isolines, point_mode) in;
        void main() {
          gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x);
          gl_PointSize = 1.0;
        }`),
      primitive: { patchControlPoints: 2 },
    };
    const image = await drawOwned(t, options, (pass) => {
      pass.push({ segments: 3 });
      pass.draw(2);
    });
    assert.deepEqual(await rowsOf(image), ['10101010']);
  });
});
