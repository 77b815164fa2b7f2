import assert from 'node:assert/strict';
import { tsImport } from 'tsx/esm/api';
import { createPipeline, drawInto, fragmentOf, ONE, range, valuesOf } from '../core/support.js';
import { assertInvalid, useDeviceWith, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { meshShader, pixelMesh, SHOW_ID } from './support.js';

const PAYLOAD = 'struct Payload { uint pixels[4]; }; taskPayloadSharedEXT Payload payload;';
/** Each workgroup keeps those pixels of one row whose bits are set in a push constant. */
const CULL = meshShader(
  `${PAYLOAD} layout(push_constant) uniform Push { uint mask; };`,
  `uint kept = 0;
  for (uint pixel = gl_WorkGroupID.x * 4; pixel < gl_WorkGroupID.x * 4 + 4; pixel++)
    if ((mask >> pixel & 1) != 0) payload.pixels[kept++] = pixel;
  EmitMeshTasksEXT(kept, 1, 1);`,
);
const GRID = pixelMesh('gl_WorkGroupID.x + 4 * gl_WorkGroupID.y');
const showing = (keeps) => range(16).map((pixel) => (keeps(pixel) ? pixel + 1 : 0));

describe('mesh shaders', () => {
  const t = useDeviceWith('meshShader');
  const plain = useValidatedDevice();
  const target = (more) => t.own(t.gpu.createImage({ width: 4, height: 4, format: 'r8uint', ...more }));
  const create = (options, gpu = t.gpu) =>
    gpu.createGraphicsPipeline({ fragment: SHOW_ID, targets: [{ format: 'r8uint' }], ...options });
  const words = (...values) => t.own(t.gpu.createBuffer({ data: Uint32Array.from(values) }));

  async function pixels(options, record) {
    const image = target();
    await drawInto(t.gpu, { color: [{ image }] }, await create(options), record);
    return valuesOf(image);
  }

  it('need their feature', async () => {
    await assert.rejects(create({ mesh: GRID }, plain.gpu), { name: 'UnsupportedError', message: /meshShader/ });
  });

  describe('on an adapter that has them', () => {
    before(function () {
      needFeature(this, t.gpu, 'meshShader');
    });

    it('draw directly, and from buffers', async () => {
      const drawn = (record) => pixels({ mesh: GRID }, record);
      assert.deepEqual(
        await drawn((pass) => pass.drawMeshTasks(3, 2)),
        showing((p) => p % 4 < 3 && p < 8),
      );
      const groups = words(1, 4, 1, 4, 1, 1, 4, 4, 1);
      const corner = showing((p) => p % 4 === 0 || p < 4);
      assert.deepEqual(await drawn((pass) => pass.drawMeshTasksIndirect(groups, 0, 2)), corner);
      assert.deepEqual(await drawn((pass) => pass.drawMeshTasksIndirect(groups, 0, words(2))), corner);
    });

    it('are launched by a task shader, and counted beside plain draws', async () => {
      const [image, mask] = [target(), 0b1001_0000_1111_0100];
      const pipeline = await create({ task: CULL, mesh: pixelMesh('payload.pixels[gl_WorkGroupID.x]', PAYLOAD) });
      const background = await createPipeline(t.gpu, { fragment: fragmentOf('uint', '0u') });
      const { counts } = await drawInto(t.gpu, { color: [{ image }] }, background, (pass) =>
        pass.count('all', () => {
          pass.draw(3);
          pass.setPipeline(pipeline);
          pass.push({ mask });
          pass.drawMeshTasks(4);
        }),
      );
      assert.deepEqual(
        await valuesOf(image),
        showing((p) => (mask >> p) & 1),
      );
      const { samplesPassed, inputAssemblyVertices, taskShaderInvocations, meshShaderInvocations } = counts.all;
      assert.deepEqual([samplesPassed, inputAssemblyVertices], [16 + 7, 3]);
      const expected = t.gpu.features.has('meshShaderQueries') ? [4, 7 * 3] : [NaN, NaN];
      assert.deepEqual([taskShaderInvocations, meshShaderInvocations], expected);
    });

    it("cull many of the example's meshlets, and none that is visible", async () => {
      const { cameraFor, createField } = await tsImport('../../examples/support/meshlets.ts', import.meta.url);
      const field = await createField(t.gpu);
      for (const each of Object.values(field.buffers)) t.own(each);
      const [image, depth] = ['rgba8unorm', 'depth32float'].map((format) => target({ width: 96, height: 96, format }));
      const frame = async (camera) => {
        const targets = { color: [{ image, clear: [0, 0, 0, 0] }], depth: { image: depth, clear: 1 } };
        const { counts } = await drawInto(t.gpu, targets, field.pipeline, (pass) =>
          pass.count('all', () => field.draw(pass, camera, 2)),
        );
        return { groups: counts.all.meshShaderInvocations, depths: await valuesOf(depth) };
      };
      const culled = await frame(cameraFor(1));
      // Bounds so large that every meshlet may be in view.
      const bounds = Array(288).fill({ centre: [0, 0, 0], radius: 1e6, axis: [0, 1, 0], spread: 1 });
      field.buffers.Meshlets.write(field.pipeline.pack('Meshlets', { bounds }));
      const whole = await frame(cameraFor(1));
      assert.ok(whole.depths.filter((z) => z < 1).length > 1000);
      assert.deepEqual(culled.depths, whole.depths);
      if (t.gpu.features.has('meshShaderQueries')) assert.ok(culled.groups < whole.groups * 0.8);
    });

    it('draw to each view', async function () {
      needFeature(this, t.gpu, 'multiviewMeshShader');
      const image = target({ layers: 2 });
      const mesh = pixelMesh('gl_WorkGroupID.x + 4 * gl_ViewIndex', '#extension GL_EXT_multiview : require');
      await drawInto(t.gpu, { views: 2, color: [{ image }] }, await create({ mesh, views: 2 }), (pass) =>
        pass.drawMeshTasks(4),
      );
      assert.deepEqual(await valuesOf(image), [...showing((p) => p < 4), ...showing((p) => p >> 2 === 1)]);
    });

    it('emit no more than they declare, whatever they ask', async () => {
      const mesh = meshShader(
        `layout(triangles, max_vertices = 3, max_primitives = 1) out; layout(push_constant) uniform Push { uint wild; };`,
        `SetMeshOutputsEXT(wild, wild);
        for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[i], 0, 1);
        gl_PrimitiveTriangleIndicesEXT[wild] = uvec3(0, 1, wild);`,
      );
      const drawn = await pixels({ mesh, fragment: ONE }, (pass) => {
        pass.push({ wild: 0x7654_3210 });
        pass.drawMeshTasks(1);
      });
      assert.deepEqual(drawn, Array(16).fill(1));
    });

    it('are refused where they do not fit', async () => {
      const points = (layout) =>
        meshShader(
          `layout(points, ${layout}) out;`,
          'SetMeshOutputsEXT(0, 0); gl_MeshVerticesEXT[0].gl_PointSize = 1;',
        );
      const perVertex = fragmentOf('uint', 'id', 'layout(location = 0) flat in uint id;');
      for (const [path, options] of [
        ['vertex', { mesh: GRID, vertex: ONE }],
        ['mesh', { task: CULL }],
        ['mesh', { mesh: pixelMesh('payload.pixels[0]', PAYLOAD) }],
        ['mesh', { task: CULL, mesh: pixelMesh('gl_DrawID') }],
        ['fragment', { mesh: GRID, fragment: fragmentOf('uint', 'gl_PrimitiveID') }],
        ['fragment', { mesh: GRID, fragment: perVertex }],
        ['primitive.topology', { mesh: GRID, primitive: { topology: 'line-list' } }],
      ])
        await assertInvalid(() => create(options), path);
      await create({ mesh: points('max_vertices = 1, max_primitives = 1'), fragment: ONE });
      const [meshes, vertices] = [await create({ mesh: GRID }), await createPipeline(t.gpu)];
      const drawing = (pipeline, record) => () => drawInto(t.gpu, { color: [{ image: target() }] }, pipeline, record);
      await assertInvalid(
        drawing(meshes, (pass) => {
          pass.drawMeshTasks(1);
          pass.draw(3);
        }),
        'pipeline',
      );
      await assertInvalid(
        drawing(vertices, (pass) => {
          pass.draw(3);
          pass.drawMeshTasks(1);
        }),
        'pipeline',
      );
      await assertInvalid(
        drawing(meshes, (pass) => pass.drawMeshTasks(1, 2 ** 32)),
        'y',
      );
      await assertInvalid(
        drawing(meshes, (pass) => pass.drawMeshTasks(65535, 65535, 65535)),
        'x',
      );
    });

    it('take a shading rate from the hardware, and refuse to have one emulated', async () => {
      const mesh = meshShader(
        'layout(triangles, max_vertices = 3, max_primitives = 1) out;',
        `SetMeshOutputsEXT(3, 1);
        for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[i], 0, 1);
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);`,
      );
      const fragment = fragmentOf('uint', 'uint(gl_FragCoord.x)');
      await t.eachPath('shadingRate', async (gpu, path) => {
        const firstRow = async (rate) => {
          const pipeline = await create({ mesh, fragment, shadingRate: { palette: [rate] } }, gpu);
          const image = t.own(gpu.createImage({ width: 4, height: 1, format: 'r8uint' }));
          await drawInto(gpu, { color: [{ image }] }, pipeline, (pass) => pass.drawMeshTasks(1));
          return valuesOf(image);
        };
        assert.deepEqual(await firstRow('1x1'), [0, 1, 2, 3]);
        assert.deepEqual(await firstRow('none'), [0, 0, 0, 0]);
        if (path === 'emulated')
          await assert.rejects(firstRow('2x2'), { name: 'UnsupportedError', message: /mesh shader/ });
        else assert.deepEqual(await firstRow('2x2'), [1, 1, 3, 3]);
      });
    });
  });
});
