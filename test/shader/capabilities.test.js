// Whatever a shader declares, a default device runs it or refuses it. A crash here ends the whole run.
import assert from 'node:assert/strict';
import { openDevice, UnsupportedError } from 'scoria';
import { Capability, loadShader, SpirvModule } from '#shader';
import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { needFeature, skipUnless } from '../support/skip.js';
import { USES } from './capability-uses.js';
import { compute, glsl } from './support.js';

const DATA = 'layout(binding = 0) buffer Data { int wild, one; float result; };';
const WILD = 0x7654_3210;
/** These are implied, removed or refused before reflection could list them, or have tests of their own. */
const NEVER_DECLARED =
  /^(Matrix|SparseResidency|RuntimeDescriptorArray|VariablePointersStorageBuffer)$|DynamicIndexing|InputAttachment|(Sampled|Image|Texel)Buffer|QCOM|Physical/;
const CONTROL = glsl(`layout(vertices = 3) out;
  void main() { gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1; }`);

/** By the names in the shaders, and made only when asked for, since an adapter may lack the kind. */
function resources(gpu) {
  const image = (options) => gpu.createImage({ width: 4, height: 4, format: 'r32float', ...options });
  const sampled = (options) => ({ image: image(options), sampler: gpu.createSampler() });
  const buffer = () => gpu.createBuffer({ size: 16 });
  const texels = () => gpu.createBufferView(buffer(), { format: 'r32float' });
  const [line, cubes] = [
    { dimension: '1d', height: 1 },
    { dimension: 'cube', layers: 12 },
  ];
  return {
    plain: sampled,
    storage: image,
    line: () => sampled(line),
    storageLine: () => image(line),
    cubes: () => sampled(cubes),
    storageCubes: () => image(cubes),
    samples: () => sampled({ samples: 4 }),
    storageSamples: () => image({ samples: 4, layers: 2, usage: ['storage', 'attachment'] }),
    halves: () => image({ format: 'rg16float' }),
    textures: () => [sampled(), sampled()],
    storages: () => [image(), image()],
    uniforms: () => [buffer(), buffer()],
    buffers: () => [buffer(), buffer()],
    texels: () => [texels(), texels()],
    storageTexels: () => [texels(), texels()],
    inputs: () => [image(), image()],
    narrow: buffer,
    Bytes: buffer,
  };
}

async function createPipeline(gpu, stage, shader, views) {
  if (stage === 'compute') return gpu.createComputePipeline({ shader });
  const patches = { tessellationControl: CONTROL, primitive: { topology: 'patch-list', patchControlPoints: 3 } };
  return gpu.createGraphicsPipeline({
    views,
    vertex: FULL_SCREEN,
    fragment: glsl('void main() {}'),
    ...(stage === 'tessellationEvaluation' && patches),
    [stage]: shader,
    targets: [{ format: 'rgba8unorm' }],
    samples: 4,
  });
}

/** Gives `result`, or undefined if the device refuses the shader. */
async function run(gpu, stage, shader) {
  const views = String(shader).includes('gl_ViewIndex') ? 1 : undefined;
  const pipeline = await createPipeline(gpu, stage, shader, views).catch((error) => {
    if (!(error instanceof UnsupportedError)) throw error;
  });
  if (pipeline === undefined) return undefined;
  const { bindings, pushConstants } = (await loadShader(shader, stage, stage)).reflection;
  const Data = gpu.createBuffer({ data: Int32Array.of(WILD, 1, 0) });
  const makers = { ...resources(gpu), Data: () => Data };
  const bind = Object.fromEntries(bindings.map(({ names: [name] }) => [name, makers[name]()]));
  const push = pushConstants && new Uint8Array(4);
  await gpu.submit((cmd) => {
    if (stage === 'compute') return cmd.dispatch(pipeline, { groups: 1, bind, push });
    const image = gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm', samples: 4 });
    cmd.render({ views, color: [{ image }] }, (pass) => {
      pass.setPipeline(pipeline);
      pass.bind(bind);
      pass.draw(3);
    });
  });
  const { buffer } = (await Data.read()).slice();
  assert.deepEqual([...new Int32Array(buffer, 0, 2)], [WILD, 1]);
  return new Float32Array(buffer)[2];
}

function sourceOf({ stage, head, body }) {
  const position = 'gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex & 2, 0, 1);';
  return glsl(`${head}\n${DATA}\nvoid main() { ${stage === 'vertex' ? position : ''} ${body} }`);
}

describe('the capabilities of SPIR-V', () => {
  const t = useValidatedDevice({ allowLeaks: true });

  for (const [name, use] of Object.entries(USES)) {
    it(`run or are refused, with indices far out of range: ${name}`, async function () {
      if (use.feature) needFeature(this, t.gpu, use.feature);
      await run(t.gpu, use.stage, sourceOf(use));
    });
  }

  it('run or are refused when only declared, and each that runs is used in capability-uses.js', async () => {
    const { code } = await compute(sourceOf({ head: '', body: 'result = 7;' }));
    const loads = await Promise.allSettled(
      Object.values(USES).map((use) => loadShader(sourceOf(use), use.stage, use.stage)),
    );
    const used = new Set(loads.flatMap(({ value }) => value?.reflection.capabilities.flat() ?? []));
    const accepted = [];
    for (const capability of new Set(Object.values(Capability))) {
      const module = new SpirvModule(code);
      module.capabilities.add(capability);
      const result = await run(t.gpu, 'compute', module.write()).catch((error) => {
        assert.equal(error.name, 'ShaderError', error.stack);
      });
      if (result === undefined) continue;
      assert.equal(result, 7);
      accepted.push(Object.keys(Capability).find((name) => Capability[name] === capability));
    }
    assert.ok(accepted.length > 50, `only ${accepted.length} were accepted`);
    assert.deepEqual(
      accepted.filter((name) => !used.has(name) && !NEVER_DECLARED.test(name)),
      [],
    );
  });

  it('give the texel of a residency fetch, and call it resident', async () => {
    const { gpu } = t;
    const pipeline = await gpu.createComputePipeline({
      shader: glsl(`#extension GL_ARB_sparse_texture2 : require
        layout(binding = 0) uniform sampler2DMS samples;
        layout(binding = 1) buffer Data { vec4 texel; float resident; };
        void main() { resident = float(sparseTexelsResidentARB(sparseTexelFetchARB(samples, ivec2(0), 0, texel))); }`),
    });
    const image = gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm', samples: 4 });
    const Data = gpu.createBuffer({ size: 20 });
    await gpu.submit((cmd) => {
      cmd.render({ color: [{ image, clear: [1, 0, 0, 1] }] });
      cmd.dispatch(pipeline, { groups: 1, bind: { samples: { image, sampler: gpu.createSampler() }, Data } });
    });
    assert.deepEqual([...new Float32Array((await Data.read()).slice().buffer)], [1, 0, 0, 1, 1]);
  });

  it('name `views` to a shader that reads gl_ViewIndex', async () => {
    await assert.rejects(createPipeline(t.gpu, 'vertex', sourceOf(USES.multiview)), {
      message: /gl_ViewIndex.*`views`/,
    });
  });

  it('are refused for descriptor heaps even where the feature is enabled', async function () {
    skipUnless(this, t.gpu.adapter.features.has('descriptorHeap'), 'the adapter lacks descriptorHeap');
    const hasExtension = await compute(glsl('#ifdef GL_EXT_descriptor_heap\nvoid main() {}\n#endif')).catch(
      () => false,
    );
    skipUnless(this, hasExtension, 'this glslang lacks GL_EXT_descriptor_heap');
    const shader = sourceOf({
      head: `#extension GL_EXT_descriptor_heap : require\n#extension GL_EXT_nonuniform_qualifier : require
        layout(descriptor_heap) buffer Heap { float value; } heap[];`,
      body: 'result = heap[1].value;',
    });
    const enabled = await openDevice({ features: ['descriptorHeap'] });
    for (const gpu of [t.gpu, enabled]) {
      await assert.rejects(gpu.createComputePipeline({ shader }), {
        name: 'UnsupportedError',
        remedy: /does not support/,
      });
    }
    await enabled.dispose();
  });

  it('come from features that Vulkan allows beside robust access', () => {
    const { features, adapter } = t.gpu;
    assert.ok(features.has('robustBufferAccess'));
    assert.deepEqual(
      [...features].filter((name) => /BufferUpdateAfterBind|sparse|Residency/.test(name)),
      [],
    );
    for (const name of ['runtimeDescriptorArray', 'descriptorBindingSampledImageUpdateAfterBind', 'nullDescriptor']) {
      assert.equal(features.has(name), adapter.features.has(name), name);
    }
  });
});
