// Random builds, updates, disposals, traces and stores by address, none of them awaited, against a model.
import assert from 'node:assert/strict';
import { ValidationError } from 'scoria';
import { assertHits, createTracers, down, moved, readHits, referenceHit, triangleAt } from '../ray-tracing/support.js';
import { useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { Dice, fuzz, HOSTILE, spoil, stepsOf } from './support.js';

const LIFT = `#version 460
  #extension GL_EXT_buffer_reference : require
  layout(buffer_reference, buffer_reference_align = 4) buffer Vertices { float numbers[]; };
  layout(push_constant) uniform Push { Vertices vertices; float height; };
  void main() { vertices.numbers[gl_WorkGroupID.x * 3 + 2] = height; }`;
const WEIGHTS = {
  buffer: 1,
  write: 2,
  lift: 3,
  shape: 3,
  refit: 3,
  compact: 1,
  scene: 2,
  place: 3,
  trace: 4,
  list: 1,
  run: 3,
  dispose: 2,
  spoil: 3,
};
const PLACES = [0, 10, 20];
const RAYS = PLACES.map((x) => down(x, 0));

/** Each object's model is `{ real, … }`. */
class World {
  buffers = [];
  shapes = [];
  scenes = [];
  lists = [];
  made = [];
  pending = [];

  constructor(gpu, lifter, tracers, counts) {
    Object.assign(this, { gpu, lifter, tracers, counts });
  }

  add(list, real, model) {
    this.made.push(real);
    list.push({ real, ...model });
  }

  /** Runs `action`, which must be refused just if one of `needs` has been disposed. Returns whether it ran. */
  attempt(needs, action) {
    const isValid = needs.every(({ real }) => !real.disposed);
    this.counts[isValid ? 'accepted' : 'refused']++;
    if (isValid) this.pending.push(action());
    else this.pending.push(assert.rejects(async () => action(), ValidationError));
    return isValid;
  }

  buffer(dice) {
    const height = dice.below(8);
    this.add(this.buffers, this.gpu.createBuffer({ data: Float32Array.from(triangleAt(height)) }), { height });
  }

  write(dice) {
    const [buffer, height] = [dice.pick(this.buffers), dice.below(8)];
    if (this.attempt([buffer], () => buffer.real.write(Float32Array.from(triangleAt(height))))) buffer.height = height;
  }

  lift(dice) {
    const [buffer, height] = [dice.pick(this.buffers), dice.below(8)];
    const push = () => ({ vertices: dice.oneIn(2) ? buffer.real : buffer.real.address, height });
    const submit = () => this.gpu.submit((cmd) => cmd.dispatch(this.lifter, { groups: 3, push: push() }));
    if (this.attempt([buffer], submit)) buffer.height = height;
  }

  shape(dice) {
    const buffer = dice.pick(this.buffers);
    const indices = dice.oneIn(2)
      ? this.gpu.createBuffer({ data: Uint32Array.of(0, 1, 2, 0, 1, 3 + dice.below(1e9)) })
      : undefined;
    this.attempt([buffer], () => {
      const real = this.gpu.createAccelerationStructure({
        triangles: [{ vertices: buffer.real, indices }],
        updatable: true,
      });
      this.add(this.shapes, real, { buffer, height: buffer.height });
    });
    indices?.dispose();
  }

  refit(dice) {
    const shape = dice.pick(this.shapes);
    if (this.attempt([shape, shape.buffer], () => shape.real.update())) shape.height = shape.buffer.height;
  }

  compact(dice) {
    const shape = dice.pick(this.shapes);
    this.attempt([shape], () => shape.real.compact());
  }

  /** The shapes, one for each of the first few rays, and their instances. */
  choose(dice) {
    const shapes = PLACES.slice(0, dice.below(4)).map(() => dice.pick(this.shapes));
    return [
      shapes,
      shapes.map(({ real }, i) => ({ structure: real, transform: moved(PLACES[i], 0, 0), customIndex: i })),
    ];
  }

  scene(dice) {
    const [shapes, instances] = this.choose(dice);
    this.attempt(shapes, () =>
      this.add(this.scenes, this.gpu.createAccelerationStructure({ instances, maxInstances: 3 }), { shapes }),
    );
  }

  place(dice) {
    const [scene, [shapes, instances]] = [dice.pick(this.scenes), this.choose(dice)];
    if (this.attempt([scene, ...shapes], () => scene.real.update({ instances }))) scene.shapes = shapes;
  }

  recorder(dice, scene) {
    const [tracer, Hits] = [dice.pick(this.tracers), this.gpu.createBuffer({ size: RAYS.length * 16 })];
    this.made.push(Hits);
    return [(cmd) => tracer(cmd, RAYS.length, { scene: scene.real, Rays: Float32Array.from(RAYS.flat()), Hits }), Hits];
  }

  async compare(commands, { shapes }, Hits) {
    const instances = shapes.map(({ height }, i) => ({
      geometries: [[[0, 3, 6].map((at) => triangleAt(height).slice(at, at + 3))]],
      transform: moved(PLACES[i], 0, 0),
      customIndex: i,
    }));
    const [, hits] = await Promise.all([this.gpu.submit(commands), readHits(Hits)]);
    assertHits(
      hits,
      RAYS.map((ray) => referenceHit(instances, ray)),
    );
    this.counts.compared++;
  }

  trace(dice) {
    const scene = dice.pick(this.scenes);
    const [record, Hits] = this.recorder(dice, scene);
    this.attempt([scene], () => this.compare(record, scene, Hits));
  }

  list(dice) {
    const scene = dice.pick(this.scenes);
    const [record, Hits] = this.recorder(dice, scene);
    this.attempt([scene], () => this.add(this.lists, this.gpu.createCommandList(record), { scene, Hits }));
  }

  run(dice) {
    const list = dice.pick(this.lists);
    this.attempt([list, list.scene], () => this.compare(list.real, list.scene, list.Hits));
  }

  dispose(dice) {
    dice.pick([...this.buffers, ...this.shapes, ...this.scenes, ...this.lists]).real.dispose();
  }

  spoil(dice) {
    const vertices = dice.pick(this.buffers).real;
    const options = dice.pick([
      {
        triangles: [
          { vertices: { buffer: vertices, offset: 0, size: 36 }, stride: 12, format: 'float32x3', opaque: true },
        ],
      },
      { boxes: [{ bounds: vertices, stride: 24 }], updatable: false },
      {
        instances: [{ structure: dice.pick(this.shapes).real, customIndex: 1, mask: 1, hitGroup: 1, opaque: true }],
        maxInstances: 2,
      },
    ]);
    assert.throws(
      () => this.gpu.createAccelerationStructure(spoil(options, dice.pick(HOSTILE), dice)),
      ValidationError,
    );
    this.counts.refused++;
  }
}

describe('random use of acceleration structures and addresses', () => {
  const t = useDeviceWith('rayTracingPipeline', 'rayQuery');

  it('matches a model, and is refused just where it must be', async function () {
    needFeature(this, t.gpu, 'accelerationStructure');
    const lifter = await t.gpu.createComputePipeline({ shader: LIFT });
    const tracers = Object.values(await createTracers(t.gpu));
    await fuzz(this, t, stepsOf({ ...WEIGHTS, wait: 1 }, 30), 20, async (steps, counts) => {
      const world = new World(t.gpu, lifter, tracers, counts);
      try {
        for (const kind of ['buffer', 'shape', 'scene', 'list']) world[kind](new Dice(steps.length));
        for (const { kind, seed } of steps) {
          if (kind === 'wait') await Promise.all(world.pending);
          else world[kind](new Dice(seed));
        }
        await Promise.all(world.pending);
      } finally {
        for (const each of world.made) each.dispose();
      }
    });
  });
});
