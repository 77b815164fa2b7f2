import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { Dice } from '../fuzz/support.js';
import { assertInvalid, useDeviceWith, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { PROBE, QUERY } from './shaders.js';
import { assertHits, createTracers, down, MISS, moved, readHits, referenceHit, shoot, triangleAt } from './support.js';

for (const feature of ['rayTracingPipeline', 'rayQuery']) {
  describe(`acceleration structures, with ${feature}`, () => {
    const t = useDeviceWith(feature);
    let tracer;
    before(async () => (tracer = (await createTracers(t.gpu))[feature]));
    beforeEach(function () {
      needFeature(this, t.gpu, feature);
    });
    const buffer = (data) => t.own(t.gpu.createBuffer({ data }));
    const floats = (...values) => buffer(Float32Array.from(values));
    const create = (options) => t.own(t.gpu.createAccelerationStructure(options));
    const sceneOf = (structure, options) => create({ instances: [{ structure }], ...options });
    const distance = async (scene) => Math.round((await shoot(t.gpu, tracer, scene, [down(0, 0)]))[0][0]);

    it('give the hits of a reference, for random triangles, instances and rays', async () => {
      const dice = new Dice(5);
      const number = () => Math.fround(dice.below(100_000) / 25_000 - 2);
      const list = (length, make) => Array.from({ length }, make);
      const shapes = list(3, () => list(2, () => list(12, () => list(3, () => list(3, number)))));
      const structures = shapes.map((geometries) =>
        create({ triangles: geometries.map((triangles) => ({ vertices: floats(...triangles.flat(2)) })) }),
      );
      const instances = list(7, (_, i) => ({
        structure: structures[i % 3],
        transform: list(16, (_, at) => (at % 4 === 3 ? at === 15 : number()) + 0),
        customIndex: 0xff_fff0 + i,
        mask: i === 2 ? 16 : 1,
      }));
      const rays = list(300, () => [number(), number(), 10, 0, number() / 2, number() / 2, -1, 0]);
      const model = instances.map((instance, i) => ({ ...instance, geometries: shapes[i % 3] }));
      const expected = rays.map((ray) => referenceHit(model, ray));
      assert.ok(expected.includes(MISS) && expected.filter((hit) => hit !== MISS).length > 50);
      assertHits(await shoot(t.gpu, tracer, create({ instances }), rays), expected);
    });

    it('take each format, strides, ranges and both kinds of index, and drop a triangle with a stray index', async () => {
      const [one, minusOne] = [0x3c00, 0xbc00];
      const formats = {
        float32x3: Float32Array.of(-1, -1, 0, 1, -1, 0, 0, 1, 0),
        float32x2: Float32Array.of(-1, -1, 1, -1, 0, 1),
        float16x4: Uint16Array.of(minusOne, minusOne, 0, 0, one, minusOne, 0, 0, 0, one, 0, 0),
        float16x2: Uint16Array.of(minusOne, minusOne, one, minusOne, 0, one),
        snorm16x4: Int16Array.of(-32767, -32767, 0, 0, 32767, -32767, 0, 0, 0, 32767, 0, 0),
        snorm16x2: Int16Array.of(-32767, -32767, 32767, -32767, 0, 32767),
      };
      const spaced = { buffer: floats(9, -1, -1, 0, 9, 1, -1, 0, 9, 0, 1, 0), offset: 4 };
      const short = { buffer: buffer(Uint16Array.of(9, 0, 1, 0xffff, 0, 1, 2)), offset: 2 };
      const cases = [
        ...Object.entries(formats).map(([format, data]) => [{ vertices: buffer(data), format }, 0]),
        [{ vertices: spaced, stride: 16, indices: short, indexFormat: 'uint16' }, 1],
        [{ vertices: spaced, stride: 16, indices: buffer(Uint32Array.of(0, 1, 3, 0x7654_3210, 1, 2, 2, 1, 0)) }, 2],
      ];
      for (const [geometry, primitive] of cases) {
        const hits = await shoot(t.gpu, tracer, sceneOf(create({ triangles: [geometry] })), [
          down(0, 0),
          down(0.9, 0.9),
        ]);
        assertHits(hits, [[10, 0, 0, primitive], MISS]);
      }
    });

    it('are built, refitted and replaced in call order', async () => {
      const vertices = floats(...triangleAt(1));
      const structure = create({
        triangles: [{ vertices, indices: buffer(Uint32Array.of(0, 1, 2)) }],
        updatable: true,
      });
      vertices.write(Float32Array.from(triangleAt(5)));
      const scene = sceneOf(structure, { maxInstances: 2 });
      const seen = [distance(scene)];
      structure.update();
      seen.push(distance(scene));
      scene.update({ instances: [{ structure }, { structure, transform: moved(0, 0, 3) }] });
      seen.push(distance(scene));
      scene.update({ instances: [{ structure, transform: [...Array(15).fill(0), 1] }] });
      seen.push(distance(scene));
      scene.update({ instances: [] });
      seen.push(distance(scene), distance(create({ instances: [] })));
      assert.deepEqual(await Promise.all(seen), [9, 5, 2, -1, -1, -1]);
    });

    it('read zeros from a buffer that was never written, though it is a pooled one', async () => {
      for (let i = 0; i < 3; i++) {
        t.gpu.createBuffer({ data: Float32Array.from(triangleAt(1)) }).dispose();
        await t.gpu.idle();
      }
      const vertices = t.own(t.gpu.createBuffer({ size: 36 }));
      assert.equal(await distance(sceneOf(create({ triangles: [{ vertices }] }))), -1);
    });

    it('follow compaction and refitting from a command list, and outlive their disposed members', async () => {
      const far = Array.from({ length: 3000 }, (_, i) => triangleAt(-i - 1)).flat();
      const vertices = floats(...triangleAt(1), ...far);
      const structure = create({ triangles: [{ vertices }], updatable: true });
      const scene = sceneOf(structure);
      const Hits = t.own(t.gpu.createBuffer({ size: 16 }));
      const list = t.own(
        t.gpu.createCommandList((cmd) => tracer(cmd, 1, { scene, Rays: Float32Array.from(down(0, 0)), Hits })),
      );
      const run = () => t.gpu.submit(list).then(() => readHits(Hits));
      const { size } = structure;
      await structure.compact();
      assert.ok(t.gpu.adapter.type === 'software' ? structure.size <= size : structure.size < size);
      assertHits(await run(), [[9, 0, 0, 0]]);
      vertices.write(Float32Array.from(triangleAt(4)));
      structure.update();
      for (const each of [structure, vertices]) each.dispose();
      await t.gpu.idle();
      assertHits(await run(), [[6, 0, 0, 0]]);
      scene.dispose();
      await assertInvalid(run, 'commands', { message: /acceleration structure has been disposed/ });
    });

    it('keep members that were collected, and may be disposed while a callback or a compaction uses them', async () => {
      const vertices = floats(...triangleAt(1));
      const scene = sceneOf(t.gpu.createAccelerationStructure({ triangles: [{ vertices }] }));
      for (let i = 0; i < 3; i++) await setImmediate().then(() => globalThis.gc());
      assert.equal(await distance(scene), 9);
      const structure = create({ triangles: [{ vertices }], updatable: true });
      const other = sceneOf(structure);
      vertices.write(Float32Array.from(triangleAt(3)));
      structure.update();
      const compaction = structure.compact();
      const traceAndDispose = (...args) => {
        tracer(...args);
        other.dispose();
        structure.dispose();
      };
      assertHits(await shoot(t.gpu, traceAndDispose, other, [down(0, 0)]), [[7, 0, 0, 0]]);
      await compaction;
    });

    it('refuse what would change the commands that a callback has recorded', async () => {
      const vertices = floats(...triangleAt(1));
      const structure = create({ triangles: [{ vertices }], updatable: true });
      const scene = sceneOf(structure);
      for (const update of [() => structure.update(), () => scene.update({ instances: [] })]) {
        const traceAndUpdate = (...args) => {
          tracer(...args);
          update();
        };
        await assertInvalid(() => shoot(t.gpu, traceAndUpdate, scene, [down(0, 0)]), 'structure');
      }
      const fillAndBuild = (cmd) => {
        cmd.fillBuffer(vertices);
        create({ triangles: [{ vertices }] });
      };
      await assertInvalid(() => t.gpu.submit(fillAndBuild), 'triangles[0].vertices', { message: /would run before/ });
      assert.equal(await distance(scene), 9);
    });

    it('name each mistake', async () => {
      const vertices = floats(...triangleAt(1));
      const structure = create({ triangles: [{ vertices }] });
      const scene = sceneOf(structure);
      const rowMajor = [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
      const mistakes = [
        ['options', {}],
        ['options', { triangles: [{ vertices }], instances: [] }],
        ['triangles', { triangles: [] }],
        ['triangles[0].vertices', { triangles: [{ vertices: Float32Array.of(1) }] }],
        ['triangles[0].vertices', { triangles: [{ vertices: { buffer: vertices, size: 24 } }] }],
        ['triangles[0].vertices.offset', { triangles: [{ vertices: { buffer: vertices, offset: 2 } }] }],
        ['triangles[0].stride', { triangles: [{ vertices, stride: 14 }] }],
        ['triangles[0].indices', { triangles: [{ vertices, indices: buffer(Uint16Array.of(0, 1, 2)) }] }],
        ['boxes[0].stride', { boxes: [{ bounds: vertices, stride: 28 }] }],
        ['instances[0].structure', { instances: [{ structure: scene }] }],
        ['instances[0].structure', { instances: [{ structure: vertices }] }],
        ['instances[0].transform', { instances: [{ structure, transform: rowMajor }] }],
        ['instances[0].transform', { instances: [{ structure, transform: moved(NaN, 0, 0) }] }],
        ['instances[0].customIndex', { instances: [{ structure, customIndex: 2 ** 24 }] }],
        ['maxInstances', { instances: [{ structure }], maxInstances: 0 }],
      ];
      for (const [path, options] of mistakes) await assertInvalid(() => create(options), path);
      await assertInvalid(() => structure.update(), 'structure', { message: /updatable/ });
      await assertInvalid(() => scene.update({ instances: [{ structure }, { structure }] }), 'instances', {
        message: /maxInstances/,
      });
      const doomed = create({ triangles: [{ vertices }] });
      const disposing = {
        structure,
        get mask() {
          return doomed.dispose();
        },
      };
      await assertInvalid(() => create({ instances: [{ structure: doomed }, disposing] }), 'instances', {
        message: /disposed/,
      });
      await assertInvalid(() => scene.compact(), 'structure');
      for (const wrong of [structure, vertices, { a: 1 }]) await assertInvalid(() => distance(wrong), 'bind.scene');
      await assertInvalid(
        () => t.gpu.submit((cmd) => tracer(cmd, 1, { scene, Rays: scene, Hits: vertices })),
        'bind.Rays',
      );
      await assertInvalid(() => t.own(t.gpu.createTable({ length: 1 })).set(0, scene), 'value');
      assert.equal(await distance(scene), 9);
    });
  });
}

describe('ray tracing on a device that has not asked for it', () => {
  const t = useValidatedDevice();

  it('is refused, with the feature to ask for', async () => {
    const refusal = (feature) => ({
      name: 'UnsupportedError',
      remedy: t.gpu.adapter.features.has(feature) ? new RegExp(`features: \\['${feature}'\\]`) : /lacks it/,
    });
    assert.throws(() => t.gpu.createAccelerationStructure({ instances: [] }), refusal('accelerationStructure'));
    await assert.rejects(t.gpu.createRayTracingPipeline(PROBE), refusal('rayTracingPipeline'));
    await assert.rejects(t.gpu.createComputePipeline({ shader: QUERY }), refusal('rayQuery'));
  });
});
