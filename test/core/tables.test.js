import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { addon } from '#binding';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { createPipeline, drawInto, fragmentOf, glsl, range, valuesOf, wordsOf } from './support.js';

const INDEXING = '#extension GL_EXT_nonuniform_qualifier : require';
const TEXTURES = 'layout(binding = 2) uniform sampler2D textures[];';
const SAMPLE = 'round(textureLod(textures[nonuniformEXT(i)], vec2(0.5), 0).r * 255)';

describe('a table', () => {
  const t = useValidatedDevice();
  let sampler;
  before(function () {
    for (const feature of ['nullDescriptor', 'descriptorBindingVariableDescriptorCount'])
      needFeature(this, t.gpu, feature);
    sampler = t.gpu.createSampler({ filter: 'linear' });
  });
  afterEach(() => mock.restoreAll());

  const imageOf = (level) => t.createImage({ width: 1, height: 1, format: 'r8unorm', data: Uint8Array.of(level) });
  const textureOf = (level) => ({ image: imageOf(level), sampler });

  /** A kernel that evaluates `value` for each of the indices, and a way to run it and read the results in order. */
  async function lookUp(indices, declarations = TEXTURES, value = SAMPLE) {
    const kernel = await t.gpu.createComputePipeline({
      shader: glsl(`${INDEXING}\n${declarations}
        layout(binding = 0) readonly buffer Indices { int indices[]; };
        layout(binding = 1) writeonly buffer Results { uint results[]; };
        void main() { int i = indices[gl_WorkGroupID.x]; results[gl_WorkGroupID.x] = uint(${value}); }`),
    });
    const [Indices, Results] = [0, 1].map(() => t.createBuffer({ data: Int32Array.from(indices) }));
    const record = (bind) => (cmd) =>
      cmd.dispatch(kernel, { groups: indices.length, bind: { ...bind, Indices, Results } });
    const run = async (commands) => (await Promise.all([t.gpu.submit(commands), wordsOf(Results)]))[1];
    return { record, run, with: (bind) => run(record(bind)) };
  }

  it('gives what was set, and zero for what is unset, emptied, disposed or past its end', async () => {
    const textures = t.gpu.createTable({ length: 100_000 });
    const doomed = textureOf(4);
    [textureOf(1), textureOf(2), textureOf(3), doomed].forEach((texture, i) => textures.set(i, texture));
    textures.set(99_999, { image: imageOf(5).createView(), sampler });
    const kernel = await lookUp([0, 1, 2, 3, 4, 99_999, 100_000, 2 ** 30, -1]);
    assert.deepEqual(await kernel.with({ textures }), [1, 2, 3, 4, 0, 5, 0, 0, 0]);
    textures.set(1, null);
    doomed.image.dispose();
    assert.deepEqual(await kernel.with({ textures }), [1, 0, 3, 0, 0, 5, 0, 0, 0]);
  });

  it('may be replaced by one of another size between the draws of a pass', async () => {
    const pipeline = await createPipeline(t.gpu, {
      fragment: fragmentOf(
        'uint',
        `uint(${SAMPLE})`,
        `${INDEXING}\n${TEXTURES}\nlayout(push_constant) uniform Push { int i; };`,
      ),
    });
    const lengths = [1, 255, 256, 5000, 255, 1024];
    const tables = lengths.map((length, i) => {
      const table = t.gpu.createTable({ length });
      table.set(length - 1, textureOf(i + 1));
      return table;
    });
    const image = t.createImage({ width: lengths.length, height: 1, format: 'r8uint' });
    await drawInto(t.gpu, { color: [{ image }] }, pipeline, (pass) => {
      tables.forEach((textures, x) => {
        pass.setScissorRect({ x, y: 0, width: 1, height: 1 });
        pass.bind({ textures });
        pass.push({ i: textures.length - 1 });
        pass.draw(3);
      });
    });
    assert.deepEqual(await valuesOf(image), range(lengths.length, 1));
  });

  it('takes memory by its own length, and not by the most that the shader could take', async () => {
    const kernel = await lookUp([0]);
    await kernel.with({ textures: [textureOf(1)] });
    const before = process.memoryUsage.rss();
    const tables = range(20).map(() => t.gpu.createTable({ length: 64 }));
    for (const textures of tables) await kernel.with({ textures });
    assert.ok(process.memoryUsage.rss() - before < 200 * 2 ** 20);
  });

  it('changes in call order with submits that nobody awaits, and with a list', async () => {
    const textures = t.gpu.createTable({ length: 200_000 });
    const kernel = await lookUp([7]);
    const list = t.gpu.createCommandList(kernel.record({ textures }));
    const results = range(20, 1).map((level) => {
      textures.set(7, textureOf(level));
      return level % 2 ? kernel.run(list) : kernel.with({ textures });
    });
    assert.deepEqual((await Promise.all(results)).flat(), range(20, 1));
  });

  it('sends the driver only what has changed', async () => {
    const textures = t.gpu.createTable({ length: 20_000 });
    const [first, second] = [textureOf(1), textureOf(2)];
    for (let i = 0; i < 20_000; i++) textures.set(i, first);
    const kernel = await lookUp([5, 6]);
    await kernel.with({ textures });
    let words = 0;
    const { submit } = addon().Vulkan.prototype;
    mock.method(addon().Vulkan.prototype, 'submit', function (head, ...rest) {
      words += head.reduce((sum, { length }) => sum + length, 0);
      return submit.call(this, head, ...rest);
    });
    textures.set(5, second);
    assert.deepEqual(await kernel.with({ textures }), [2, 1]);
    assert.ok(words > 0 && words < 200, `${words} words`);
  });

  it("is as long as the adapter's limit", async () => {
    const { maxPerStageDescriptorSampledImages: limit, maxPerStageResources } = t.gpu.adapter.limits;
    t.gpu.createTable({ length: Math.min(limit, 2 ** 24) }).dispose();
    await assertInvalid(() => t.gpu.createTable({ length: 2 ** 31 }), 'length');
    const length = Math.min(limit, maxPerStageResources - 16, 2 ** 20);
    const textures = t.gpu.createTable({ length });
    textures.set(length - 1, textureOf(9));
    assert.deepEqual(await (await lookUp([0, length - 1])).with({ textures }), [0, 9]);
    textures.dispose();
  });

  it('holds buffers, storage images, and textures beside a separate sampler', async () => {
    const [buffers, images, plain, samplers] = range(4).map(() => t.gpu.createTable({ length: 3 }));
    const counted = t.createImage({ width: 1, height: 1, format: 'r32uint', data: Uint32Array.of(20) });
    buffers.set(1, { buffer: t.createBuffer({ data: Uint32Array.from(range(128)) }), offset: 256 });
    images.set(1, counted);
    plain.set(1, imageOf(100));
    samplers.set(0, sampler);
    const kernel = await lookUp(
      [0, 1],
      `layout(binding = 2) readonly buffer Buffers { uint word; } buffers[];
       layout(binding = 3, r32ui) uniform uimage2D images[];
       layout(binding = 4) uniform texture2D plain[];
       layout(binding = 5) uniform sampler samplers[];`,
      'buffers[i].word + imageAtomicAdd(images[i], ivec2(0), 1u) * uint(i) + round(textureLod(sampler2D(plain[i], samplers[0]), vec2(0), 0).r * 255)',
    );
    assert.deepEqual(await kernel.with({ buffers, images, plain, samplers }), [0, 184]);
    assert.deepEqual(await valuesOf(counted), [21]);
  });

  it('serves an array that has a length, and an array with no length takes a plain array too', async () => {
    const textures = t.gpu.createTable({ length: 2 });
    textures.set(1, textureOf(8));
    const sized = await lookUp([0, 1, 3], TEXTURES.replace('[]', '[4]'));
    assert.deepEqual(await sized.with({ textures }), [0, 8, 0]);
    const unsized = await lookUp([0, 1, 2]);
    assert.deepEqual(await unsized.with({ textures: [textureOf(1), textureOf(2)] }), [1, 2, 0]);
    assert.deepEqual(await unsized.with({ textures: [] }), [0, 0, 0]);
  });

  it('shows a later pass what an earlier one drew, and may hold the target of the pass that binds it', async () => {
    const [first, second] = [imageOf(0), imageOf(0)];
    const textures = t.gpu.createTable({ length: 2 });
    [first, second].forEach((image, i) => textures.set(i, { image, sampler }));
    const declarations = `${INDEXING}\n${TEXTURES} layout(push_constant) uniform Push { int i; };`;
    const pipeline = await createPipeline(t.gpu, {
      format: 'r8unorm',
      fragment: fragmentOf('float', `(${SAMPLE} + 1) / 255`, declarations),
    });
    const step = (pass, i) => {
      pass.bind({ textures });
      pass.push({ i });
      pass.draw(3);
    };
    for (let round = 0; round < 3; round++) {
      void drawInto(t.gpu, { color: [{ image: second }] }, pipeline, (pass) => step(pass, 0));
      void drawInto(t.gpu, { color: [{ image: first }] }, pipeline, (pass) => step(pass, 1));
    }
    assert.deepEqual([await valuesOf(first), await valuesOf(second)], [[6], [5]]);
  });

  it('names the element that does not suit the shader, in a submit and in a list made before', async () => {
    const textures = t.gpu.createTable({ length: 10 });
    textures.set(0, textureOf(1));
    const kernel = await lookUp([0]);
    const list = t.gpu.createCommandList(kernel.record({ textures }));
    textures.set(7, { image: t.createImage({ width: 1, height: 1, format: 'r8uint' }), sampler });
    await assertInvalid(() => kernel.with({ textures }), 'bind.textures[7]', { vuid: '07753' });
    await assertInvalid(() => t.gpu.submit(list), 'bind.textures[7]', { vuid: '07753' });
    textures.set(7, imageOf(1));
    await assertInvalid(() => t.gpu.submit(list), 'bind.textures[7]', { message: /expected { image, sampler }/ });
    textures.set(7, null);
    assert.deepEqual(await kernel.run(list), [1]);
  });

  it('refuses a wrong index, value or place, and a change that would overtake its callback', async () => {
    const textures = t.gpu.createTable({ length: 2, label: 'pair' });
    await assertInvalid(() => textures.set(2, textureOf(1)), 'index');
    await assertInvalid(() => textures.set(0, { level: 1 }), 'value');
    await assertInvalid(() => textures.set(0, { image: imageOf(1), sampler: 1 }), 'value.sampler');
    const single = await lookUp([0], TEXTURES.replace('[]', ''), 'textureLod(textures, vec2(0), 0).r');
    await assertInvalid(() => single.with({ textures }), 'bind.textures', { message: /declares one value/ });
    const kernel = await lookUp([0]);
    const late = (cmd) => {
      kernel.record({ textures })(cmd);
      textures.set(0, textureOf(1));
    };
    await assertInvalid(() => t.gpu.submit(late), 'table', { message: /set\(\) would run before/ });
    textures.dispose();
    await assertInvalid(() => kernel.with({ textures }), 'bind.textures', { message: /'pair' has been disposed/ });
  });
});
