import assert from 'node:assert/strict';
import { assertInvalid, useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { EVERY_STAGE, giving, glsl, INCOMING, PROBE, rayGeneration } from './shaders.js';
import { assertHits, down, MISS, moved, shoot, triangleAt } from './support.js';

const UNTOUCHED = [-2, -2, -2, -2];

describe('ray-tracing pipelines', () => {
  const t = useDeviceWith('rayTracingPipeline');
  beforeEach(function () {
    needFeature(this, t.gpu, 'rayTracingPipeline');
  });
  const floats = (...values) => t.own(t.gpu.createBuffer({ data: Float32Array.from(values) }));
  const create = (options) => t.own(t.gpu.createAccelerationStructure(options));
  const shapeAt = (...heights) => create({ triangles: heights.map((z) => ({ vertices: floats(...triangleAt(z)) })) });

  async function trace(options, instances, rays, more) {
    const pipeline = t.own(await t.gpu.createRayTracingPipeline(options));
    const tracer = (cmd, size, bind) => cmd.traceRays(pipeline, { size, ...more, bind: { ...bind, ...more?.bind } });
    return shoot(t.gpu, tracer, create({ instances }), rays);
  }

  it('run every stage', async () => {
    const layers = create({ triangles: [{ vertices: floats(...triangleAt(2), ...triangleAt(1)), opaque: false }] });
    const instances = [
      { structure: layers },
      { structure: layers, transform: moved(10, 0, 0), opaque: true },
      {
        structure: create({ boxes: [{ bounds: floats(-1, -1, -1, 1, 1, 1) }] }),
        transform: moved(20, 0, 0),
        hitGroup: 1,
      },
    ];
    const hits = await trace(EVERY_STAGE, instances, [down(0, 0), down(10, 0), down(20.6, 0), down(20.9, 0.9)]);
    assertHits(hits, [[9, 0, 0, 1], [8, 0, 0, 0], [9.2, 0.8, 21, 0], MISS]);
  });

  it('choose groups by instance, geometry and ray, and run no shader for one past the end', async () => {
    const options = {
      rayGeneration: rayGeneration('1, 2, uint(ray.origin.w)'),
      miss: [giving(100), giving(101)],
      hitGroups: [0, 1, 2, 3, 4].map((i) => ({ closestHit: giving(i) })),
    };
    const [first, second] = [shapeAt(2, 1), shapeAt(1, 2)];
    const instances = [
      [first, 0],
      [second, 0],
      [second, 1],
      [second, 2],
      [second, 65_535],
    ].map(([structure, hitGroup], i) => ({
      structure,
      hitGroup,
      transform: moved(i * 10, 0, 0),
    }));
    const misses = [1, 2, 60_000].map((index) => down(-10, 0).with(3, index));
    const hits = await trace(options, instances, [...instances.map((_, i) => down(i * 10, 0)), ...misses]);
    assert.deepEqual(
      hits.map(([value]) => value),
      [1, 3, 4, -2, -2, 101, -2, -2],
    );
    assertHits(await trace({ rayGeneration: rayGeneration() }, instances, [down(0, 0), down(-10, 0)]), [
      UNTOUCHED,
      UNTOUCHED,
    ]);
  });

  it('keep a stray callable index in range', async () => {
    const closestHit = glsl(`${INCOMING} layout(location = 1) callableDataEXT float value;
      void main() { value = 2; executeCallableEXT(uint(gl_HitTEXT) * 1000000, 1); hit = vec4(value); }`);
    const options = { ...PROBE, hitGroups: [{ closestHit }], callable: EVERY_STAGE.callable };
    assertHits(await trace(options, [{ structure: shapeAt(1) }], [down(0, 0)]), [[6, 6, 6, 6]]);
  });

  it('nest traces as deep as their shaders go', async () => {
    const closestHit = glsl(`${INCOMING} layout(binding = 0) uniform accelerationStructureEXT scene;
      void main() {
        traceRayEXT(scene, 0, 255, 0, 0, 0, gl_WorldRayOriginEXT, gl_HitTEXT + 0.5, gl_WorldRayDirectionEXT, 100, 0);
        hit.y += gl_HitTEXT;
      }`);
    const options = { ...PROBE, hitGroups: [{ closestHit }] };
    assertHits(await trace(options, [{ structure: shapeAt(1, 2, 3, 4, 5, 6) }], [down(0, 0)]), [[-1, 39, 0, 0]]);
    await assertInvalid(
      () => t.gpu.createRayTracingPipeline({ ...options, maxRecursionDepth: 1 }),
      'maxRecursionDepth',
    );
  });

  it('read buffers by address from records and push constants, and textures from a table', async () => {
    const closestHit = glsl(`#extension GL_EXT_buffer_reference : require
      #extension GL_EXT_nonuniform_qualifier : require
      ${INCOMING} layout(buffer_reference) readonly buffer Value { float value; };
      layout(shaderRecordEXT) buffer Record { Value own; int texture; };
      layout(push_constant) uniform Push { Value pushed; };
      layout(binding = 3) uniform sampler2D textures[];
      void main() { hit = vec4(own.value, pushed.value, texelFetch(textures[nonuniformEXT(texture)], ivec2(0), 0).x, 0); }`);
    const own = floats(3);
    const textures = t.own(t.gpu.createTable({ length: 900 }));
    const image = t.own(t.gpu.createImage({ width: 1, height: 1, format: 'r32float', data: Float32Array.of(5) }));
    textures.set(7, { image, sampler: t.own(t.gpu.createSampler({ filter: 'nearest' })) });
    const options = { ...PROBE, hitGroups: [{ closestHit }], records: { hitGroups: [{ own, texture: 7 }] } };
    const more = { push: { pushed: floats(4) }, bind: { textures } };
    assertHits(await trace(options, [{ structure: shapeAt(1) }], [down(0, 0)], more), [[3, 4, 5, 0]]);
    const pipeline = t.own(await t.gpu.createRayTracingPipeline(options));
    own.dispose();
    const tracer = (cmd, size, bind) => cmd.traceRays(pipeline, { size, push: more.push, bind: { ...bind, textures } });
    await assertInvalid(() => shoot(t.gpu, tracer, create({ instances: [] }), [down(0, 0)]), 'pipeline.records');
  });

  it("give a hit group's shaders one record, and refuse two values for the same bytes", async () => {
    const reading = (members, body) =>
      glsl(`${INCOMING} layout(shaderRecordEXT) buffer Record { ${members} }; void main() { ${body} }`);
    const withAnyHit = (members) => ({
      ...PROBE,
      hitGroups: [{ closestHit: reading('float a;', 'hit.x = a;'), anyHit: reading(members, 'hit.y = b;') }],
      records: { hitGroups: [{ a: 7, b: 2 }] },
    });
    const instances = [{ structure: shapeAt(1), opaque: false }];
    assertHits(await trace(withAnyHit('float a, b;'), instances, [down(0, 0)]), [[7, 2, -2, -2]]);
    await assertInvalid(() => t.gpu.createRayTracingPipeline(withAnyHit('float b;')), 'records.hitGroups[0]', {
      message: /same bytes/,
    });
  });

  it('cover three dimensions, in order with the commands around them', async () => {
    const pipeline = await t.gpu.createRayTracingPipeline({
      rayGeneration: glsl(`layout(binding = 0) buffer Cells { uint cells[4][3][2]; };
        void main() { uvec3 at = gl_LaunchIDEXT; cells[at.z][at.y][at.x] += at.z * 6 + at.y * 2 + at.x; }`),
    });
    const Cells = t.own(t.gpu.createBuffer({ size: 96 }));
    await t.gpu.submit((cmd) => {
      cmd.fillBuffer(Cells, 100);
      for (const size of [[2, 3, 4], 0, [2, 3, 4]]) cmd.traceRays(pipeline, { size, bind: { Cells } });
    });
    assert.deepEqual(
      await Cells.read({ into: new Uint32Array(24) }),
      Uint32Array.from({ length: 24 }, (_, i) => 100 + 2 * i),
    );
    await assertInvalid(
      () => t.gpu.submit((cmd) => cmd.traceRays(pipeline, { size: [1 << 16, 1 << 16], bind: { Cells } })),
      'size',
    );
    await assertInvalid(() => t.gpu.submit((cmd) => cmd.dispatch(pipeline, { groups: 1 })), 'pipeline');
  });

  it('refuse a command list whose scene has outgrown its binding table', async () => {
    const pipeline = await t.gpu.createRayTracingPipeline(PROBE);
    const structure = shapeAt(1);
    const scene = create({ instances: [{ structure }] });
    const bind = { scene, Rays: floats(...down(0, 0)), Hits: floats(0, 0, 0, 0) };
    const list = t.own(t.gpu.createCommandList((cmd) => cmd.traceRays(pipeline, { size: 1, bind })));
    await t.gpu.submit(list);
    scene.update({ instances: [{ structure, hitGroup: 9999 }] });
    await assertInvalid(() => t.gpu.submit(list), 'commands', { message: /record it again/ });
  });

  it('name each mistake', async () => {
    const larger = glsl('layout(location = 0) rayPayloadInEXT mat4 hit; void main() { hit = mat4(1); }');
    const mistakes = [
      ['rayGeneration', { rayGeneration: undefined }],
      ['rayGeneration', { rayGeneration: rayGeneration('0, 0, 1') }],
      ['miss', { miss: PROBE.miss[0] }],
      ['miss[0]', { miss: [larger] }],
      ['hitGroups[0].closest', { hitGroups: [{ closest: giving(1) }] }],
      ['hitGroups[1].closestHit', { ...EVERY_STAGE, callable: [] }],
      ['records.hitGroups[1].seed', { ...EVERY_STAGE, records: { hitGroups: [undefined, { seed: '1' }] } }],
      ['records.miss[0]', { records: { miss: [{ seed: 1 }] } }],
      ['maxRecursionDepth', { maxRecursionDepth: 1000 }],
    ];
    for (const [path, options] of mistakes)
      await assertInvalid(() => t.gpu.createRayTracingPipeline({ ...PROBE, ...options }), path);
  });
});
