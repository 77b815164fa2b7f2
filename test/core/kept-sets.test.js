import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { addon } from '#binding';
import { Device } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { createPipeline, drawInto, evaluate, fragmentOf, glsl, range, valuesOf, wordsOf } from './support.js';

const ADD = glsl(`layout(binding = 0) readonly buffer In { uint addend; };
  layout(binding = 1) buffer Out { uint sum; };
  void main() { sum += addend; }`);

describe('descriptor sets that are kept', () => {
  const t = useValidatedDevice();
  const bufferOf = (word) => t.createBuffer({ data: Uint32Array.of(word) });
  const imageOf = (word = 0) => t.createImage({ width: 1, height: 1, format: 'r32uint', data: Uint32Array.of(word) });
  const countSets = () => addon().Vulkan.prototype.countDescriptorSets.call(vulkan);
  let vulkan, add;
  before(async () => {
    const spy = mock.method(addon().Vulkan.prototype, 'call');
    add = await t.gpu.createComputePipeline({ shader: ADD });
    vulkan = spy.mock.calls[0].this;
  });
  afterEach(() => mock.restoreAll());

  it('serve later submits with no new set', async () => {
    const [inputs, Out] = [range(100).map(bufferOf), bufferOf(0)];
    const frame = () =>
      t.gpu.submit((cmd) => inputs.forEach((In) => cmd.dispatch(add, { groups: 1, bind: { In, Out } })));
    await frame();
    const spy = mock.method(addon().Vulkan.prototype, 'call');
    for (let i = 0; i < 50; i++) await frame();
    assert.equal(spy.mock.callCount(), 0);
    assert.deepEqual(await wordsOf(Out), [4950 * 51]);
  });

  it('stay few while resources keep being replaced, and an older list keeps working', async () => {
    const [Out, total] = [bufferOf(0), bufferOf(0)];
    const list = t.gpu.createCommandList((cmd) =>
      cmd.dispatch(add, { groups: 1, bind: { In: bufferOf(3), Out: total } }),
    );
    const before = countSets();
    let most = 0;
    for (let round = 0; round < 8; round++) {
      const inputs = range(1000).map(() => bufferOf(1));
      await t.gpu.submit((cmd) => inputs.forEach((In) => cmd.dispatch(add, { groups: 1, bind: { In, Out } })));
      for (const each of inputs) each.dispose();
      await t.gpu.submit(list);
      most = Math.max(most, countSets() - before);
    }
    assert.ok(most < 4500, `${most} sets`);
    assert.deepEqual([await wordsOf(Out), await wordsOf(total)], [[8000], [24]]);
  });

  it('let a dropped resource be collected, unless a list needs it', async () => {
    const Out = bufferOf(0);
    // Not through the leak check, which would keep the buffers from being collected.
    const create = (label) => Device.prototype.createBuffer.call(t.gpu, { label, data: Uint32Array.of(2) });
    const use = (label) => (cmd) => cmd.dispatch(add, { groups: 1, bind: { In: create(label), Out } });
    await t.gpu.submit(use('dropped'));
    const list = t.gpu.createCommandList(use('listed'));
    const isLive = (label) => t.gpu.liveObjects().includes(`the buffer '${label}'`);
    for (let i = 0; i < 20 && isLive('dropped'); i++) await setImmediate(globalThis.gc());
    assert.deepEqual([isLive('dropped'), isLive('listed')], [false, true]);
    await t.gpu.submit(list);
    assert.deepEqual(await wordsOf(Out), [4]);
    list.dispose();
    for (let i = 0; i < 20 && isLive('listed'); i++) await setImmediate(globalThis.gc());
    assert.equal(isLive('listed'), false);
  });

  it('see a change to an object or an array that was bound before', async () => {
    const sampler = t.gpu.createSampler();
    const declarations =
      'layout(binding = 0) uniform usampler2D one; layout(binding = 1) uniform usampler2D many[2]; layout(binding = 2) uniform Block { uint more; };';
    const value = 'texture(one, vec2(0)).r + texture(many[1], vec2(0)).r + more';
    const pipeline = await createPipeline(t.gpu, {
      format: 'r32uint',
      fragment: fragmentOf('uint', value, declarations),
    });
    const bind = {
      one: { image: imageOf(1), sampler },
      many: range(2).map(() => ({ image: imageOf(10), sampler })),
      Block: { more: 100 },
    };
    const changes = [
      () => undefined,
      () => (bind.one.image = imageOf(2)),
      () => (bind.many[1].image = imageOf(20)),
      () => (bind.Block.more = 200),
    ];
    const image = t.createImage({ width: 4, height: 1, format: 'r32uint' });
    await drawInto(t.gpu, { color: [{ image }] }, pipeline, (pass) =>
      changes.forEach((change, x) => {
        change();
        pass.bind(bind);
        pass.setScissorRect(x, 0, 1, 1);
        pass.draw(3);
      }),
    );
    assert.deepEqual(await valuesOf(image), [111, 112, 122, 222]);
  });

  it('still refuse a resource that has been disposed, and an image that the pass renders to', async () => {
    const declarations =
      '#extension GL_EXT_samplerless_texture_functions : require\nlayout(binding = 0) uniform utexture2D source;';
    const pipeline = await createPipeline(t.gpu, {
      format: 'r32uint',
      fragment: fragmentOf('uint', 'texelFetch(source, ivec2(0), 0).r', declarations),
    });
    const [source, other] = [imageOf(), imageOf()];
    const into = (image, between = () => undefined) =>
      drawInto(t.gpu, { color: [{ image }] }, pipeline, (pass) => {
        pass.bind({ source });
        between(pass);
        pass.draw(3);
      });
    await into(other);
    const caught = (pass) => assert.throws(() => pass.draw(3), /rendered to/);
    await assertInvalid(() => into(source, caught), 'bind.source', { message: /also being rendered to/ });
    await assertInvalid(() => into(other, () => source.dispose()), 'bind.source', { message: /has been disposed/ });
  });

  describe("and a block's values", () => {
    const reading = (members, value) =>
      createPipeline(t.gpu, {
        format: 'r32uint',
        fragment: fragmentOf('uint', `uint(${value})`, `layout(binding = 0) uniform Block { ${members} };`),
      });
    const afterSwitch = async (first, second, values) => {
      const image = imageOf();
      await drawInto(t.gpu, { color: [{ image }] }, first, (pass) => {
        pass.bind({ Block: values });
        for (const name in values) values[name] = 0;
        pass.setPipeline(second);
        pass.draw(3);
      });
      return (await valuesOf(image))[0];
    };

    it('survive a switch to a pipeline that lays them out otherwise, or has other members', async () => {
      const [first, swapped, wider] = await Promise.all([
        reading('float a; uint b;', 'a + b'),
        reading('uint b; uint a;', 'a - b'),
        reading('uint a; uint b; uint c;', 'a + b + c'),
      ]);
      assert.equal(await afterSwitch(first, swapped, { a: 2 ** 24 + 3, b: 2 }), 2 ** 24 + 1);
      assert.equal(await afterSwitch(first, wider, { a: 1, b: 2, c: 4 }), 7);
      await assertInvalid(() => afterSwitch(wider, first, { a: 1, b: 2, c: 4 }), 'bind.Block.c');
    });

    it('must have each member that the next pipeline reads', async () => {
      const [first, second] = await Promise.all(['p', 'p + q'].map((value) => reading('uint p; uint q;', value)));
      assert.equal(await afterSwitch(first, second, { p: 1, q: 2 }), 3);
      await assertInvalid(() => afterSwitch(first, second, { p: 1 }), 'bind.Block.q');
    });
  });

  it('take a block by the name of an unused one on the same binding', async () => {
    const declarations =
      'layout(binding = 0) readonly buffer In { float scalars[]; }; layout(binding = 0) readonly buffer AsVec4 { vec4 vectors[]; };';
    const [five, six] = [5, 6].map((x) => t.createBuffer({ data: Float32Array.of(x, 0, 0, 0) }));
    assert.deepEqual(await evaluate(t.gpu, declarations, ['vectors[0].x'], { bind: { In: five } }), [5]);
    assert.deepEqual(await evaluate(t.gpu, declarations, ['vectors[0].x'], { bind: { AsVec4: six, In: five } }), [6]);
  });

  it('take an array of textures and one sampler on one binding', async () => {
    const declarations =
      'layout(binding = 0) uniform utexture2D pictures[2]; layout(binding = 0) uniform sampler nearest;';
    const sampler = t.gpu.createSampler();
    const pictures = [3, 4].map((word) => ({ image: imageOf(word), sampler }));
    const texels = range(2).map((i) => `textureLod(usampler2D(pictures[${i}], nearest), vec2(0), 0).r`);
    assert.deepEqual(await evaluate(t.gpu, declarations, texels, { bind: { pictures } }), [3, 4]);
  });
});
