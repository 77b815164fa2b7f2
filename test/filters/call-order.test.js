// The first filter on a device waits for the compiler, and a file always waits for its decoder. Neither wait may change
// the order in which calls take effect.
import assert from 'node:assert/strict';
import { openDevice } from 'scoria';
import { filter } from 'scoria/filters';
import { assertInvalid } from '../support/device.js';
import { paint, withSharp } from './support.js';

const grey = (level) => paint(4, 4, () => [level, level, level, 255]);
const redOf = async (image) => (await image.read()).data[0];

describe('toImage({ into }), not awaited', () => {
  let gpu, first, second;
  const fill = (input, into) => filter(gpu, input).blur({ sigma: 1 }).toImage({ into });
  beforeEach(async () => {
    gpu = await openDevice();
    [first, second] = [0, 1].map(() => gpu.createImage({ width: 4, height: 4, format: 'rgba8unorm-srgb' }));
  });
  afterEach(() => gpu.dispose());

  it('comes between the reads, writes and disposal around it, on the first run as on later ones', async () => {
    for (const into of [first, second]) {
      const { data } = grey(9);
      const [before, filled, after] = [redOf(into), fill(grey(200), into), redOf(into)];
      into.write(data.subarray(0, 4), { width: 1, height: 1 });
      data.fill(77);
      await assertInvalid(() => into.write(new Uint8Array(3)), 'data');
      const last = into.read();
      into.dispose();
      assert.deepEqual(await Promise.all([before, after, filled]), [0, 200, into]);
      assert.deepEqual([...(await last).data.subarray(0, 8)], [9, 9, 9, 255, 200, 200, 200, 255]);
    }
    assert.deepEqual(gpu.liveObjects(), []);
  });

  it('comes before the later filters that read or fill the image, even from a file', async () => {
    const file = await withSharp(grey(200)).png().toBuffer();
    for (let round = 0; round < 2; round++) {
      const calls = [fill(file, first), fill(first, second), fill(grey(50), first), fill(first, first)];
      assert.deepEqual(await Promise.all([redOf(first), redOf(second)]), [50, 200]);
      await Promise.all(calls);
    }
    assert.equal(gpu.liveObjects().length, 2);
  });

  it('refuses a submit that would overtake it, and takes it once the filter has run', async () => {
    const copy = (cmd) => cmd.copyImage(first, second);
    const list = gpu.createCommandList(copy);
    await gpu.submit(list);
    const filled = fill(grey(200), first);
    const refused = [copy, list].map((commands) => assert.rejects(gpu.submit(commands), /await `toImage` first/));
    await Promise.all([filled, ...refused]);
    await gpu.submit(list);
    assert.equal(await redOf(second), 200);
  });

  it('leaves the image to later calls when it fails', async () => {
    const failing = assertInvalid(() => fill(Buffer.from('no picture'), first), 'input');
    first.write(grey(9).data);
    assert.equal(await redOf(first), 9);
    await failing;
  });
});
