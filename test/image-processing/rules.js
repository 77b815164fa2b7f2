// The rules hold alike on every path, so these tests run in the Adreno tier too.
import assert from 'node:assert/strict';
import { assertInvalid } from '../support/device.js';
import { CALLS, evaluate, ONE_TAP, shaderOf, texelSampler } from './support.js';

export function testRules(t) {
  const SHAPE = { filterSize: { width: 3, height: 5 }, filterCenter: { x: 1, y: 1 }, numPhases: 4 };
  const image = (options) => t.gpu.createImage({ width: 5, height: 5, format: 'r8unorm', ...options });
  const weightImage = (options) => image({ layers: 4, usage: ['sample-weight'], ...options });

  it('checks filterSize, filterCenter and numPhases, in createView and in createWeightView', async () => {
    const cases = [
      [{ filterSize: { width: 65, height: 5 } }, 'filterSize.width', '06958'],
      [{ filterSize: { width: 3, height: 65 } }, 'filterSize.height', '06959'],
      [{ filterCenter: { x: 3, y: 0 } }, 'filterCenter.x', '06960'],
      [{ filterCenter: { x: 0, y: 5 } }, 'filterCenter.y', '06961'],
      ...[0, 2, 8, 9, 0.25, NaN].map((numPhases) => [{ numPhases }, 'numPhases', '06962']),
      [{ numPhases: 4096 }, 'numPhases', '06963'],
      [{ filterCenter: { x: -1, y: 0 } }, 'filterCenter.x'],
      [{ filterSize: { width: 0, height: 5 } }, 'filterSize.width'],
      [{ filterSize: { width: 3, heigth: 5 } }, 'filterSize.heigth'],
      [{ filterCenter: undefined }, 'filterCenter'],
      [{ phases: 4 }, 'phases'],
    ];
    for (const [change, path, vuid] of cases) {
      const sampleWeight = { ...SHAPE, ...change };
      await assertInvalid(() => weightImage().createView({ sampleWeight }), `sampleWeight.${path}`, { vuid });
      await assertInvalid(() => t.gpu.createWeightView({ ...sampleWeight, weights: [] }), path, { vuid });
    }
  });

  it('checks a view against its image', async () => {
    const line = { dimension: '1d', width: 20, height: 1, layers: 2 };
    const cases = [
      [{ usage: ['sampled'] }, {}, 'image', '06945'],
      [{ format: 'depth32float' }, {}, 'image', '06947'],
      [{ mipLevels: 2 }, {}, 'mipLevels', '06948'],
      [{}, { dimension: '2d' }, 'dimension', '06949'],
      [{ layers: 1, depth: 4 }, {}, 'dimension', '06949'],
      [{}, { dimension: '1d-array' }, 'dimension', '06950'],
      [{ ...line, layers: 3 }, {}, 'layers', '06951'],
      [{ ...line, width: 19 }, {}, 'image', '06952'],
      [line, { dimension: '2d-array' }, 'dimension', '06953'],
      [{}, { layers: 3 }, 'layers', '06954'],
      [{ width: 2 }, {}, 'image', '06955'],
      [{ height: 4 }, {}, 'image', '06956'],
      [{ width: 65 }, {}, 'image'],
      [{ width: 128, height: 128 }, {}, 'image'],
      [{ width: 9, height: 9, mipLevels: 2 }, { mipLevel: 1 }, 'image', '06956'],
    ];
    for (const [shape, view, path, vuid] of cases) {
      await assertInvalid(() => weightImage(shape).createView({ ...view, sampleWeight: SHAPE }), path, { vuid });
    }
    assert.equal(weightImage(line).createView({ sampleWeight: SHAPE }).dimension, '1d-array');
    assert.equal(weightImage({ layers: 1 }).createView({ sampleWeight: ONE_TAP }).dimension, '2d-array');
    assert.equal(weightImage({ width: 3 }).createView({ sampleWeight: SHAPE }).dimension, '2d-array');
    await assertInvalid(() => image({ mipLevels: 2, usage: ['block-match'] }), 'mipLevels');
  });

  it('checks the weights, and frees their image with the view', async () => {
    const cases = [
      [{ weights: [1, 2] }, 'weights'],
      [{ weights: [NaN] }, 'weights[0]'],
      [{ weights: ['1'] }, 'weights[0]'],
      [{ weights: [70000] }, 'weights[0]'],
      [{ weights: [-0.1], format: 'r8unorm' }, 'weights[0]'],
      [{ weights: { horizontal: [1] } }, 'weights.vertical'],
      [{ weights: [1], format: 'r32float' }, 'format'],
      [{ weights: [1], phaseRule: 'adreno' }, 'phaseRule'],
    ];
    for (const [options, path] of cases)
      await assertInvalid(() => t.gpu.createWeightView({ ...ONE_TAP, ...options }), path);
    const view = t.gpu.createWeightView({ ...ONE_TAP, weights: [1], label: 'kept' });
    assert.equal(t.gpu.liveObjects().filter((name) => name.includes('kept')).length, 1);
    view.dispose();
    assert.equal(view.image.disposed, true);
    assert.throws(() => view.image.write(Float32Array.of(2)), /disposed/);
  });

  it('checks samplers', async () => {
    const cases = [
      [{ filter: 'linear' }, 'filter', '06964'],
      [{ magFilter: 'linear' }, 'magFilter', '06964'],
      [{ mipmapFilter: 'linear' }, 'mipmapFilter', '06965'],
      [{ lodMaxClamp: 1 }, 'lodMaxClamp', '06966'],
      [{ lodMinClamp: 1 }, 'lodMinClamp', '06966'],
      [{ addressMode: 'repeat' }, 'addressMode', '06967'],
      [{ addressModeV: 'mirror-repeat' }, 'addressModeV', '06967'],
      [{ addressMode: 'clamp-to-border', borderColor: 'opaque-black' }, 'borderColor', '06968'],
      [{ maxAnisotropy: 4 }, 'maxAnisotropy', '06969'],
      [{ compare: 'less' }, 'compare', '06970'],
      [
        { blockMatchWindow: { windowExtent: { width: 4, height: 65 } } },
        'blockMatchWindow.windowExtent.height',
        '09210',
      ],
      [{ imageProcessing: false, blockMatchWindow: {} }, 'blockMatchWindow'],
    ];
    for (const [options, path, vuid] of cases) {
      await assertInvalid(() => t.gpu.createSampler({ imageProcessing: true, ...options }), path, { vuid });
    }
  });

  it('checks what is bound to each instruction, and works afterwards', async () => {
    const { gpu } = t;
    const block = (format) => image({ format, usage: ['block-match'] });
    const blockMatchWindow = { windowExtent: { width: 2, height: 2 } };
    const good = {
      first: block('r8unorm'),
      second: block('r8unorm'),
      kernel: gpu.createWeightView({ ...ONE_TAP, weights: [0.5] }),
      state: texelSampler(gpu, { blockMatchWindow, addressMode: 'clamp-to-border' }),
    };
    const normalised = gpu.createSampler({ imageProcessing: true });
    const cases = [
      ['weighted', { kernel: image() }, '06942'],
      ['weighted', { kernel: weightImage() }, '06942'],
      ['SAD', { second: image() }, '06943'],
      ['weighted', { first: image({ format: 'rgba32float' }) }, '06971'],
      ['weighted', { first: image({ format: 'bgra8unorm' }) }, '06971'],
      ['weighted', { kernel: weightImage({ format: 'r32float' }).createView({ sampleWeight: SHAPE }) }, '06972'],
      ['box', { first: image({ format: 'r32float' }) }, '06973'],
      ['SSD', { first: block('r16float') }, '06974'],
      ['SAD', { second: block('rgba8unorm-srgb') }, '06975'],
      ['weighted', { state: gpu.createSampler() }, '06977'],
      ['SAD', { state: normalised }, '06986'],
      ['GatherSAD', { first: block('r16float') }, '09215'],
      ['WindowSSD', { second: block('rg8unorm') }, '09216'],
      ['GatherSSD', { state: normalised }, '09223'],
      ['WindowSAD', { state: texelSampler(gpu) }, '09226'],
      ['box', { first: image({ mipLevels: 2 }) }, '09635'],
      ['box', { first: image({ layers: 2 }) }, '07752'],
    ];
    for (const [name, change, vuid] of cases) {
      await assertInvalid(
        () => evaluate(gpu, shaderOf(CALLS[name]), { ...good, ...change }),
        `bind.${Object.keys(change)}`,
        { vuid },
      );
      await evaluate(gpu, shaderOf(CALLS[name]), good);
    }
    const reducing = { ...good, state: texelSampler(gpu, { reduction: 'max' }) };
    await assertInvalid(() => evaluate(gpu, shaderOf(CALLS.weighted), reducing), 'bind.kernel', { message: /0 or 1/ });
    await assertInvalid(
      () => evaluate(gpu, shaderOf('textureLod(sampler2D(first, state), p.xy, 0)'), good),
      'bind.state',
      { vuid: '06978' },
    );
    await assertInvalid(() => evaluate(gpu, shaderOf(CALLS.weighted), { ...good, kernel: undefined }), 'bind.kernel');

    for (const [name, vuid] of Object.entries({ SAD: '06985', GatherSAD: '09222' })) {
      const call = `textureBlockMatch${name}QCOM(both[0], uvec2(0), both[1], uvec2(0), uvec2(1))`;
      const [one, equal, other] = ['max', 'max', 'min'].map((reduction) => ({
        image: good.first,
        sampler: texelSampler(gpu, { addressMode: 'clamp-to-border', reduction }),
      }));
      const shader = shaderOf(call, 'layout(binding = 0) uniform sampler2D both[2];');
      await assertInvalid(() => evaluate(gpu, shader, { both: [one, other] }), 'bind.both[1]', { vuid });
      assert.deepEqual(
        await evaluate(gpu, shader, { both: [one, equal] }),
        await evaluate(gpu, shader, { both: [one, one] }),
      );
    }
  });

  it('checks sizes that are constants when the pipeline is made', async () => {
    const cases = [
      ['box', 'vec2(1, 0.5)', '06989'],
      ['SSD', 'uvec2(65, 1)', '06988'],
      ['WindowSAD', 'uvec2(1, 100)', '09225'],
    ];
    for (const [name, size, vuid] of cases) {
      await assertInvalid(
        () => t.gpu.createComputePipeline({ shader: shaderOf(CALLS[name].replace('size', size)) }),
        'shader',
        { vuid },
      );
    }
  });

  it('refuses a block-match texture that the shader also reads in the ordinary way', async () => {
    const shader = shaderOf(`${CALLS.SAD} + textureSize(sampler2D(first, state), 0).x`);
    await assert.rejects(t.gpu.createComputePipeline({ shader }), {
      name: 'ShaderError',
      message: /'first'.*another binding/,
    });
  });
}
