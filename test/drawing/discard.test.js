import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Op, Stream } from '#binding';
import { createPipeline, drawInto, glsl, rowsOf, valuesOf, wordsOf } from '../core/support.js';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { fill, FILL, SPLITTING_DRAWS, STORING } from './support.js';

const DEPTH = { depthStencil: { format: 'depth32float' } };
const DONT_CARE = 1;

/** The store operation of the first attachment, for each pass of a list that is not skipped. */
function storesOf(list) {
  const { words, length } = list.checkedCommands().commands;
  const stores = [];
  for (let at = 0; at < length; at++) {
    const begins = words[at] === Op.BeginRendering && words[at + 2] === 4 && words[at + 3] === 1 && words[at + 6] === 1;
    if (begins && !(words[at - 2] === Op.Skip && words[at - 1] > 0)) stores.push(words[at + 12]);
  }
  return stores;
}

describe('a discarded attachment', () => {
  const t = useValidatedDevice();
  const strip = (format = 'r8uint', more = {}) => t.own(t.gpu.createImage({ width: 4, height: 1, format, ...more }));
  let filling;
  before(async () => (filling = await createPipeline(t.gpu, FILL)));

  function render(cmd, attachment, value = 7, columns = undefined) {
    cmd.render({ color: [attachment] }, (pass) => {
      pass.setPipeline(filling);
      fill(pass, { value }, columns);
    });
  }
  const discarding = (image) => (cmd) => render(cmd, { image, clear: [3, 0, 0, 0], discard: true });

  it('is resolved first, and reads as zero in a later submit', async () => {
    const [image, resolve] = [strip('r8uint', { samples: 4 }), strip()];
    const pipeline = await createPipeline(t.gpu, { ...FILL, samples: 4 });
    await drawInto(t.gpu, { color: [{ image, resolve, discard: true }] }, pipeline, (pass) => fill(pass, { value: 5 }));
    assert.deepEqual(await rowsOf(resolve), ['5555']);
    await drawInto(t.gpu, { color: [{ image, resolve }] }, pipeline, (pass) => fill(pass, { value: 2 }, [1, 1]));
    assert.deepEqual(await rowsOf(resolve), ['0200']);
  });

  it('reads as zero in the same submit, and after a write to part of it', async () => {
    const image = strip();
    await t.gpu.submit((cmd) => {
      discarding(image)(cmd);
      render(cmd, { image }, 2, [2, 1]);
    });
    assert.deepEqual(await rowsOf(image), ['0020']);
    void t.gpu.submit(discarding(image));
    image.write(Uint8Array.of(9), { width: 1 });
    assert.deepEqual(await rowsOf(image), ['9000']);
  });

  it('reads as zero after each submit of a list, and in an older list', async () => {
    const [image, copy] = [strip(), strip()];
    const [copying, list] = [(cmd) => cmd.copyImage(image, copy), discarding(image)].map((each) =>
      t.own(t.gpu.createCommandList(each)),
    );
    for (let i = 0; i < 2; i++) {
      copy.write(Uint8Array.of(1, 1, 1, 1));
      void t.gpu.submit(list);
      void t.gpu.submit(copying);
      assert.deepEqual(await rowsOf(copy), ['0000']);
    }
  });

  it('reads as zero through a table', async function () {
    needFeature(this, t.gpu, 'nullDescriptor');
    const [image, images, Out] = [
      strip(),
      t.own(t.gpu.createTable({ length: 1 })),
      t.own(t.gpu.createBuffer({ size: 4 })),
    ];
    const kernel = await t.gpu.createComputePipeline({
      shader: glsl(`#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform utexture2D images[1]; layout(binding = 1) buffer Out { uint sum; };
        void main() { sum += 100 + texelFetch(images[0], ivec2(0), 0).r; }`),
    });
    const read = (cmd) => cmd.dispatch(kernel, { groups: 1, bind: { images, Out } });
    const both = (cmd) => {
      discarding(image)(cmd);
      read(cmd);
    };
    const list = t.own(t.gpu.createCommandList(both));
    images.set(0, image);
    for (const commands of [list, both, discarding(image), read]) void t.gpu.submit(commands);
    assert.deepEqual(await wordsOf(Out), [300]);
  });

  it('leaves the other layers and slices of its image', async () => {
    for (const shape of [{ layers: 2 }, { depth: 2 }]) {
      const image = strip('r8uint', { ...shape, data: new Uint8Array(8).fill(4) });
      await t.gpu.submit((cmd) => render(cmd, { image, layer: 1, discard: true }));
      assert.deepEqual(await rowsOf(image), ['4444', '0000']);
    }
  });

  it('keeps its contents across hidden restarts and splits', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const [storing, plain] = await Promise.all(
      [STORING, FILL].map((each) => createPipeline(t.gpu, { ...each, ...DEPTH })),
    );
    const [image, depth] = [strip(), strip('depth32float')];
    await drawInto(t.gpu, { color: [{ image }], depth: { image: depth, clear: 1, discard: true } }, storing, (pass) => {
      pass.bind({ Total: t.own(t.gpu.createBuffer({ size: 4 })) });
      fill(pass, { z: 0.25, value: 1 }, [0, 1]);
      fill(pass, { z: 0.5, value: 2 }, [0, 2]);
      pass.setPipeline(plain);
      fill(pass, { z: 0.6, value: 3 }, [0, 3]);
      for (let i = 0; i < SPLITTING_DRAWS; i++) pass.draw(3, 0);
      fill(pass, { z: 0.75, value: 4 });
    });
    assert.deepEqual([await rowsOf(image), await valuesOf(depth)], [['1234'], [0, 0, 0, 0]]);
  });

  it('is neither stored nor cleared again by frames that start by clearing it', async () => {
    const image = strip();
    const twice = (cmd) => {
      discarding(image)(cmd);
      discarding(image)(cmd);
    };
    const list = t.own(t.gpu.createCommandList(twice));
    assert.deepEqual(storesOf(list), [DONT_CARE, DONT_CARE]);
    const calls = mock.method(Stream.prototype, 'call');
    try {
      for (const commands of [twice, list, list, twice]) await t.gpu.submit(commands);
      const clears = () => calls.mock.calls.filter(({ arguments: [name] }) => name === 'vkCmdClearColorImage').length;
      assert.equal(clears(), 0);
      assert.deepEqual([await rowsOf(image), clears()], [['0000'], 1]);
    } finally {
      calls.mock.restore();
    }
  });

  it('cannot be read-only', async () => {
    const depth = { image: strip('depth32float'), readOnly: true, discard: true };
    await assertInvalid(() => t.gpu.submit((cmd) => cmd.render({ depth })), 'depth.readOnly');
  });
});
