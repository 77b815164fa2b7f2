// A device reuses the memory of disposed buffers and images. A program must not be able to tell.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { addon } from '#binding';
import { VulkanError } from 'scoria';
import { useValidatedDevice } from '../support/device.js';

const format = 'rgba8unorm';

describe('a pooled resource', () => {
  const t = useValidatedDevice();
  const spyOn = (name) => mock.method(addon().Vulkan.prototype, name).mock;
  afterEach(() => mock.restoreAll());

  /** The pool takes only kinds of resource that have been disposed before, so this disposes three. */
  async function fillPool(create) {
    for (const each of [create(), create(), create()]) each.dispose();
    await t.gpu.idle();
  }

  it('reads as zero, as a new buffer or image does', async () => {
    const data = new Uint8Array(64).fill(9);
    await fillPool(() => t.createBuffer({ data }));
    await fillPool(() => t.createImage({ width: 4, height: 4, format, data }));
    const spies = [spyOn('createBuffer'), spyOn('createImage')];
    const [buffer, image] = [t.createBuffer({ size: 62 }), t.createImage({ width: 4, height: 4, format })];
    assert.deepEqual(
      spies.map((spy) => spy.callCount()),
      [0, 0],
    );
    assert.deepEqual(await buffer.read(), new Uint8Array(62));
    assert.deepEqual((await image.read()).data, new Uint8Array(64));
  });

  it('is not handed out while commands still use it', async () => {
    const create = (level) => t.createBuffer({ data: new Uint8Array(32).fill(level) });
    await fillPool(() => create(0));
    const copies = t.createBuffer({ size: 8 * 32 });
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

  it("does not revive the disposed image that it came from, or that image's views", async () => {
    const create = () => t.createImage({ width: 2, height: 1, format });
    await fillPool(create);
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
    await fillPool(() => t.createImage({ ...options, viewFormats: ['r32uint'] }));
    const created = spyOn('createImage');
    const others = [{}, { viewFormats: ['r32float'] }, { viewFormats: ['r32uint'], usage: ['sampled'] }];
    for (const other of others) t.createImage({ ...options, ...other });
    assert.equal(created.callCount(), others.length);
  });

  it('is destroyed after a few idle seconds', async () => {
    await fillPool(() => t.createBuffer({ size: 500 }));
    const pooled = t.createBuffer({ size: 500 });
    const destroyed = spyOn('destroy');
    const isGone = () => destroyed.calls.some(({ arguments: [handle] }) => handle === pooled.handle);
    pooled.dispose();
    assert.ok(!isGone());
    for (let tries = 0; tries < 80 && !isGone(); tries++) await setTimeout(100);
    assert.ok(isGone());
  });

  it('is destroyed when memory runs out', async () => {
    await fillPool(() => t.createBuffer({ size: 1000 }));
    const destroyed = spyOn('destroy');
    spyOn('createBuffer').mockImplementationOnce(() => {
      throw new VulkanError('creating a buffer', 'VK_ERROR_OUT_OF_DEVICE_MEMORY');
    });
    assert.equal(t.createBuffer({ size: 2000 }).size, 2000);
    assert.ok(destroyed.callCount() >= 2);
  });
});
