import assert from 'node:assert/strict';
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

  it('names the entry that is missing, unknown or too small', async () => {
    const cases = { maps: {}, mops: { mops: 1 }, lists: { maps: 1, lists: 1 }, List: { List: 0 } };
    for (const [key, arrayLengths] of Object.entries(cases)) {
      await rejectsWith(compute(source, { arrayLengths }), 'ValidationError', { path: `shader.arrayLengths.${key}` });
    }
  });
});
