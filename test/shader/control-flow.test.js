import assert from 'node:assert/strict';
import { Decoration, loadShader, Op, SpirvModule, StorageClass } from '#shader';
import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { skipUnless } from '../support/skip.js';
import { compute, glsl, rejectsWith } from './support.js';

const DATA = 'layout(binding = 0) buffer Data { uint values[]; };';
const repeat = (count, text, separator = '\n') => Array.from({ length: count }, (_, at) => text(at)).join(separator);

/** Runs `uint f(uint x)` on each input. */
async function evaluate(gpu, functions, inputs) {
  const shader = glsl(`${DATA} ${functions}
    void main() { values[gl_WorkGroupID.x] = f(values[gl_WorkGroupID.x]); }`);
  const pipeline = await gpu.createComputePipeline({ shader });
  const data = Uint32Array.from(inputs);
  const Data = gpu.createBuffer({ data });
  try {
    await gpu.submit((cmd) => cmd.dispatch(pipeline, { groups: inputs.length, bind: { Data } }));
    return [...(await Data.read({ into: data }))];
  } finally {
    Data.dispose();
  }
}

describe('large control flow', () => {
  const t = useValidatedDevice();

  it('takes the first true branch of 1,000 else-ifs', async () => {
    const chain = repeat(1000, (at) => `if (x <= ${2 * at}u) y = ${7 * at}u;`, ' else ');
    const results = await evaluate(
      t.gpu,
      `uint f(uint x) { uint y = 5; ${chain} return y + 1; }`,
      [0, 1, 999, 1998, 1999],
    );
    assert.deepEqual(results, [1, 8, 3501, 6994, 6]);
  });

  it('keeps the meaning of return, break and continue in a long chain', async () => {
    const chain = (exit) => repeat(30, (at) => `if (x == ${at}u && y < 99u) { y += ${at}u; ${exit(at)} }`, ' else ');
    const exit = (at) => ['break;', 'continue;', 'return 500u;', ''][at % 4];
    const cases = [
      [`${chain(() => 'return y;')} else return 9u;`, [4, 5, 6, 27, 9]],
      [`for (int i = 0; i < 2; i++) { ${chain(exit)} y += 100u; } return y;`, [4, 10, 500, 227, 200]],
      [
        `switch (y) { case 0u: ${chain((at) => (at % 2 ? '' : 'break;'))} y += 100u; } return y;`,
        [4, 105, 6, 127, 100],
      ],
    ];
    for (const [body, expected] of cases) {
      assert.deepEqual(await evaluate(t.gpu, `uint f(uint x) { uint y = 0; ${body} }`, [4, 5, 6, 27, 30]), expected);
    }
  });

  it('gives the right result when branches nest deeply, or is refused past the depth that lavapipe runs', async () => {
    const forms = [
      (count) => `return ${repeat(count, (at) => `x <= ${at}u ? ${at}u :`)} 0u;`,
      (count) => `${repeat(count, (at) => `if (x <= ${at}u) return ${at}u;`)} return 0u;`,
      (count) => `switch (x) { ${repeat(count, (at) => `case ${at}u: return ${at}u;`)} } return 0u;`,
      (count) =>
        `uint y; for (uint i = 0; i <= x; i++) { ${repeat(count, (at) => `if (x <= ${at}u) { y = ${at}u; continue; }`)} } return y;`,
    ];
    for (const form of forms) {
      const run = (count) => evaluate(t.gpu, `uint f(uint x) { ${form(count)} }`, [1, count - 2, count - 1]);
      assert.deepEqual(await run(76), [1, 74, 75]);
      if (t.gpu.adapter.type === 'software') await assert.rejects(run(90), { message: /limit of 78/ });
      else assert.deepEqual(await run(90), [1, 88, 89]);
    }
  });

  it('inlines a long chain of calls before the driver sees it', async () => {
    const chain = repeat(500, (at) => `uint f${at + 1}(uint x) { return f${at}(x) + ${at}u; }`);
    const functions = `uint f0(uint x) { return x; } ${chain} uint f(uint x) { return f500(x); }`;
    assert.deepEqual(await evaluate(t.gpu, functions, [3]), [3 + (499 * 500) / 2]);
    const { code } = await compute(glsl(`${DATA} ${functions} void main() { values[0] = f(1); }`));
    assert.equal(new SpirvModule(code).functions.length, 1);
  });

  it('is refused past each limit', async () => {
    const doubling = repeat(40, (at) => `void f${at + 1}() { f${at}(); f${at}(); }`);
    const cases = [
      ['', `x = ${repeat(300, (at) => `x == ${at}u ? values[${at}] :`)} 0u;`, /nested branches.*limit of 256/],
      ['', repeat(2100, (at) => `if (x == ${at}u) return;`), /early returns.*limit of 2048/],
      ['', repeat(8200, (at) => `if (x == ${at}u) x++;`), /basic blocks.*limit of 16384/],
      ['', repeat(5000, (at) => `if (x == ${at}u) x++;`, ' else '), /limit of the parser/],
      [repeat(5000, (at) => `void f${at}() {}`), '', /functions is past the limit of 4096/],
      [`void f0() { values[0]++; } ${doubling}`, 'f40();', /every call inlined.*limit of 1000000/],
    ];
    for (const [functions, body, log] of cases) {
      const source = glsl(`${DATA} ${functions} void main() { uint x = values[0]; ${body} }`);
      await rejectsWith(compute(source), 'ShaderError', { log });
    }
  });
});

describe('long loops', () => {
  const t = useValidatedDevice();
  const SUM = 'uint f(uint x) { uint sum = 0; for (uint i = 0; i < x; i++) sum += i % 3u; return sum; }';
  const cutsLoops = () => /^llvmpipe Mesa 2[0-4]\./.test(t.gpu.adapter.driver);
  const CUT = { name: 'UnsupportedError', message: /65,535 turns/ };

  it('give the whole sum, or reject on a driver that cuts them, which then works on', async () => {
    const long = evaluate(t.gpu, SUM, [3, 99_999]);
    if (cutsLoops()) await assert.rejects(long, CUT);
    else assert.deepEqual(await long, [3, 99_999]);
    assert.deepEqual(await evaluate(t.gpu, SUM, [3, 60_000]), [3, 60_000]);
  });

  it('are caught in a fragment shader that discards for the wrong sum', async function () {
    const { gpu } = t;
    skipUnless(this, gpu.features.has('fragmentStoresAndAtomics'), 'the adapter lacks fragmentStoresAndAtomics');
    const pipeline = await gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment: glsl(`${SUM}
        layout(push_constant) uniform Push { uint turns; };
        layout(location = 0) out vec4 colour;
        void main() { if (f(turns) != turns) discard; colour = vec4(1); }`),
      targets: [{ format: 'r8unorm' }],
    });
    async function draw(turns) {
      const image = t.own(gpu.createImage({ width: 2, height: 1, format: 'r8unorm' }));
      await gpu.submit((cmd) =>
        cmd.render({ color: [{ image }] }, (pass) => {
          pass.setPipeline(pipeline);
          pass.push({ turns });
          pass.draw(3);
        }),
      );
      return [...(await image.read()).data];
    }
    if (cutsLoops()) await assert.rejects(draw(99_999), CUT);
    else assert.deepEqual(await draw(99_999), [255, 255]);
    assert.deepEqual(await draw(300), [255, 255]);
  });
});

describe('SPIR-V 1.4 with a stride on a local array, as Slang emits', () => {
  const t = useValidatedDevice();

  it('stays valid when routines are linked into it', async () => {
    const source = glsl(`layout(location = 0) out vec4 colour;
      void main() { float local[2] = float[](1, gl_FragCoord.x); colour = vec4(local[0]); }`);
    const module = new SpirvModule((await loadShader(source, 'fragment', 'fragment')).code);
    const { id } = module.functions[0].body.find(({ op }) => op === Op.Variable);
    assert.equal(module.typeOf(id).operands[0], StorageClass.Function);
    module.annotations.set(module.pointeeOf(id).id, Decoration.ArrayStride, [4]);
    module.version = 0x10400;
    const pipeline = await t.gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment: module.write(),
      targets: [{ format: 'r8unorm' }],
      shadingRate: { palette: ['2x2'] },
    });
    const image = t.own(t.gpu.createImage({ width: 2, height: 2, format: 'r8unorm' }));
    await t.gpu.submit((cmd) =>
      cmd.render({ color: [{ image }] }, (pass) => {
        pass.setPipeline(pipeline);
        pass.draw(3);
      }),
    );
    assert.deepEqual([...(await image.read()).data], [255, 255, 255, 255]);
  });
});
