// Calls whose effects could overtake one another, or be lost in silence.
import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { needFeature } from '../support/skip.js';
import { createPipeline, drawInto, evaluate, fragmentOf, glsl, range, valuesOf, wordsOf } from './support.js';

describe('a read into an array', () => {
  const t = useValidatedDevice();

  it('resolves to that array', async () => {
    const into = new Float32Array(1);
    assert.equal(await t.createBuffer({ data: Float32Array.of(1.5) }).read({ into }), into);
    assert.equal(into[0], 1.5);
  });

  it('comes after an earlier read of 16-bit floats into it', async () => {
    for (const side of [1, 256]) {
      const imageOf = (format, value) =>
        t.createImage({ width: side, height: side, format, data: new Float32Array(side * side).fill(value) });
      const [halves, floats] = [imageOf('r16float', 1), imageOf('r32float', 2)];
      const into = (await floats.read()).data;
      await Promise.all([halves.read({ into }), floats.read({ into })]);
      assert.deepEqual(new Set(into), new Set([2]));
      await Promise.all([floats.read({ into }), halves.read({ into })]);
      assert.deepEqual(new Set(into), new Set([1]));
    }
  });

  it('fills what was there at the call, if its buffer grows meanwhile', async () => {
    const buffer = t.createBuffer({ data: Uint8Array.of(1, 2, 3, 4) });
    const image = t.createImage({ width: 4, height: 1, format: 'r8uint', data: Uint8Array.of(1, 2, 3, 4) });
    for (const source of [buffer, image]) {
      const into = new Uint8Array(new ArrayBuffer(4, { maxByteLength: 1 << 24 }));
      const read = source.read({ into });
      into.buffer.resize(1 << 24);
      await read;
      assert.deepEqual([...into.subarray(0, 6)], [1, 2, 3, 4, 0, 0]);
    }
  });
});

describe('a recording', () => {
  const t = useValidatedDevice();
  const STORE = glsl(`layout(push_constant) uniform Push { uint value; };
    layout(binding = 0) buffer Out { uint result; };
    void main() { result = value; }`);

  it('refuses a generator as its callback, and a command from a getter of a dispatch', async () => {
    const [kernel, Out] = [await t.gpu.createComputePipeline({ shader: STORE }), t.createBuffer({ size: 4 })];
    const store = (cmd, push) => cmd.dispatch(kernel, { groups: 1, bind: { Out }, push });
    const generators = [function* () {}, async function* () {}];
    for (const generator of generators)
      await assertInvalid(() => t.gpu.submit(generator), 'callback', { message: /generator/ });
    const nested = (cmd) =>
      store(cmd, {
        get value() {
          store(cmd, { value: 2 });
          return 1;
        },
      });
    await assertInvalid(() => t.gpu.submit(nested), 'cmd', { message: /getter/ });
    assert.deepEqual(await wordsOf(Out), [0]);
  });

  it('is refused past its limit, whatever the command', async () => {
    const [source, target] = range(2).map(() => t.createImage({ width: 1, height: 1, format: 'r8uint' }));
    const Out = t.createBuffer({ size: 4 });
    const kernel = await t.gpu.createComputePipeline({
      shader: glsl(
        'layout(binding = 0) uniform Big { vec4 v[1024]; }; layout(binding = 1) buffer Out { float x; }; void main() { x = v[1].x; }',
      ),
    });
    const bind = { Big: { v: new Float32Array(4096) }, Out };
    for (const command of [
      (cmd) => cmd.copyImage(source, target),
      (cmd) => cmd.dispatch(kernel, { groups: 1, bind }),
    ]) {
      const endless = (cmd) => {
        for (;;) command(cmd);
      };
      await assertInvalid(() => t.gpu.submit(endless), 'cmd', { message: /at most 256 MiB/ });
    }
  });

  it('refuses gl_Layer with an image of several layers, and draws each layer of its view', async function () {
    needFeature(this, t.gpu, 'shaderOutputLayer');
    const vertex = FULL_SCREEN.replace(
      'void main() {',
      '#extension GL_ARB_shader_viewport_layer_array : require\nlayout(location = 3) flat out int eye;\nvoid main() { gl_Layer = eye = gl_InstanceIndex;',
    );
    const pipeline = await createPipeline(t.gpu, {
      vertex,
      fragment: fragmentOf('uint', '10 + eye', 'layout(location = 3) flat in int eye;'),
    });
    const image = t.createImage({ width: 1, height: 1, layers: 2, format: 'r8uint' });
    const into = (target) => drawInto(t.gpu, { color: [{ image: target }] }, pipeline, (pass) => pass.draw(3, 2));
    await assertInvalid(() => into(image), 'color[0].image', { message: /gl_Layer.*createView/ });
    await into(image.createView());
    assert.deepEqual(await valuesOf(image), [10, 11]);
  });

  it("takes another realm's arrays and objects", async () => {
    const foreign = runInNewContext(
      '({ values: { m: new Float32Array(16).fill(2), list: [1, 2] }, bytes: Float32Array.of(3), raw: Float32Array.of(4).buffer })',
    );
    const declarations = `layout(binding = 0) uniform A { mat4 m; vec2 list; };
      layout(binding = 1) uniform B { float b; }; layout(push_constant) uniform C { float c; };`;
    const options = { bind: { A: foreign.values, B: foreign.raw }, push: foreign.bytes };
    assert.deepEqual(await evaluate(t.gpu, declarations, ['m[3][3]', 'list.y', 'b', 'c'], options), [2, 2, 4, 3]);
  });
});

describe("a device's objects", () => {
  const t = useValidatedDevice();

  it('show no internals, and print and serialize as their main properties', async () => {
    const image = t.createImage({ label: 'target', width: 2, height: 1, format: 'r8uint' });
    const buffer = t.createBuffer({ size: 8 });
    const others = [
      image.createView(),
      t.gpu.createSampler(),
      await createPipeline(t.gpu),
      t.gpu.createCommandList(() => undefined),
    ];
    for (const object of [image, buffer, ...others]) assert.deepEqual(Object.keys(object), []);
    assert.equal(JSON.stringify(buffer), '{"size":8,"disposed":false}');
    assert.match(inspect(image), /^\[image\] {\s+label: 'target',\s+width: 2/);
    assert.equal(String(others[1]), '[object Sampler]');
  });
});
