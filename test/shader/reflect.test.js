import assert from 'node:assert/strict';
import { loadShader, Op } from '#shader';
import { bindingNamed, compute, glsl } from './support.js';

const load = async (stage, body) => (await loadShader(glsl(body), stage, stage)).reflection;
const places = (slots) => slots.map((slot) => `${slot.name}@${slot.location}.${slot.component}x${slot.components}`);

describe('reflection', () => {
  it('describes each kind of binding', async () => {
    const shader = await compute(
      glsl(`
        layout(set = 1, binding = 2) uniform Camera { float zoom; } camera;
        layout(binding = 0) buffer Result { float values[]; };
        layout(binding = 1) uniform sampler linear;
        layout(binding = 2) uniform utexture2DArray layers[3];
        layout(binding = 3) uniform samplerCube sky;
        layout(binding = 4, rgba16f) uniform image3D volume;
        layout(binding = 5) uniform isampler2DMS samples;
        void main() { values[0] = camera.zoom; }`),
    );
    const summary = (name) => {
      const { set, binding, names, kind, length, used, written, image } = bindingNamed(shader, name);
      return [`${set}.${binding}`, names.join(), kind, length, used, written, image && Object.values(image).join()];
    };
    assert.deepEqual(['camera', 'Result', 'linear', 'layers', 'sky', 'volume', 'samples'].map(summary), [
      ['1.2', 'camera,Camera', 'uniform-buffer', undefined, true, false, undefined],
      ['0.0', 'Result', 'storage-buffer', undefined, true, true, undefined],
      ['0.1', 'linear', 'sampler', undefined, false, false, undefined],
      ['0.2', 'layers', 'sampled-image', 3, false, false, '2d-array,false,uint,0'],
      ['0.3', 'sky', 'combined-image-sampler', undefined, false, false, 'cube,false,float,0'],
      ['0.4', 'volume', 'storage-image', undefined, false, false, '3d,false,float,97'],
      ['0.5', 'samples', 'combined-image-sampler', undefined, false, false, '2d,true,int,0'],
    ]);
  });

  it('lays out matrices, arrays and nested structs, and knows the members in use', async () => {
    const { pushConstants, bindings } = await load(
      'compute',
      `struct Light { vec3 colour; float range; };
       layout(binding = 0) uniform Scene { mat3 a; layout(row_major) mat2x3 b; float c[3]; Light lights[2]; };
       layout(push_constant) uniform Push { layout(offset = 8) vec2 at; uint spare; };
       layout(binding = 1) buffer Out { float result; };
       void main() { result = a[0][0] + lights[1].range + at.x; }`,
    );
    const { members, size } = bindings.find(({ names }) => names[0] === 'Scene').block;
    assert.deepEqual(
      members.map(({ name, offset, size, used }) => [name, offset, size, used]),
      [
        ['a', 0, 44, true],
        ['b', 48, 40, false],
        ['c', 96, 36, false],
        ['lights', 144, 32, true],
      ],
    );
    assert.equal(size, 176);
    assert.deepEqual(members[1].type, { kind: 'float', bits: 32, rows: 3, columns: 2, rowStride: 16, columnStride: 4 });
    assert.equal(members[3].type.element.members[1].offset, 12);
    assert.deepEqual(
      pushConstants.members.map(({ offset, used }) => [offset, used]),
      [
        [8, true],
        [16, false],
      ],
    );
  });

  it('keeps a push block that is never read', async () => {
    const { pushConstants } = await load('compute', 'layout(push_constant) uniform Push { int idle; }; void main() {}');
    assert.deepEqual(
      pushConstants.members.map(({ name, used }) => [name, used]),
      [['idle', false]],
    );
  });

  it('finds stores and atomics, whatever the qualifiers say', async () => {
    const shader = await compute(
      glsl(`
        layout(binding = 0) buffer Read { float a[]; };
        layout(binding = 1) buffer Counter { uint b; };
        layout(binding = 2, r32ui) uniform uimage2D tally;
        layout(binding = 3) uniform writeonly image2D painted;
        layout(binding = 4, rgba8) uniform image2D seen;
        layout(binding = 5) buffer Whole { float c; };
        void paint(writeonly image2D target, vec4 colour) { imageStore(target, ivec2(0), colour); }
        void main() {
          atomicAdd(b, a.length());
          imageAtomicAdd(tally, ivec2(0), 1);
          paint(painted, imageLoad(seen, ivec2(0)) * modf(a[0], c));
        }`),
    );
    const flags = (name) =>
      [bindingNamed(shader, name).written, bindingNamed(shader, name).atomic].map(Number).join('');
    assert.equal(['Read', 'Counter', 'tally', 'painted', 'seen', 'Whole'].map(flags).join(), '00,11,11,10,00,10');
  });

  it('pairs images with samplers call by call, through nested functions and arrays', async () => {
    const { samplings } = await load(
      'fragment',
      `layout(binding = 0) uniform texture2D first;
       layout(binding = 1) uniform texture2D many[4];
       layout(binding = 2) uniform sampler one;
       layout(binding = 3) uniform sampler other;
       layout(binding = 4) uniform sampler2DShadow shadow;
       layout(location = 0) flat in int index;
       layout(location = 0) out vec4 colour;
       vec4 inner(texture2D t, sampler s) { return textureLod(sampler2D(t, s), vec2(0), 0); }
       vec4 outer(sampler s, texture2D t[4]) { return inner(t[2], s); }
       void main() {
         colour = inner(first, one) + outer(other, many) + textureGather(sampler2D(many[index], one), vec2(0))
           + texture(shadow, vec3(0)) + texelFetch(sampler2D(first, other), ivec2(0), 0);
       }`,
    );
    assert.deepEqual(
      samplings.map((each) => [
        each.image.binding,
        each.image.index,
        each.sampler.binding,
        each.opcode,
        [each.compares, each.gathers, each.needsNormalized].map(Number).join(''),
      ]),
      [
        [0, undefined, 2, Op.ImageSampleExplicitLod, '000'],
        [1, 2, 3, Op.ImageSampleExplicitLod, '000'],
        [1, undefined, 2, Op.ImageGather, '011'],
        [4, undefined, 4, Op.ImageSampleDrefImplicitLod, '101'],
      ],
    );
  });

  it('lists constant offsets', async () => {
    const { texelOffsets, gatherOffsets } = await load(
      'fragment',
      `layout(binding = 0) uniform sampler2D s;
       void main() {
         textureOffset(s, vec2(0), ivec2(1, -2), 0.5);
         textureGradOffset(s, vec2(0), vec2(1), vec2(1), ivec2(3));
         texelFetchOffset(s, ivec2(0), 9, ivec2(4));
         textureGatherOffset(s, vec2(0), ivec2(1000, -5), 2);
       }`,
    );
    assert.deepEqual(
      [[...texelOffsets], [...gatherOffsets]],
      [
        [1, -2, 3, 4],
        [1000, -5],
      ],
    );
  });

  it('gives a slot for each location of matrices, arrays, doubles and blocks', async () => {
    const { inputs, outputs, builtIns } = await load(
      'vertex',
      `layout(location = 1) in mat2x3 model;
       layout(location = 3) in dvec3 wide;
       layout(location = 0, component = 2) out ivec2 pair[2];
       layout(location = 4) out Data { vec2 uv; layout(location = 7) float fog; } data;
       void main() { gl_Position = vec4(model[0] + vec3(wide), gl_VertexIndex); pair[0] = ivec2(0); data.fog = 1; }`,
    );
    assert.deepEqual(places(inputs), ['model@1.0x3', 'model@2.0x3', 'wide@3.0x2', 'wide@4.0x1']);
    assert.deepEqual(places(outputs), ['pair@0.2x2', 'pair@1.2x2', 'data.uv@4.0x2', 'data.fog@7.0x1']);
    assert.deepEqual([...builtIns].sort(), ['Position', 'VertexIndex']);
  });

  it('does not count the vertices of a patch as locations', async () => {
    const { inputs, outputs, executionModes, builtIns } = await load(
      'tessellationControl',
      `layout(vertices = 3) out;
       layout(location = 0) in vec3 normal[];
       layout(location = 0) out vec3 passed[];
       layout(location = 1) patch out float level[2];
       void main() { passed[gl_InvocationID] = normal[0]; level[0] = gl_in[1].gl_PointSize; }`,
    );
    assert.deepEqual(places(inputs), ['normal@0.0x3']);
    assert.deepEqual(places(outputs), ['passed@0.0x3', 'level@1.0x1', 'level@2.0x1']);
    assert.deepEqual(
      outputs.map(({ patch }) => patch),
      [false, true, true],
    );
    assert.deepEqual(executionModes.get('OutputVertices'), [3]);
    assert.deepEqual([...builtIns].sort(), ['InvocationId', 'PointSize']);
  });

  it('reports the workgroup, shared memory and capabilities', async () => {
    const reflection = await load(
      'compute',
      `layout(local_size_x = 8, local_size_y = 4) in;
       shared vec4 tile[10][3]; shared double sum; shared float idle[100];
       void main() { sum = tile[0][0].x; }`,
    );
    assert.deepEqual(reflection.workgroupSize, [8, 4, 1]);
    assert.equal(reflection.sharedMemoryBytes, 488);
    assert.deepEqual(reflection.capabilities, [['Shader'], ['Float64']]);
  });

  it('tells a texel buffer from a texture', async () => {
    const source = glsl('layout(binding = 0) uniform usamplerBuffer table; void main() { texelFetch(table, 0); }');
    const [{ kind, texels }] = (await compute(source)).reflection.bindings;
    assert.deepEqual([kind, texels], ['uniform-texel-buffer', { sampledKind: 'uint', format: 0 }]);
  });
});
