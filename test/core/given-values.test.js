import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { createPipeline, drawInto, evaluate, fragmentOf, range, valuesOf } from './support.js';

class Level {
  get level() {
    return 2;
  }
}

describe('values that are bound or pushed', () => {
  const t = useValidatedDevice();
  const format = 'r32float';

  /** Gives the pixel that is drawn after each step. */
  async function drawAfterEach(declarations, value, ...steps) {
    const pipeline = await createPipeline(t.gpu, { format, fragment: fragmentOf('float', value, declarations) });
    const image = t.createImage({ width: steps.length, height: 1, format });
    await drawInto(t.gpu, { color: [{ image }] }, pipeline, (pass) => {
      steps.forEach((step, x) => {
        step(pass);
        pass.setScissorRect(x, 0, 1, 1);
        pass.draw(3);
      });
    });
    return valuesOf(image);
  }

  it('give a runtime array just their own length, even if that is 0', async function () {
    needFeature(this, t.gpu, 'nullDescriptor');
    const declarations = 'layout(binding = 0) readonly buffer List { float items[]; };';
    const lists = [[42, 43], [], [7], new Float32Array(0)];
    const steps = lists.map((items) => (pass) => pass.bind({ List: { items } }));
    assert.deepEqual(await drawAfterEach(declarations, 'items.length() * 100 + items[0]', ...steps), [242, 0, 107, 0]);
  });

  it('fill every shape of vector and matrix from a Float32Array', async () => {
    const shapes = [2, 3, 4].flatMap((rows) => [1, 2, 3, 4].map((columns) => ({ rows, columns })));
    const members = shapes.map(({ rows, columns }, i) => `${columns > 1 ? `mat${columns}x` : 'vec'}${rows} m${i};`);
    const reads = shapes.flatMap(({ rows, columns }, i) =>
      range(rows * columns).map((k) => `m${i}${columns > 1 ? `[${Math.floor(k / rows)}]` : ''}[${k % rows}]`),
    );
    const numbers = shapes.map(({ rows, columns }, i) => range(rows * columns, 100 * i));
    const Block = Object.fromEntries(numbers.map((each, i) => [`m${i}`, Float32Array.from(each)]));
    for (const layout of ['std140', 'std430', 'std140, row_major']) {
      const declarations = `layout(binding = 0, ${layout}) readonly buffer Block { ${members.join(' ')} };`;
      assert.deepEqual(await evaluate(t.gpu, declarations, reads, { bind: { Block } }), numbers.flat(), layout);
    }
  });

  it('reach the next draw when only a sampler, or only a block, differs', async () => {
    const image = t.createImage({ width: 2, height: 1, format, data: Float32Array.of(1, 2) });
    const [clamps, repeats] = ['clamp-to-edge', 'repeat'].map((addressMode) => t.gpu.createSampler({ addressMode }));
    const declarations = `layout(binding = 0) uniform sampler2D picture;
      layout(binding = 1) uniform Block { float level; };`;
    const step = (sampler, level) => (pass) => pass.bind({ picture: { image, sampler }, Block: { level } });
    const steps = [step(clamps, 10), step(repeats, 10), step(repeats, 20), step(clamps, 20)];
    const drawn = await drawAfterEach(declarations, 'texture(picture, vec2(1.25, 0.5)).r + level', ...steps);
    assert.deepEqual(drawn, [12, 11, 21, 22]);
  });

  it("are refused as a class's getters or a Map's entries, which would leave the last ones in place", async () => {
    const pushed = 'layout(push_constant) uniform Push { float level; };';
    const pushes = [{ level: 1 }, new Level()].map((values) => (pass) => pass.push(values));
    await assertInvalid(() => drawAfterEach(pushed, 'level', ...pushes), 'push', { message: /plain object/ });

    const bound = 'layout(binding = 0) uniform Block { float level; };';
    const bindAfterFirst = (bindings) =>
      drawAfterEach(bound, 'level', ...[{ Block: { level: 1 } }, bindings].map((each) => (pass) => pass.bind(each)));
    await assertInvalid(() => bindAfterFirst(new Map([['Block', { level: 2 }]])), 'bind', { message: /plain object/ });
    await assertInvalid(() => bindAfterFirst({ Block: new Level() }), 'bind.Block.level');
  });

  it('are checked again after a disposal, whichever of them is bound next', async () => {
    const declarations = `layout(binding = 0) uniform Camera { float zoom; };
      layout(binding = 1) uniform Block { float level; };`;
    const Camera = t.gpu.createBuffer({ data: Float32Array.of(10) });
    const steps = [
      (pass) => pass.bind({ Camera, Block: { level: 1 } }),
      (pass) => [Camera.dispose(), pass.bind({ Block: { level: 2 } })],
    ];
    const drawn = () => drawAfterEach(declarations, 'zoom + level', ...steps);
    await assertInvalid(drawn, 'bind.Camera', { message: /disposed/ });
  });
});
