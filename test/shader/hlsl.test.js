import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { reflectShader } from 'scoria';
import {
  DataTypes,
  finishShader,
  INLINE,
  Linker,
  loadRoutines,
  loadShader,
  Op,
  SpirvModule,
  StorageClass,
} from '#shader';
import { MAIN } from '../cli/support.js';
import { assertExit, runNode } from '../support/child.js';
import { useValidatedDevice } from '../support/device.js';
import { bindingNamed, compute, glsl, useFiles } from './support.js';

const HLSL = readFileSync(new URL('hlsl/matrices.spv', import.meta.url));
const GENERATORS = { glslang: 8, dxc: 14, slang: 40 };
const LANGUAGES = { unknown: 0, glsl: 2, hlsl: 5, slang: 11 };

/** A copy that claims another compiler and source language. With no `language`, it has no `OpSource`. */
function relabelled(code, generator, language) {
  const words = new Uint32Array(Uint8Array.from(Buffer.copyBytesFrom(code)).buffer);
  words[2] = GENERATORS[generator] << 16;
  let at = 5;
  while ((words[at] & 0xffff) !== Op.Source) at += words[at] >>> 16;
  if (language) return words.with(at + 1, LANGUAGES[language]);
  return Uint32Array.of(...words.subarray(0, at), ...words.subarray(at + (words[at] >>> 16)));
}

/** The shader of hlsl/matrices.hlsl, with `declarations` for its blocks and `m` to make a member a GLSL matrix. */
const inGlsl = (declarations, m) =>
  glsl(`${declarations}
    layout(binding = 2) buffer Results { vec4 values[]; } results;
    void main() {
      vec4 v = vec4(1, 10, 100, 1000);
      results.values[0] = ${m.square} * v;
      results.values[1] = ${m.squareByRows} * v;
      results.values[2] = vec4(${m.wide} * v.xyz, 0, 0);
      results.values[3] = vec4(${m.tall} * v.xy, 0);
      results.values[4] = vec4(${m.bone} * v, 0);
      results.values[5] = vec4(${m.turn} * v.xyz, ${m.weight});
      results.values[6] = vec4(${m.listed} * v, 0, 0);
      results.values[7] = vec4(${m.pushed} * v, 0, 0);
    }`);

const GLSL = inGlsl(
  `struct Joint { float weight; mat3 turn; };
  layout(binding = 0) uniform Scene {
    mat4 square;
    layout(row_major) mat4 squareByRows;
    mat3x2 wide;
    layout(row_major) mat2x3 tall;
    mat4x3 bones[2];
    Joint joints[2];
  };
  layout(binding = 1) readonly buffer list { mat4x2 items[]; };
  layout(push_constant, row_major) uniform Push { mat4x2 pushed; };`,
  {
    ...{ square: 'square', squareByRows: 'squareByRows', wide: 'wide', tall: 'tall', bone: 'bones[1]' },
    ...{ turn: 'joints[1].turn', weight: 'joints[1].weight', listed: 'items[1]', pushed: 'pushed' },
  },
);

const joined = (type, wrapper, count) =>
  `${type}(${Array.from({ length: count }, (_, i) => `${wrapper}.data[${i}]`).join(', ')})`;

/** Has the types that Slang declares: a wrapper around each array, and around each matrix but `tall`. */
const AS_SLANG = inGlsl(
  `struct _MatrixStorage_float4x4_ColMajorstd140 { vec4 data[4]; };
  struct _MatrixStorage_float4x4std140 { vec4 data[4]; };
  struct _MatrixStorage_float2x3_ColMajorstd140 { vec2 data[3]; };
  struct _MatrixStorage_float3x4_ColMajorstd140 { vec3 data[4]; };
  struct _MatrixStorage_float3x3_ColMajorstd140 { vec3 data[3]; };
  struct _MatrixStorage_float2x4_ColMajorstd430 { vec2 data[4]; };
  struct _MatrixStorage_float2x4std430 { vec4 data[2]; };
  struct Joint_std140 { float weight; _MatrixStorage_float3x3_ColMajorstd140 turn; };
  struct _Array_std140_matrix2 { _MatrixStorage_float3x4_ColMajorstd140 data[2]; };
  struct _Array_std140_Joint2 { Joint_std140 data[2]; };
  layout(binding = 0) uniform Scene {
    _MatrixStorage_float4x4_ColMajorstd140 square;
    _MatrixStorage_float4x4std140 squareByRows;
    _MatrixStorage_float2x3_ColMajorstd140 wide;
    mat3x2 tall;
    _Array_std140_matrix2 bones;
    _Array_std140_Joint2 joints;
  };
  layout(binding = 1) readonly buffer list { _MatrixStorage_float2x4_ColMajorstd430 items[]; };
  layout(push_constant) uniform Push { _MatrixStorage_float2x4std430 pushed; };`,
  {
    square: joined('mat4', 'square', 4),
    squareByRows: `transpose(${joined('mat4', 'squareByRows', 4)})`,
    wide: joined('mat3x2', 'wide', 3),
    tall: 'transpose(tall)',
    bone: joined('mat4x3', 'bones.data[1]', 4),
    turn: joined('mat3', 'joints.data[1].turn', 3),
    weight: 'joints.data[1].weight',
    listed: joined('mat4x2', 'items[1]', 4),
    pushed: `transpose(${joined('mat2x4', 'pushed', 2)})`,
  },
);

const fromSlang = async (source) => relabelled((await compute(source)).code, 'slang', 'slang');

const BUILDS = {
  GLSL: () => GLSL,
  'HLSL from glslang': () => HLSL,
  'HLSL from DXC, with no OpSource': () => relabelled(HLSL, 'dxc'),
  Slang: () => fromSlang(AS_SLANG),
};

/** 1, 2, 3 and so on. */
const counting = (length) => Array.from({ length }, (_, i) => i + 1);
const zeros = (length) => new Array(length).fill(0);

const SCENE = {
  square: Float32Array.from(counting(16)),
  squareByRows: Float32Array.from(counting(16)),
  wide: [
    [1, 2],
    [3, 4],
    [5, 6],
  ],
  tall: [
    [1, 2, 3],
    [4, 5, 6],
  ],
  bones: [...zeros(12), ...counting(12)],
  joints: [
    { weight: 0, turn: zeros(9) },
    { weight: 0.5, turn: counting(9) },
  ],
};

// The first column, plus 10 times the second, and so on.
const PRODUCTS = [
  [13951, 15062, 16173, 17284],
  [13951, 15062, 16173, 17284],
  [531, 642, 0, 0],
  [41, 52, 63, 0],
  [10741, 11852, 12963, 0],
  [741, 852, 963, 0.5],
  [7531, 8642, 0, 0],
  [7531, 8642, 0, 0],
];

describe('matrices given by member', () => {
  const t = useValidatedDevice();

  for (const [name, build] of Object.entries(BUILDS)) {
    it(`are their columns in ${name}`, async () => {
      const kernel = await t.gpu.createComputePipeline({ shader: await build() });
      const list = { [kernel.reflection.blocks.list.members[0].name]: [zeros(8), counting(8)] };
      for (const Scene of [SCENE, kernel.pack('Scene', SCENE)]) {
        const results = t.own(t.gpu.createBuffer({ size: 16 * PRODUCTS.length }));
        const [bind, push] = [{ Scene, list, results }, { pushed: counting(8) }];
        await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind, push }));
        assert.deepEqual([...(await results.read({ into: new Float32Array(32) }))], PRODUCTS.flat());
      }
    });
  }
});

describe('reflection of HLSL and Slang', () => {
  const write = useFiles();
  const shapeOf = ({ rows, columns }) => `${rows}x${columns}`;
  const shapeOfWide = (shader) => shapeOf(bindingNamed(shader, 'Scene').block.members[2].type);

  it('gives the layouts and the TypeScript types of the same shader in GLSL', async () => {
    const expected = await reflectShader(GLSL, 'compute');
    for (const source of [HLSL, await fromSlang(AS_SLANG)]) {
      const { blocks, pushConstants } = await reflectShader(source, 'compute');
      assert.deepEqual([blocks.Scene, pushConstants], [expected.blocks.Scene, expected.pushConstants]);
      const { path } = write('matrices.spv', source);
      assertExit(await runNode([MAIN, 'types', path]));
      const typed = readFileSync(`${path}.ts`, 'utf8');
      assert.match(typed, /wide: scoria\.Matrix<3, 2, 6>;\s+tall: scoria\.Matrix<2, 3, 6>;/);
    }
  });

  it('goes by OpSource, or else by the compiler, also after a module is linked and optimized', async () => {
    const routines = await loadRoutines('float twice(float x) { return 2 * x; }', 'compute');
    for (const [generator, language, shape] of [
      ['glslang', 'hlsl', '2x3'],
      ['glslang', 'slang', '2x3'],
      ['dxc', undefined, '2x3'],
      ['slang', undefined, '2x3'],
      ['slang', 'unknown', '2x3'],
      ['dxc', 'glsl', '3x2'],
      ['glslang', undefined, '3x2'],
    ]) {
      const shader = await compute(relabelled(HLSL, generator, language));
      const module = new SpirvModule(shader.code);
      new Linker(module, routines).get('twice');
      const rewritten = await finishShader(shader, module, INLINE);
      assert.deepEqual([shader, rewritten].map(shapeOfWide), [shape, shape], `${generator}, ${language}`);
    }
  });

  it("describes a ray shader's record, and keeps a vertex input's location for each row", async () => {
    const fromDxc = async (body, stage) =>
      loadShader(relabelled((await loadShader(`#version 460\n${body}`, stage, stage)).code, 'dxc'), stage, stage);
    // DXC declares a float2x3 as glslang does a mat2x3.
    const miss = await fromDxc(
      `#extension GL_EXT_ray_tracing : require
      layout(shaderRecordEXT) buffer Record { mat2x3 m; };
      layout(location = 0) rayPayloadInEXT vec2 result;
      void main() { result = vec3(1) * m; }`,
      'miss',
    );
    const module = new SpirvModule(miss.code);
    const [{ id }] = module.variables(StorageClass.ShaderRecordBufferKHR);
    assert.equal(shapeOf(new DataTypes(module).struct(module.pointeeOf(id)).members[0].type), '2x3');
    const vertex = await fromDxc(
      'layout(location = 0) in mat2x3 m; void main() { gl_Position.xy = vec3(1) * m; }',
      'vertex',
    );
    assert.deepEqual(
      vertex.reflection.inputs.map(({ components }) => components),
      [3, 3],
    );
  });

  it("unwraps only Slang's own structs, also around one row, and where the wrapper is the block", async () => {
    const source = await fromSlang(
      glsl(`struct Mine { vec4 data[4]; };
      struct _MatrixStorage_float1x3_ColMajorstd140 { float data[3]; };
      layout(binding = 0) uniform Block { Mine mine; _MatrixStorage_float1x3_ColMajorstd140 row; };
      layout(push_constant) uniform _MatrixStorage_float2x4std430 { vec4 data[2]; };
      void main() {}`),
    );
    const { blocks, pushConstants } = await reflectShader(source, 'compute');
    const [mine, row] = blocks.Block.members.map(({ type }) => type);
    assert.equal(mine.members[0].type.kind, 'array');
    assert.deepEqual([shapeOf(row), row.rowStride], ['3x1', 16]);
    assert.equal(shapeOf(pushConstants.members[0].type), '2x4');
  });
});
