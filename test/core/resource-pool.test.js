// Disposed buffers and images serve again, which nothing may show.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { addon } from '#binding';
import { VulkanError } from 'scoria';
import { useValidatedDevice } from '../support/device.js';

const format = 'rgba8unorm';

describe('a spare', () => {
  const t = useValidatedDevice({ allowLeaks: true });
  const spyOn = (name) => mock.method(addon().Vulkan.prototype, name).mock;
  afterEach(() => mock.restoreAll());

  async function leaveSpares(create) {
    for (const each of [create(), create(), create()]) each.dispose();
    await t.gpu.idle();
  }

  it('reads as zero, as a new buffer or image does', async () => {
    const data = new Uint8Array(64).fill(9);
    await leaveSpares(() => t.gpu.createBuffer({ data }));
    await leaveSpares(() => t.gpu.createImage({ width: 4, height: 4, format, data }));
    const spies = [spyOn('createBuffer'), spyOn('createImage')];
    const [buffer, image] = [t.gpu.createBuffer({ size: 62 }), t.gpu.createImage({ width: 4, height: 4, format })];
    assert.deepEqual(
      spies.map((spy) => spy.callCount()),
      [0, 0],
    );
    assert.deepEqual(await buffer.read(), new Uint8Array(62));
    assert.deepEqual((await image.read()).data, new Uint8Array(64));
  });

  it('is not handed out while commands still use it', async () => {
    const create = (level) => t.gpu.createBuffer({ data: new Uint8Array(32).fill(level) });
    await leaveSpares(() => create(0));
    const copies = t.gpu.createBuffer({ size: 8 * 32 });
    void t.gpu.submit((cmd) => {
      for (let i = 0; i < 8; i++) {
        const source = create(i + 1);
        cmd.copyBuffer(source, copies, { targetOffset: i * 32 });
        source.dispose();
      }
    });
    assert.deepEqual(
      await copies.read(),
      new Uint8Array(8 * 32).map((_, i) => (i >> 5) + 1),
    );
  });

  it('leaves the object that had it disposed, with its views', async () => {
    const create = () => t.gpu.createImage({ width: 2, height: 1, format });
    await leaveSpares(create);
    const old = create();
    const oldView = old.createView();
    old.dispose();
    await t.gpu.idle();
    const image = create();
    const [view, twin] = [image.createView(), image.createView()];
    assert.equal(image.handle, old.handle);
    for (const each of [old, oldView, twin]) each.dispose();
    const clear = (target) => t.gpu.submit((cmd) => cmd.render({ color: [{ image: target, clear: [1, 0, 0, 1] }] }));
    await assert.rejects(clear(oldView), /has been disposed/);
    await clear(view);
    assert.deepEqual([...(await image.read()).data], [255, 0, 0, 255, 255, 0, 0, 255]);
  });

  it('serves only an image of the same kind', async () => {
    const options = { width: 8, height: 8, format };
    await leaveSpares(() => t.gpu.createImage({ ...options, viewFormats: ['r32uint'] }));
    const created = spyOn('createImage');
    const others = [{}, { viewFormats: ['r32float'] }, { viewFormats: ['r32uint'], usage: ['sampled'] }];
    for (const other of others) t.gpu.createImage({ ...options, ...other });
    assert.equal(created.callCount(), others.length);
  });

  it('is destroyed after a few idle seconds', async () => {
    await leaveSpares(() => t.gpu.createBuffer({ size: 500 }));
    const spare = t.gpu.createBuffer({ size: 500 });
    const destroyed = spyOn('destroy');
    const isGone = () => destroyed.calls.some(({ arguments: [handle] }) => handle === spare.handle);
    spare.dispose();
    assert.ok(!isGone());
    for (let tries = 0; tries < 80 && !isGone(); tries++) await setTimeout(100);
    assert.ok(isGone());
  });

  it('gives way when memory runs out', async () => {
    await leaveSpares(() => t.gpu.createBuffer({ size: 1000 }));
    const destroyed = spyOn('destroy');
    spyOn('createBuffer').mockImplementationOnce(() => {
      throw new VulkanError('creating a buffer', 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
    });
    assert.equal(t.gpu.createBuffer({ size: 2000 }).size, 2000);
    assert.ok(destroyed.callCount() >= 2);
  });
});
