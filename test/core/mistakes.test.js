// A newcomer's mistakes. Each must name its cause, show the caller's line, and leave the device working.
import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN, TINT } from '../support/shaders.js';
import { createPipeline, draw, drawInto, evaluate, fragmentOf, glsl, rowsOf } from './support.js';

const format = 'rgba8unorm';
const TEXTURED = fragmentOf('vec4', 'texture(albedo, vec2(0))', 'layout(binding = 0) uniform sampler2D albedo;');
const MESH = glsl('layout(location = 0) in vec3 position; void main() { gl_Position = vec4(position, 1); }');
const LAYOUT = [{ arrayStride: 12, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] }];
const STORE = glsl(`
  layout(binding = 0, rgba8) uniform writeonly image2D target;
  layout(binding = 1) uniform Params { vec3 tone; mat4 turn; } params;
  void main() { imageStore(target, ivec2(0), params.turn * params.tone.rgbb); }`);

function detached() {
  const array = new Uint8Array(4);
  structuredClone(array, { transfer: [array.buffer] });
  return array;
}

describe('a mistake', () => {
  const t = useValidatedDevice();
  let gpu, tinted, textured, mesh, kernel, frame, sampler;
  before(async () => {
    ({ gpu } = t);
    [tinted, textured] = [await pipeline(), await pipeline({ fragment: TEXTURED })];
    mesh = await pipeline({ vertex: MESH, fragment: fragmentOf('vec4', 'vec4(1)'), vertexBuffers: LAYOUT });
    kernel = await gpu.createComputePipeline({ shader: STORE });
    frame = gpu.createImage({ width: 4, height: 4, format, label: 'frame' });
    sampler = gpu.createSampler({ filter: 'linear' });
  });
  const image = (options) => t.createImage({ width: 4, height: 4, format, ...options });
  const buffer = (size, options) => t.createBuffer({ size, ...options });
  const pipeline = (options) => createPipeline(gpu, { format, fragment: TINT, ...options });
  const submit = (command, ...args) => gpu.submit((cmd) => cmd[command](...args));
  const inPass = (chosen, ...calls) =>
    drawInto(gpu, { color: [{ image: frame }] }, chosen, (pass) => {
      for (const [method, ...args] of calls) pass[method](...args);
    });
  const sampling = (albedo) => inPass(textured, ['bind', { albedo }], ['draw', 3]);
  const params = { tone: [0, 0, 0], turn: Array(16).fill(0) };
  const dispatch = (bind, more) =>
    submit('dispatch', kernel, { groups: 1, bind: { target: frame, params, ...bind }, ...more });

  const MISTAKES = {
    'a misspelt option': [() => image({ mipLevel: 2 }), /^mipLevel: unknown option.*'mipLevels'/],
    "a format by Vulkan's name": [() => image({ format: 'R8G8B8A8_UNORM' }), /^format: expected one of.*'rgba8unorm'/],
    'a size that is NaN': [() => image({ width: NaN }), /^width: expected an integer.*NaN/],
    'a size that is negative': [() => buffer(-4), /^size: expected an integer/],
    'a size that is a fraction': [() => image({ height: 4 / 3 }), /^height: expected an integer/],
    'a size that is huge': [() => image({ width: 1e9 }), /^width: expected an integer from 1 to \d+/],
    'a plain array as data': [() => t.createBuffer({ data: [1, 2, 3] }), /^data: expected a typed array/],
    'RGB data for an RGBA image': [
      () => image({ data: new Uint8Array(48) }),
      /^data: expected 64 elements.*received 48/,
    ],
    'floats for an 8-bit image': [() => image({ data: new Float32Array(16) }), /^data: expected a Uint8Array/],
    'an array that was transferred away': [() => buffer(4).write(detached()), /^data: .*detached/],
    'a write past the end': [
      () => buffer(4).write(new Uint8Array(4), 1),
      /^data: 4 bytes at offset 1 run past the end/,
    ],
    'a read outside the image': [() => frame.read({ x: 2, width: 3 }), /^width: expected an integer from 1 to 2/],
    'reading a multisampled image': [() => image({ samples: 4 }).read(), /multisampled; resolve it/],
    'a syntax error': [() => pipeline({ fragment: glsl('\nvoid main() { oops }') }), /^fragment:3: .*oops/],
    'a path in place of a shader': [() => pipeline({ fragment: 'shaders/lit.frag' }), /URL/],
    "WebGPU's shape of a stage": [() => pipeline({ fragment: { module: TINT } }), /^fragment\.module: unknown option/],
    'no vertex layout': [() => pipeline({ vertex: MESH }), /'position' \(location 0\) has no attribute/],
    'stages that do not link': [
      () => pipeline({ fragment: fragmentOf('vec4', 'c', 'layout(location = 1) in vec4 c;') }),
      /'c'.*not an output of the vertex shader/,
    ],
    'a float output for an integer target': [
      () => pipeline({ format: 'r32uint' }),
      /^targets\[0\]\.format: the output 'color'/,
    ],
    'no targets for a shader with an output': [
      () => gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: TINT }).then((made) => inPass(made)),
      /is for \[\].*but the pass has \[rgba8unorm\]/,
    ],
    'points with no size': [() => pipeline({ primitive: { topology: 'point-list' } }), /must write gl_PointSize/],
    'a workgroup that is too large': [
      () =>
        gpu.createComputePipeline({
          shader: glsl('layout(local_size_x = 512, local_size_y = 512) in; void main() {}'),
        }),
      /workgroup is 262144, but the limit/,
    ],
    'a texel offset that is too far': [
      () =>
        pipeline({
          fragment: TEXTURED.replace('texture(albedo, vec2(0))', 'textureGatherOffset(albedo, vec2(0), ivec2(1000))'),
        }),
      /06377/,
    ],
    'more outputs than fit beside gl_Position': [
      () =>
        pipeline({
          vertex: glsl(
            `layout(location = ${gpu.adapter.limits.maxVertexOutputComponents / 4 - 1}) out vec4 last; void main() { last = gl_Position = vec4(0); }`,
          ),
        }),
      /06272/,
    ],
    'a pipeline that was not awaited': [
      () => inPass(Promise.resolve(tinted)),
      /^pipeline: expected a pipeline from .await.*Promise/,
    ],
    'a compute pipeline in a pass': [() => inPass(kernel), /createGraphicsPipeline/],
    'an image in place of an attachment': [
      () => submit('render', { color: [frame] }),
      /^color\[0\]: expected an object.*'image'.*received the image 'frame'/,
    ],
    'one attachment in place of a list': [
      () => submit('render', { color: { image: frame } }),
      /^color: expected an array/,
    ],
    "WebGPU's shape of a clear colour": [
      () => submit('render', { color: [{ image: frame, clear: { r: 0, g: 0, b: 0, a: 1 } }] }),
      /^color\[0\]\.clear: expected four numbers/,
    ],
    'attachments of two sizes': [
      () =>
        submit('render', { color: [{ image: frame }], depth: { image: image({ width: 2, format: 'depth32float' }) } }),
      /^depth\.image: it is 2x4, but the pass is 4x4/,
    ],
    'a pipeline for another sample count': [
      () => drawInto(gpu, { color: [{ image: image({ samples: 4 }) }] }, tinted),
      /1 sample, but the pass has .*4 samples/,
    ],
    'a dispatch inside a pass': [
      () => gpu.submit((cmd) => cmd.render({ color: [{ image: frame }] }, () => cmd.dispatch(kernel, {}))),
      /a render pass is open/,
    ],
    'a push constant that was never pushed': [() => inPass(tinted, ['draw', 3]), /^push\.tint: .*has not been pushed/],
    'a misspelt push constant': [
      () => inPass(tinted, ['push', { colour: [0, 0, 0, 0] }]),
      /^push\.colour: .*it has 'tint'/,
    ],
    'three numbers for a vec4': [
      () => inPass(tinted, ['push', { tint: [1, 0, 0] }]),
      /^push\.tint: expected 4 numbers/,
    ],
    'a binding that was left out': [() => inPass(textured, ['draw', 3]), /^bind\.albedo: .*nothing is bound/],
    'a misspelt binding': [
      () => inPass(textured, ['bind', { albdeo: sampler }], ['draw', 3]),
      /^bind\.albdeo: .*they have 'albedo'/,
    ],
    'a texture with no sampler': [() => sampling(image()), /^bind\.albedo: expected \{ image, sampler \}/],
    'sampling the image being drawn': [() => sampling({ image: frame, sampler }), /'frame' is also being rendered to/],
    'an integer image for a float sampler': [
      () => sampling({ image: image({ format: 'r8uint' }), sampler }),
      /declares float texels.*r8uint/,
    ],
    'a cube for a 2D sampler': [
      () => sampling({ image: image({ dimension: 'cube' }), sampler }),
      /declares a 2d image.*cube/,
    ],
    'a usage that was not asked for': [
      () => sampling({ image: image({ usage: ['storage'] }), sampler }),
      /without the usage 'sampled'/,
    ],
    'no vertex buffer': [() => inPass(mesh, ['draw', 3]), /^vertexBuffers\[0\]: .*setVertexBuffer/],
    'a typed array as a vertex buffer': [
      () => inPass(mesh, ['setVertexBuffer', 0, new Float32Array(9)]),
      /expected a buffer from createBuffer/,
    ],
    'a draw past the end of its vertices': [
      () => inPass(mesh, ['setVertexBuffer', 0, buffer(36)], ['draw', 9]),
      /^vertexCount: .*0 to 8, but the bound buffers hold 3/,
    ],
    'a draw past the end of its indices': [
      () =>
        inPass(mesh, ['setVertexBuffer', 0, buffer(36)], ['setIndexBuffer', buffer(6), 'uint32'], ['drawIndexed', 3]),
      /^indexCount: .*hold 1/,
    ],
    'groups that were not rounded': [
      () => dispatch({}, { groups: [100 / 8, 1] }),
      /^groups\[0\]: expected an integer.*12\.5/,
    ],
    'too many groups': [() => dispatch({}, { groups: [1, 1e9] }), /^groups\[1\]: expected an integer from 0 to \d+/],
    'a storage image of another format': [
      () => dispatch({ target: image({ format: 'rgba16float' }) }),
      /declares rgba8unorm.*rgba16float/,
    ],
    'a member that was left out': [
      () => dispatch({ params: { tone: [0, 0, 0] } }),
      /^bind\.Params\.turn: expected a value, as the shader reads it/i,
    ],
    'a buffer smaller than its block': [() => dispatch({ params: buffer(76) }), /takes 80 bytes, but only 76/],
    'a write between the commands of one submit': [
      () =>
        gpu.submit((cmd) => {
          cmd.copyImage(frame, image());
          frame.write(new Uint8Array(64));
        }),
      /write\(\) would run before.*'frame'/,
    ],
    'blending by an alpha that is not written': [
      () =>
        pipeline({
          fragment: fragmentOf('vec3', 'vec3(1)'),
          targets: [{ format, blend: { color: { srcFactor: 'src-alpha' } } }],
        }),
      /^targets\[0\]\.blend: .*alpha/,
    ],
    'writing read-only depth': [
      async () =>
        drawInto(
          gpu,
          { depth: { image: image({ format: 'depth32float' }), readOnly: true } },
          await pipeline({ targets: [], depthStencil: { format: 'depth32float' } }),
        ),
      /depthWriteEnabled: false/,
    ],
    'an opaque border on integers': [
      () =>
        evaluate(gpu, 'layout(binding = 0) uniform usampler2D ids;', ['textureLod(ids, vec2(2), 0.0).r'], {
          bind: {
            ids: {
              image: image({ format: 'r32uint' }),
              sampler: gpu.createSampler({ addressMode: 'clamp-to-border', borderColor: 'opaque-white' }),
            },
          },
        }),
      /^bind\.ids: .*borderColor/,
    ],
    'a blit from a volume to a later layer': [
      () => submit('blit', image({ depth: 2 }), image({ layers: 2 }), { to: { layer: 1 } }),
      /^to\.layer: /,
    ],
    'a depth beyond 1': [
      () => t.createImage({ width: 2, height: 1, format: 'depth32float', data: Float32Array.of(1, 1.5) }),
      /^data\[1\]: .*from 0 to 1/,
    ],
    'a chain that contains itself': [
      () => {
        const struct = { sType: 'VkSamplerReductionModeCreateInfo' };
        gpu.createSampler({ uncheckedNext: (struct.pNext = [struct]) });
      },
      /^uncheckedNext: /,
    ],
    'anisotropy on integers': [
      () =>
        evaluate(gpu, 'layout(binding = 0) uniform usampler2D ids;', ['textureLod(ids, vec2(0), 0.0).r'], {
          bind: { ids: { image: image({ format: 'r32uint' }), sampler: gpu.createSampler({ maxAnisotropy: 4 }) } },
        }),
      /^bind\.ids: .*maxAnisotropy/,
    ],
    'a copy between formats': [() => submit('copyImage', frame, image({ format: 'r8unorm' })), /blit converts formats/],
    'a copy that overlaps itself': [() => submit('copyImage', frame, frame), /overlap/],
  };

  for (const [name, [make, message]] of Object.entries(MISTAKES)) {
    it(`such as ${name} is explained`, async () => {
      const error = await new Promise((resolve) => resolve(make())).then(
        () => assert.fail('it was accepted'),
        (caught) => caught,
      );
      assert.match(error.code, /^ERR_SCORIA_/, error.stack);
      assert.match(error.message, message);
      assert.match(error.stack, /mistakes\.test\.js:\d+/);
      assert.deepEqual(await rowsOf(t.own(await draw(gpu, { size: [1, 1] }))), ['1']);
    });
  }
});
