// Mutated modules must load, or fail with one of scoria's errors. SCORIA_FUZZ_RUNS and SCORIA_FUZZ_SEED widen the run.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Decoration, loadShader, Op, SpirvModule } from '#shader';
import { glsl } from './support.js';

const numRuns = Number(process.env.SCORIA_FUZZ_RUNS ?? 2000);
const seed = Number(process.env.SCORIA_FUZZ_SEED ?? 1);

const SOURCES = [
  [
    'compute',
    `layout(local_size_x = 8) in;
     struct Item { mat2x3 m; float w[2]; };
     layout(binding = 0) buffer Items { uint count; Item items[]; } lists[2];
     layout(binding = 1, r32ui) uniform uimage2D tally;
     layout(push_constant) uniform Push { int which; };
     shared float tile[8];
     void main() {
       for (int i = 0; i < lists[0].items.length(); i++) tile[i] = lists[1].items[i].w[which];
       switch (which) { case 1: atomicAdd(lists[0].count, 1); break; default: imageAtomicOr(tally, ivec2(0), 1); }
     }`,
  ],
  [
    'fragment',
    `layout(binding = 0) uniform texture2D maps[3];
     layout(binding = 1) uniform sampler linear;
     layout(location = 0) in Data { vec2 uv; mat2 turn; } data;
     layout(location = 0) out vec4 colour[2];
     vec4 look(texture2D map) { return texture(sampler2D(map, linear), data.turn * data.uv, 1); }
     void main() { if (gl_FragCoord.x < 1) discard; colour[1] = look(maps[2]); }`,
  ],
  [
    'tessellationControl',
    `layout(vertices = 3) out;
     layout(location = 0) patch out float level;
     void main() { level = 2; gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; }`,
  ],
  [
    'compute',
    `#extension GL_QCOM_image_processing : require
     #extension GL_QCOM_image_processing2 : require
     layout(binding = 0) uniform sampler2D picture;
     layout(binding = 1) uniform texture2DArray kernels[2];
     layout(binding = 2) uniform sampler plain;
     layout(binding = 3) uniform sampler2D block;
     layout(binding = 4) buffer Result { vec4 x; };
     void main() {
       x = textureWeightedQCOM(picture, x.xy, sampler2DArray(kernels[1], plain))
         + textureBlockMatchWindowSADQCOM(block, uvec2(0), block, uvec2(1), uvec2(2));
     }`,
  ],
];

/** Loading folds constants, so this puts back some to fold. */
function withWorkLeft(code) {
  const module = new SpirvModule(code);
  const type = module.numericType('uint');
  const base = module.addGlobal(Op.SpecConstant, type, [2]);
  module.annotations.set(base, Decoration.SpecId, [0]);
  const sum = module.addGlobal(Op.SpecConstantOp, type, [Op.IAdd, base, module.constant('uint', 1)]);
  const triple = module.addGlobal(Op.SpecConstantComposite, module.numericType('uint', 3), [base, sum, base]);
  const part = module.addGlobal(Op.SpecConstantOp, type, [Op.CompositeExtract, triple, 1]);
  module.type(Op.TypeArray, type, part);
  return module.write();
}

/** The words of each instruction, with the header first. */
function split(code) {
  const parts = [[...code.subarray(0, 5)]];
  for (let at = 5; at < code.length; at += code[at] >>> 16) parts.push([...code.subarray(at, at + (code[at] >>> 16))]);
  return parts;
}

const any = fc.noBias(fc.nat());
const word = fc.oneof(fc.nat(120), fc.nat(12), fc.constantFrom(0xffffffff, 0x80000000, 0x7fffffff, 0x10000), any);
const resized = ([first, ...rest]) => [((rest.length + 1) << 16) | (first & 0xffff), ...rest];

// Most keep the instruction stream whole, so that they get past the first checks.
const MUTATIONS = [
  (parts, at, other, value) => (parts[at][other % parts[at].length] = value),
  (parts, at, other, value) => (parts[at][parts[at].length - 1] = value),
  (parts, at, other, value) => (parts[at][other % parts[at].length] ^= 1 << (value % 32)),
  (parts, at, other) => (parts[at][0] = (parts[at][0] & ~0xffff) | (other % 400)),
  (parts, at) => parts.splice(at, 1),
  (parts, at, other) => parts.splice(other % parts.length, 0, [...parts[at]]),
  (parts, at, other) => parts.splice(other % parts.length, 0, ...parts.splice(at, 1)),
  (parts, at, other, value) => (parts[at] = resized([...parts[at], value])),
  (parts, at) => (parts[at] = resized(parts[at].slice(0, -1))),
];

describe('mutated SPIR-V', () => {
  it('loads or is refused, and what loads is valid', async function () {
    this.timeout(30_000 + 20 * numRuns);
    const corpus = [];
    for (const [stage, body] of SOURCES) {
      const { code } = await loadShader(glsl(body), stage, stage);
      corpus.push({ stage, code }, { stage, code: withWorkLeft(code) });
    }
    const mutation = fc.tuple(fc.constantFrom(...MUTATIONS), any, any, word);
    let loaded = 0;
    await fc.assert(
      fc.asyncProperty(any, fc.array(mutation, { minLength: 1, maxLength: 3 }), async (which, mutations) => {
        const { stage, code } = corpus[which % corpus.length];
        const parts = split(code);
        for (const [mutate, at, other, value] of mutations) mutate(parts, at % parts.length, other, value);
        const shader = await loadShader(Uint32Array.from(parts.flat()), stage, stage).catch((error) => {
          if (!error.code?.startsWith('ERR_SCORIA_')) throw error;
        });
        if (shader === undefined) return;
        loaded++;
        const again = await loadShader(shader.code, stage, 'again');
        assert.deepEqual(again.reflection, shader.reflection);
      }),
      { seed, numRuns },
    );
    assert.ok(loaded > numRuns / 50 && loaded < numRuns / 2, `${loaded} of ${numRuns} loaded`);
  });
});
