import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice } from '../support/device.js';

const format = 'rgba8unorm';
const pattern = (length, seed = 0) =>
  new Uint8Array(length).map((_, i) => (i * 31 + (i >> 8) + (i >> 16) + seed) % 251);
const assertBytes = (actual, expected) => assert.ok(Buffer.compare(actual, expected) === 0, 'the bytes differ');

describe('reading back', () => {
  const t = useValidatedDevice();

  for (const width of [1, 10, 63, 65]) {
    it(`gives tight rows at width ${width}`, async () => {
      for (const [name, channels] of Object.entries({ r8unorm: 1, rg8unorm: 2, rgba8unorm: 4 })) {
        const data = pattern(width * 3 * channels);
        const image = t.createImage({ width, height: 3, format: name, data });
        assert.deepEqual(await image.read(), { width, height: 3, format: name, data });
      }
    });
  }

  it('has row 0 at the top, at clip y = -1', async () => {
    const vertex = `#version 460
      void main() { gl_Position = vec4(vec2[](vec2(-1, -1), vec2(1.1, -1), vec2(-1, 0.05))[gl_VertexIndex], 0, 1); }`;
    const fragment = `#version 460
      layout(location = 0) out uint covered;
      void main() { covered = 1u; }`;
    const pipeline = await t.gpu.createGraphicsPipeline({ vertex, fragment, targets: [{ format: 'r8uint' }] });
    const image = t.createImage({ width: 4, height: 4, format: 'r8uint' });
    await t.gpu.submit((cmd) => {
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.draw(3);
      });
    });
    assert.equal((await image.read()).data.join(''), '1110' + '1000' + '0000' + '0000');
  });

  it('takes effect in call order with writes and submits, with nothing awaited between', async () => {
    const buffer = t.createBuffer({ size: 4 });
    const reads = [buffer.read()];
    buffer.write(Uint8Array.of(1, 2, 3, 4));
    reads.push(buffer.read());
    void t.gpu.submit((cmd) => cmd.fillBuffer(buffer, 0x09090909));
    reads.push(buffer.read());
    buffer.write(Uint8Array.of(5), 2);
    reads.push(buffer.read({ offset: 1, size: 2 }));
    const results = (await Promise.all(reads)).map((bytes) => bytes.join(''));
    assert.deepEqual(results, ['0000', '1234', '9999', '95']);
  });

  it('carries odd sizes that span several strips, into new and into given memory', async () => {
    const [width, height] = [1531, 1409];
    const data = pattern(width * height * 4);
    const image = t.createImage({ width, height, format, data });
    const buffer = t.createBuffer({ data: data.subarray(3) });
    assertBytes((await image.read()).data, data);
    assertBytes((await image.read({ into: new Uint8Array(data.length) })).data, data);
    assertBytes(await buffer.read(), data.subarray(3));
    assertBytes(await buffer.read({ into: new Uint8Array(data.length).subarray(3) }), data.subarray(3));
  });

  it("fills an earlier result's memory again", async () => {
    for (const side of [2, 600]) {
      const image = t.createImage({ width: side, height: side, format });
      const first = await image.read();
      const data = pattern(side * side * 4);
      image.write(data);
      const second = await image.read({ into: first });
      assert.equal(second.data, first.data);
      assertBytes(second.data, data);
      await assertInvalid(() => image.read({ into: first, width: 1 }), 'into');
    }
  });

  it('orders a write after a read into memory that another read has just filled', async () => {
    const size = 1 << 20;
    const [first, second] = [1, 2].map((seed) => t.createBuffer({ data: pattern(size, seed) }));
    const into = await first.read();
    const reads = [first.read({ into }), second.read({ into })];
    second.write(new Uint8Array(size));
    await Promise.all(reads);
    assertBytes(into, pattern(size, 2));
  });
});
