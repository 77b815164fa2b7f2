import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { Device, openDevice } from 'scoria';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { skipUnless } from '../support/skip.js';

const glsl = (text) => `#version 460
  #extension GL_EXT_buffer_reference : require
  layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };
  ${text}`;
const ADD = glsl(`layout(push_constant) uniform Push { Cell source; Cell target; };
  void main() { target.value += source.value + 1; }`);

describe('buffer addresses', () => {
  const t = useValidatedDevice();
  const cell = (value) => t.createBuffer({ size: 4, data: value && Uint32Array.of(value) });
  const valueOf = async (buffer) => (await buffer.read({ into: new Uint32Array(1) }))[0];
  let add;
  before(async () => (add = await t.gpu.createComputePipeline({ shader: ADD })));
  const recordAdd = (cmd, source, target, uses) => cmd.dispatch(add, { groups: 1, push: { source, target }, uses });

  it('are refused before any buffer has given its address, and from another device', async () => {
    const other = await openDevice();
    const kernel = await other.createComputePipeline({ shader: ADD });
    const run = (source) =>
      other.submit((cmd) => cmd.dispatch(kernel, { groups: 1, push: { source, target: source } }));
    await assertInvalid(() => run(0x7654_3210n), 'pipeline', { message: /no buffer has given its address/ });
    await assertInvalid(() => run(cell(1)), 'push.source', { message: /another device/ });
    await other.dispose();
  });

  it('keep writes, dispatches, copies and reads in order, even for a buffer that `uses` does not name', async () => {
    const [a, b] = [cell(5), cell()];
    const seen = [];
    for (let round = 0; round < 3; round++) {
      void t.gpu.submit((cmd) => {
        for (let i = 0; i < 50; i++) recordAdd(cmd, a, b.address);
        cmd.copyBuffer(b, a);
      });
      seen.push(valueOf(a));
      b.write(Uint32Array.of(0));
    }
    assert.deepEqual(await Promise.all(seen), [300, 15_050, 752_550]);
  });

  it('read zeros from a new buffer that comes from the pool and is passed only as a number', async () => {
    for (let i = 0; i < 3; i++) {
      t.gpu.createBuffer({ data: Uint32Array.of(99) }).dispose();
      await t.gpu.idle();
    }
    const [fresh, target] = [cell(), cell(1)];
    await t.gpu.submit((cmd) => recordAdd(cmd, fresh.address, target, [fresh]));
    assert.equal(await valueOf(target), 2);
  });

  it('link buffers, through blocks, arrays, packed bytes and uint64_t', async () => {
    const kernel = await t.gpu.createComputePipeline({
      shader: glsl(`#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
        layout(binding = 0) uniform Roots { Node first; Cell cells[2]; uint64_t result; };
        void main() {
          uint sum = cells[0].value + cells[1].value;
          for (Node node = first; uint64_t(node) != 0; node = node.next) sum += node.value;
          Cell(result).value += sum;
        }`),
    });
    const nodes = [];
    for (const value of [1n, 20n, 300n])
      nodes.unshift(t.createBuffer({ data: BigUint64Array.of(nodes[0]?.address ?? 0n, value) }));
    const values = { first: nodes[0], cells: [cell(4000), cell(50_000)], result: cell() };
    for (const Roots of [values, [values], kernel.pack('Roots', values)]) {
      await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Roots }, uses: nodes }));
    }
    assert.equal(await valueOf(values.result), 3 * 54_321);
  });

  it('let a draw see what earlier draws of its pass stored, by address or through a binding', async () => {
    const create = (fragment) => t.gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment, targets: [] });
    const byAddress = await create(ADD);
    const bound = await create(glsl('layout(binding = 0) buffer Bound { uint value; }; void main() { value *= 2; }'));
    const [source, target] = [cell(2), cell()];
    await t.gpu.submit((cmd) =>
      cmd.render({ size: { width: 1, height: 1 }, uses: [source] }, (pass) => {
        for (const pipeline of [byAddress, byAddress, bound, byAddress]) {
          pass.setPipeline(pipeline);
          if (pipeline === bound) pass.bind({ Bound: target });
          else pass.push({ source: source.address, target });
          pass.draw(3);
        }
      }),
    );
    assert.equal(await valueOf(target), 15);
  });

  it('are not dereferenced in a skipped branch, and keep a matrix row-major, in any stage', async () => {
    const head = `#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
      layout(buffer_reference, row_major) readonly buffer Matrix { mat2x3 matrix; };
      layout(push_constant) uniform Push { Matrix given; Cell absent; };
      float read() { return uint64_t(absent) == 0 ? given.matrix[1].z : float(absent.value); }`;
    const pipeline = await t.gpu.createGraphicsPipeline({
      vertex: glsl(`${head} layout(location = 0) flat out float passed;
        void main() { passed = read(); gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }`),
      fragment: glsl(`${head} layout(location = 0) flat in float passed; layout(location = 0) out float color;
        void main() { color = passed * 10 + read(); }`),
      targets: [{ format: 'r32float' }],
    });
    const image = t.createImage({ width: 1, height: 1, format: 'r32float' });
    const given = t.createBuffer({ data: Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8) });
    await t.gpu.submit((cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.push({ given, absent: 0n });
        pass.draw(3);
      }),
    );
    assert.deepEqual([...(await image.read()).data], [66]);
  });

  it("reach a quad's helper invocations, for derivatives", async function () {
    skipUnless(this, !/^llvmpipe Mesa 2[0-5]/.test(t.gpu.adapter.driver), "this driver's helpers load zero");
    const pipeline = await t.gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment: glsl(`layout(push_constant) uniform Push { Cell scale; }; layout(location = 0) out float color;
        void main() { color = dFdx(gl_FragCoord.x * scale.value); }`),
      targets: [{ format: 'r32float' }],
    });
    const image = t.createImage({ width: 1, height: 1, format: 'r32float' });
    await t.gpu.submit((cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.push({ scale: cell(3) });
        pass.draw(3);
      }),
    );
    assert.deepEqual([...(await image.read()).data], [3]);
  });

  it('keep their buffers for a command list, which is refused once one is disposed', async () => {
    const [named, target] = [cell(10), cell()];
    let dropped;
    const list = t.own(
      t.gpu.createCommandList((cmd) => {
        // Not through the leak check, which would keep it from being collected.
        dropped = new WeakRef(Device.prototype.createBuffer.call(t.gpu, { data: Uint32Array.of(100) }));
        recordAdd(cmd, dropped.deref(), target);
        recordAdd(cmd, named.address, target, [named]);
      }),
    );
    for (let i = 0; i < 3; i++) await setImmediate().then(() => globalThis.gc());
    for (let i = 0; i < 2; i++) void t.gpu.submit(list);
    assert.equal(await valueOf(target), 224);
    named.dispose();
    await assertInvalid(() => t.gpu.submit(list), 'commands', { message: /disposed/ });
    assert.ok(dropped.deref() === undefined);
  });

  it('name each mistake', async () => {
    const [live, gone] = [cell(), cell()];
    gone.dispose();
    const submit = (record) => () => t.gpu.submit(record);
    await assertInvalid(() => gone.address, 'buffer');
    await assertInvalid(
      submit((cmd) => recordAdd(cmd, gone, live)),
      'push.source',
      { message: /disposed/ },
    );
    await assertInvalid(
      submit((cmd) => recordAdd(cmd, add, live)),
      'push.source',
    );
    await assertInvalid(
      submit((cmd) => recordAdd(cmd, live, live, [live, gone])),
      'uses[1]',
    );
    await assertInvalid(
      submit((cmd) => cmd.render({ size: { width: 1, height: 1 }, uses: live })),
      'uses',
    );
    await assertInvalid(
      submit((cmd) => {
        recordAdd(cmd, live, live);
        live.write(Uint32Array.of(1));
      }),
      'buffer',
    );
  });
});
