import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { bindingNamed, compute, glsl, rejectsWith } from './support.js';

describe('arrayLengths', () => {
  const source = glsl(`#extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D maps[];
    layout(binding = 1) buffer List { int which; } lists[];
    void main() { lists[1].which = textureSize(maps[nonuniformEXT(lists[0].which)], 0).x; }`);

  it('sizes open arrays of descriptors, by name or by slot', async () => {
    const shader = await compute(source, { arrayLengths: { maps: 5, 0.1: 3 } });
    assert.deepEqual([bindingNamed(shader, 'maps').length, bindingNamed(shader, 'List').length], [5, 3]);
    assert.ok(!shader.reflection.capabilities.flat().includes('RuntimeDescriptorArray'));
  });

  it('names the entry that is unknown or too small', async () => {
    const cases = { mops: { mops: 1 }, lists: { maps: 1, lists: 1 }, List: { List: 0 } };
    for (const [key, arrayLengths] of Object.entries(cases)) {
      await rejectsWith(compute(source, { arrayLengths }), 'ValidationError', { path: `shader.arrayLengths.${key}` });
    }
  });
});

describe('an array index out of range', () => {
  const t = useValidatedDevice();
  const source = glsl(`
    layout(push_constant) uniform Push { int index; int pushed[3]; };
    layout(binding = 0) buffer Result { int results[7]; };
    layout(binding = 1) readonly buffer Value { int value; } values[2];
    layout(binding = 2) uniform sampler2D images[2];
    shared int tile[4][2];
    int table[3] = int[](1, 2, 3);
    void main() {
      int local[5] = int[](0, 0, 0, 0, 0);
      ivec3 vector = ivec3(0);
      local[index] = 11;
      vector[index] = 12;
      tile[3][1] = 0;
      tile[index][index] = 13;
      results = int[](local[4], vector.z, tile[3][1], table[index], pushed[index], values[index].value,
        textureSize(images[index], 0).x);
    }`);

  it('reaches the last element, in every kind of memory', async () => {
    const { gpu } = t;
    const pipeline = await gpu.createComputePipeline({ shader: source });
    const Result = t.own(gpu.createBuffer({ size: 28 }));
    const sampler = gpu.createSampler();
    const images = [1, 9].map((width) => ({
      image: t.own(gpu.createImage({ width, height: 1, format: 'r8unorm' })),
      sampler,
    }));
    const bind = { Result, values: [{ value: 7 }, { value: 8 }], images };
    for (const index of [5, -1, 2 ** 31 - 1, -(2 ** 31)]) {
      await gpu.submit((cmd) =>
        cmd.dispatch(pipeline, { groups: [1, 1, 1], bind, push: { index, pushed: [4, 5, 6] } }),
      );
      assert.deepEqual([...new Int32Array((await Result.read()).slice().buffer)], [11, 12, 13, 3, 6, 8, 9]);
    }
  });

  it('is left alone with uncheckedIndices', async () => {
    const [checked, unchecked] = await Promise.all([compute(source), compute(source, { uncheckedIndices: true })]);
    assert.ok(unchecked.code.length < checked.code.length);
  });
});
