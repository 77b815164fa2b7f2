import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice, withValidatedDevice } from '../support/device.js';
import { FULL_SCREEN, TINT } from '../support/shaders.js';

const format = 'rgba8unorm';
const RED = [255, 0, 0, 255];
const pixelOf = async (image) => [...(await image.read()).data];
const createTarget = (owner, label) => owner.createImage({ width: 1, height: 1, format, label });
const createPipeline = (gpu) =>
  gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: TINT, targets: [{ format }] });

function paint(cmd, image, pipeline, tint = [1, 0, 0, 1]) {
  cmd.render({ color: [{ image }] }, (pass) => {
    pass.setPipeline(pipeline);
    pass.push({ tint });
    pass.draw(3);
  });
}

describe('lifetime', () => {
  const t = useValidatedDevice();
  const other = useValidatedDevice();
  let pipeline;
  before(async () => {
    pipeline = await createPipeline(t.gpu);
  });

  for (const moment of ['in the callback', 'in the same tick', 'after the batch has left']) {
    it(`lets a submit finish with an image and a pipeline disposed ${moment}`, async () => {
      const [image, copy] = [createTarget(t, 'doomed'), createTarget(t)];
      const own = await createPipeline(t.gpu);
      const dispose = () => [image, own].forEach((each) => each.dispose());
      const submitted = t.gpu.submit((cmd) => {
        paint(cmd, image, own);
        cmd.copyImage(image, copy);
        if (moment === 'in the callback') dispose();
      });
      if (moment === 'after the batch has left') await Promise.resolve();
      dispose();
      await submitted;
      assert.deepEqual(await pixelOf(copy), RED);
      const message = /the image 'doomed' has been disposed/;
      await assertInvalid(() => image.read(), 'image', { message });
      await assertInvalid(() => image.write(new Uint8Array(4)), 'image', { message });
      await assertInvalid(() => image.createView(), 'image', { message });
      await assertInvalid(() => t.gpu.submit((cmd) => paint(cmd, image, pipeline)), 'color[0].image', { message });
    });
  }

  it('finishes a read whose image is disposed at once', async () => {
    const image = t.createImage({ width: 1, height: 1, format, data: Uint8Array.from(RED) });
    const read = pixelOf(image);
    image[Symbol.dispose]();
    assert.deepEqual(await read, RED);
  });

  it('disposes views with their image', async () => {
    const image = createTarget(t, 'parent');
    const view = image.createView({ label: 'child' });
    assert.ok(t.gpu.liveObjects().includes("the view 'child'"));
    image.dispose();
    assert.equal(view.disposed, true);
    assert.ok(!t.gpu.liveObjects().includes("the view 'child'"));
    await assertInvalid(() => t.gpu.submit((cmd) => paint(cmd, view, pipeline)), 'color[0].image', {
      message: /parent/,
    });
    view.dispose();
  });

  it("refuses another device's objects", async () => {
    const message = /belongs to another device/;
    const [own, foreign] = [createTarget(t), createTarget(other)];
    const foreignPipeline = await createPipeline(other.gpu);
    const refuse = (path, record) => assertInvalid(() => t.gpu.submit(record), path, { message });
    await refuse('color[0].image', (cmd) => paint(cmd, foreign, pipeline));
    await refuse('color[0].image', (cmd) => paint(cmd, foreign.createView(), pipeline));
    await refuse('pipeline', (cmd) => paint(cmd, own, foreignPipeline));
    await refuse('source', (cmd) => cmd.copyImage(foreign, own));
    await refuse('buffer', (cmd) => cmd.fillBuffer(other.createBuffer({ size: 4 })));
    await refuse('bind.s', (cmd) =>
      cmd.render({ color: [{ image: own }] }, (p) => p.bind({ s: other.gpu.createSampler() })),
    );
    await refuse(
      'commands',
      other.gpu.createCommandList(() => undefined),
    );
  });

  it('refuses a pass or an encoder after its callback has returned', async () => {
    const image = createTarget(t);
    const kept = {};
    await t.gpu.submit((cmd) => {
      cmd.render({ color: [{ image }] }, (pass) => Object.assign(kept, { cmd, pass }));
      assert.throws(() => kept.pass.setPipeline(pipeline), { name: 'ValidationError', path: 'pass' });
    });
    await assertInvalid(() => kept.pass.draw(3), 'pass', { message: /has ended/ });
    await assertInvalid(() => kept.cmd.clearImage(image, RED), 'cmd', { message: /has ended/ });
    await assertInvalid(() => t.gpu.submit(() => kept.cmd.clearImage(image, RED)), 'cmd');
  });

  it('runs nothing of a callback that throws, and goes on working', async () => {
    const image = createTarget(t);
    const failure = new Error('on purpose');
    const fail = () => {
      throw failure;
    };
    for (const ending of [fail, (cmd) => cmd.render({ color: [{ image }] }, fail), (cmd) => cmd.time('t', fail)]) {
      const submitted = t.gpu.submit((cmd) => {
        paint(cmd, image, pipeline);
        ending(cmd);
      });
      await assert.rejects(submitted, (error) => error === failure);
    }
    assert.deepEqual(await pixelOf(image), [0, 0, 0, 0]);
    await t.gpu.submit((cmd) => paint(cmd, image, pipeline));
    assert.deepEqual(await pixelOf(image), RED);
  });

  it('runs nothing of an async callback', async () => {
    const image = createTarget(t);
    const late = async (cmd) => {
      paint(cmd, image, pipeline);
      await null;
      paint(cmd, image, pipeline);
    };
    const message = /cannot be async/;
    await assertInvalid(() => t.gpu.submit(late), 'callback', { message });
    await assertInvalid(() => t.gpu.createCommandList(late), 'callback', { message });
    const latePass = (cmd) => cmd.render({ color: [{ image, clear: [1, 1, 1, 1] }] }, async () => undefined);
    await assertInvalid(() => t.gpu.submit(latePass), 'callback', { message });
    assert.deepEqual(await pixelOf(image), [0, 0, 0, 0]);
  });

  it('disposes a device after its pending work, and its children with it', async () => {
    await withValidatedDevice({}, async (gpu) => {
      const image = createTarget(gpu, 'orphan');
      const own = await createPipeline(gpu);
      const children = [image, image.createView(), own, gpu.createSampler(), gpu.createBuffer({ size: 4 })];
      const pending = [gpu.submit((cmd) => paint(cmd, image, own)), pixelOf(image)];
      const compiling = assertInvalid(() => createPipeline(gpu), 'device');
      await Promise.all([gpu[Symbol.asyncDispose](), gpu.dispose(), compiling]);
      assert.deepEqual((await Promise.all(pending))[1], RED);
      assert.ok(children.every((child) => child.disposed));
      await assertInvalid(() => image.read(), 'image', { message: /'orphan' has been disposed with its device/ });
      await assertInvalid(() => createTarget(gpu), 'device');
      await assertInvalid(() => gpu.submit(() => undefined), 'device');
      for (const child of children) child.dispose();
    });
  });
});
