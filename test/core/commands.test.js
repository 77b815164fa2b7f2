import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { createPipeline, draw, fragmentOf, glsl, range, rowsOf, valuesOf, wordsOf } from './support.js';

const ADD = glsl(`
  layout(binding = 0) buffer Total { uint total; };
  layout(binding = 1) uniform Step { uint amount; };
  void main() { atomicAdd(total, amount); }`);

describe('commands', () => {
  const t = useValidatedDevice();
  let adder;
  before(async () => {
    adder = await t.gpu.createComputePipeline({ shader: ADD });
  });
  const words = (...values) => t.createBuffer({ data: Uint32Array.from(values) });
  const add = (cmd, Total, amount, size = { groups: 1 }) =>
    cmd.dispatch(adder, { ...size, bind: { Total, Step: { amount } } });

  it('dispatch along three axes, or not at all', async () => {
    const total = words(0);
    await t.gpu.submit((cmd) => {
      add(cmd, total, 1, { groups: [2, 3, 4] });
      add(cmd, total, 100, { groups: [5, 0] });
    });
    assert.deepEqual(await wordsOf(total), [24]);
  });

  it('dispatch and draw by arguments that the dispatch before has written', async () => {
    const [groups, total, drawArguments] = [words(0, 2, 1), words(0), words(0, 1, 0, 0)];
    const image = t.createImage({ width: 1, height: 1, format: 'r8uint' });
    const pipeline = await createPipeline(t.gpu);
    await t.gpu.submit((cmd) => {
      add(cmd, groups, 3);
      add(cmd, total, 1, { indirect: groups });
      add(cmd, drawArguments, 3);
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.drawIndirect(drawArguments);
      });
    });
    assert.deepEqual([await wordsOf(total), await valuesOf(image)], [[6], [1]]);
  });

  it("let a draw see what the pass's earlier draws stored", async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const fragment = fragmentOf('uint', '++count', 'layout(binding = 0) buffer Count { uint count; };');
    const image = await draw(t.gpu, { size: [4, 1], fragment }, (pass) => {
      pass.bind({ Count: words(4) });
      for (const x of [3, 0, 2]) {
        pass.setScissorRect(x, 0, 1, 1);
        pass.draw(3);
      }
    });
    assert.deepEqual(await rowsOf(t.own(image)), ['6075']);
  });

  it('keep the stores of a draw that a later one paints over', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const fragment = fragmentOf(
      'vec4',
      'vec4(atomicAdd(count, 1u))',
      'layout(binding = 0) buffer Count { uint count; };',
    );
    const [format, Count] = ['rgba8unorm', words(0)];
    const cover = await createPipeline(t.gpu, { format, fragment: fragmentOf('vec4', 'vec4(1)') });
    const image = await draw(t.gpu, { size: [192, 192], format, fragment }, (pass) => {
      pass.bind({ Count });
      pass.draw(3);
      pass.setPipeline(cover);
      pass.draw(3);
    });
    image.dispose();
    assert.deepEqual(await wordsOf(Count), [192 * 192]);
  });

  it('go on after an error that the callback catches, without the failed pass', async () => {
    const [total, image] = [words(0), t.createImage({ width: 1, height: 1, format: 'r8uint' })];
    await t.gpu.submit((cmd) => {
      add(cmd, total, 1);
      assert.throws(
        () => cmd.render({ color: [{ image, clear: [9, 0, 0, 0] }] }, (pass) => pass.draw(3)),
        /setPipeline/,
      );
      assert.throws(() => add(cmd, total, -1), /unsigned/);
      add(cmd, total, 2);
    });
    assert.deepEqual([await wordsOf(total), await valuesOf(image)], [[3], [0]]);
  });

  it('keep the barrier before a failed pass', async () => {
    const [source, copy] = [words(5), words(0)];
    await t.gpu.submit((cmd) => {
      cmd.copyBuffer(source, copy);
      cmd.fillBuffer(source, 6);
      assert.throws(() => cmd.render({}), /needs a colour/);
    });
    assert.deepEqual([await wordsOf(copy), await wordsOf(source)], [[5], [6]]);
  });

  it('are timed by label, with the outer time covering the inner', async () => {
    const total = words(0);
    const { timings } = await t.gpu.submit((cmd) => {
      cmd.time('outer', () => {
        for (const label of ['inner', '__proto__', 'inner'])
          cmd.time(label, () => add(cmd, total, 1, { groups: 1000 }));
      });
    });
    assert.deepEqual(Object.keys(timings), ['outer', 'inner', '__proto__']);
    assert.ok(timings.inner > 0 && timings.inner <= timings.outer && timings.outer < 10_000, JSON.stringify(timings));
    assert.deepEqual(await wordsOf(total), [3000]);
    assert.deepEqual((await t.gpu.submit(() => undefined)).timings, {});
  });

  describe('in a list', () => {
    it('run at each submit, with the blocks of their recording and the contents of the moment', async () => {
      const [total, Step] = [words(0), words(0)];
      const list = t.gpu.createCommandList((cmd) => {
        cmd.time('both', () => {
          add(cmd, total, 1000);
          cmd.dispatch(adder, { groups: 1, bind: { Total: total, Step } });
        });
      });
      assert.deepEqual(await wordsOf(total), [0]);
      const submits = range(10, 1).map((amount) => {
        Step.write(Uint32Array.of(amount));
        void t.gpu.submit((cmd) => add(cmd, words(0), 7));
        return t.gpu.submit(list);
      });
      list.dispose();
      assert.deepEqual(await wordsOf(total), [10_055]);
      for (const { timings } of await Promise.all(submits)) assert.ok(timings.both >= 0);
      await assertInvalid(() => t.gpu.submit(list), 'commands', { message: /disposed/ });
    });

    it('are refused once something that they use is disposed', async () => {
      const total = t.createBuffer({ size: 4, label: 'total' });
      const list = t.gpu.createCommandList((cmd) => add(cmd, total, 1));
      total.dispose();
      await assertInvalid(() => t.gpu.submit(list), 'commands', { message: /'total' has been disposed/ });
    });
  });
});
