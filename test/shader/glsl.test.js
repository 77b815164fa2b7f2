import assert from 'node:assert/strict';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { SHADER_LIMITS } from '#shader';
import { bindingNamed, compute, glsl, rejectsWith, useFiles } from './support.js';

const sized = (size) => `layout(local_size_x = ${size}) in;\nvoid main() {}`;
const widthOf = async (source, options) => (await compute(source, options)).reflection.workgroupSize[0];

describe('GLSL', () => {
  const write = useFiles();

  const savings = {
    'a BOM': (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    'lone CRs': (text) => text.replaceAll('\n', '\r'),
    'Latin-1 comments': (text) => Buffer.from(text, 'latin1'),
    'no final newline': (text) => text.trimEnd(),
  };
  for (const [name, save] of Object.entries(savings)) {
    it(`compiles alike with ${name}, and finds the line of an error`, async () => {
      const main = glsl('// é ÿ\n#include "my lib/size.glsl"\n#define ONE \\\n 1\n' + sized('SIZE + ONE'));
      write('my lib/size.glsl', '#define SIZE 6\n');
      const clean = await compute(write('clean.comp', main).url);
      write('my lib/size.glsl', save('/* déjà vu */\n#define SIZE 6 // là\n'));
      const { url } = write('main shader.comp', save(main));
      assert.deepEqual((await compute(url)).code, clean.code);
      assert.equal(await widthOf(url), 7);

      const bad = write('bad.comp', save(`${main}float x = missing;\n`));
      await rejectsWith(compute(bad.url), 'ShaderError', { file: bad.path, line: 8, log: /^'missing' : undeclared/ });
      const header = write('my lib/size.glsl', save('// é\n\nint y = nothing;\n'));
      await rejectsWith(compute(url), 'ShaderError', { file: header.path, line: 3 });
    });
  }

  it('takes a string that still has its BOM, and names the option in its errors', async () => {
    assert.equal(await widthOf(`\uFEFF${glsl(sized(3))}`), 3);
    await rejectsWith(compute(glsl('\nvoid main() { oops; }')), 'ShaderError', {
      code: 'ERR_SCORIA_SHADER',
      file: 'shader',
      line: 3,
      message: "shader:3: 'oops' : undeclared identifier",
    });
    await rejectsWith(compute(glsl('')), 'ShaderError', { line: undefined, log: /entry point/ });
  });

  it('names a character that cannot be seen, but not one in a comment', async () => {
    await rejectsWith(compute(glsl('/* é\n */ void\u00a0main() {}')), 'ShaderError', { line: 3, log: /holds U\+00A0/ });
    await rejectsWith(compute(glsl('oops; // é')), 'ShaderError', { log: /^(?![^]*U\+)/ });
  });

  it('says that a file is UTF-16, in either byte order, with or without a mark, and in an include', async () => {
    for (const mark of ['\uFEFF', '']) {
      const little = Buffer.from(mark + glsl(sized(1)), 'utf16le');
      for (const bytes of [little, Buffer.from(little).swap16()]) {
        const { url, path } = write('wide.comp', bytes);
        await rejectsWith(compute(url), 'ShaderError', { file: path, log: /UTF-16.*save it as UTF-8/ });
        const including = write('a.comp', glsl('#include "wide.comp"'));
        await rejectsWith(compute(including.url), 'ShaderError', { log: /wide\.comp.*UTF-16/ });
      }
    }
  });

  it('says that GLSL ES wants its #version on the first line', async () => {
    const source = `#version 310 es\n${sized(2)}`;
    assert.equal(await widthOf(source), 2);
    await rejectsWith(compute(`\n${source}`), 'ShaderError', { line: 2, log: /very first line/ });
    await rejectsWith(compute(`// #1\n\n${source}`), 'ShaderError', { line: 3, log: /very first line/ });
  });

  it('refuses a #version from before its stage, which would have glslang fill stdout', async () => {
    const source = '// #version 450\n#version 130\nvoid main() {}';
    await rejectsWith(compute(source), 'ShaderError', { line: 2, log: /#version 130 has no compute shaders/ });
    assert.equal(await widthOf(`/*\n#version 130\n*/\n${glsl(sized(2))}`), 2);
  });

  it("passes on the compiler's warnings, alone or after an error", async () => {
    const shiftJis = Buffer.concat([Buffer.from('\n// '), Buffer.of(0x95, 0x5c), Buffer.from('\nint lost;')]);
    const { path, folder } = write('notes.glsl', shiftJis);
    const [[warning]] = await Promise.all([
      once(process, 'warning'),
      compute(glsl(`#include "notes.glsl"\n${sized(1)}`), { includeDirectories: [folder] }),
    ]);
    assert.equal(warning.name, 'ShaderWarning');
    assert.ok(warning.message.startsWith(`${path}:`), warning.message);
    assert.match(warning.message, /the following line is still part of the comment/);
    await rejectsWith(compute(glsl('// C:\\dir\\\nint lost;\nvoid main() { lost = 1; }')), 'ShaderError', {
      line: 4,
      log: /^'lost' : undeclared[^]*shader:\d.*still part of the comment/,
    });
  });

  it('compiles GL_NV_cooperative_matrix2, and sees what its loads and callbacks touch', async () => {
    const shader = await compute(
      glsl(`#extension GL_KHR_memory_scope_semantics : require
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_NV_cooperative_matrix2 : require
        #define Tile coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator>
        layout(local_size_x = 32) in;
        layout(binding = 0) readonly buffer A { float a[]; };
        layout(binding = 1) readonly buffer B { float b[]; };
        layout(binding = 2) buffer C { float c[]; };
        layout(binding = 3) buffer Bias { float bias[]; };
        float biased(const in uint row, const in uint column, const in float value) { return value + bias[column]; }
        void main() {
          Tile first, second;
          coopMatLoad(first, a, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
          coopMatLoadTensorNV(second, b, 0, setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16, 16));
          coopMatPerElementNV(first, first + second, biased);
          coopMatStore(first, c, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
        }`),
    );
    assert.deepEqual(
      ['A', 'B', 'C', 'Bias'].map((name) => bindingNamed(shader, name)).map(({ used, written }) => used && written),
      [false, false, true, false],
    );
    assert.equal(bindingNamed(shader, 'Bias').used, true);
  });

  it('takes an array from another realm', async () => {
    const { code } = await compute(glsl(sized(5)));
    assert.equal(await widthOf(runInNewContext('Uint32Array').from(code)), 5);
  });

  it('looks beside the including file, then in includeDirectories', async () => {
    write('shared/a.glsl', '#define A 100');
    write('shared/c.glsl', '#define C 100');
    const { folder } = write('shared/b.glsl', '#define B 2');
    write('own/b.glsl', '#define B 100');
    write('own/deep/c.glsl', '#define C 4');
    write('own/a.glsl', '#include "deep/d.glsl"\n#define A 1');
    write('own/deep/d.glsl', '#include "c.glsl"');
    const { url } = write('own/main.comp', glsl(`#include "a.glsl"\n#include <b.glsl>\n${sized('A + B + C')}`));
    assert.equal(await widthOf(url, { includeDirectories: [folder] }), 7);
    const inMemory = glsl(`#include "b.glsl"\n${sized('B')}`);
    assert.equal(await widthOf(inMemory, { includeDirectories: [pathToFileURL(folder)] }), 2);
    await rejectsWith(compute(inMemory), 'ShaderError', { line: 2, log: /includeDirectories.*b\.glsl/ });
  });

  it('reports a missing include only if the preprocessor reaches it', async () => {
    const { url, path } = write('a.comp', glsl(`#ifdef WANTED\n#include "gone.glsl"\n#endif\n${sized(2)}`));
    assert.equal(await widthOf(url), 2);
    const wanted = compute(url, { defines: { WANTED: true } });
    await rejectsWith(wanted, 'ShaderError', { file: path, line: 3, log: /not found in.*gone\.glsl/ });
  });

  it('honours #pragma once, and stops an include cycle at the limit', async () => {
    write('once.glsl', '#pragma once\n#include "once.glsl"\nconst int size = 5;');
    assert.equal(await widthOf(write('a.comp', glsl(`${'#include "once.glsl"\n'.repeat(2)}${sized('size')}`)).url), 5);
    write('loop.glsl', '#include "loop.glsl"\n#include "loop.glsl"');
    const { url } = write('b.comp', glsl('#include "loop.glsl"'));
    await rejectsWith(compute(url), 'ShaderError', { log: /deeper than the limit of 64/ });
  });

  it('ignores a #pragma once that is commented out', async () => {
    write('term.glsl', '/*\n#pragma once\n*/\n+ 2');
    const { url } = write('a.comp', glsl(sized(`1\n${'#include "term.glsl"\n'.repeat(2)}`)));
    assert.equal(await widthOf(url), 5);
  });

  it('gives the same object for the same input, and sees a changed include', async () => {
    write('size.glsl', '#define SIZE 2');
    const { url } = write('a.comp', glsl(`#include "size.glsl"\n${sized('SIZE')}`));
    assert.equal(await compute(url), await compute(url));
    write('size.glsl', '#define SIZE 3');
    assert.equal(await widthOf(url), 3);
  });

  it('defines macros as they were at the call, without moving lines', async () => {
    const source = glsl(`#if ON && !OFF\n${sized('N + M')}\n#else\noops\n#endif`);
    const defines = { ON: true, OFF: false, N: 4, M: '(2 * 3)' };
    const pending = widthOf(source, { defines });
    defines.N = 50;
    assert.equal(await pending, 10);
    await rejectsWith(compute(source, { defines: { ON: false } }), 'ShaderError', { line: 6 });
    for (const value of ['1\n#define B 2', '1 \\', '1 /*', NaN, null]) {
      await rejectsWith(compute(source, { defines: { A: value } }), 'ValidationError', { path: 'shader.defines.A' });
    }
  });

  it('starts at the function that entryPoint names', async () => {
    const source = glsl(`layout(binding = 0) buffer A { int a; }; layout(binding = 1) buffer B { int b; };
      void second() { b = 1; } void main() { a = 1; }`);
    const shader = await compute(source, { entryPoint: 'second' });
    assert.deepEqual([bindingNamed(shader, 'A').used, bindingNamed(shader, 'B').used], [false, true]);
    await rejectsWith(compute(source, { entryPoint: 'third' }), 'ValidationError', { path: 'shader.entryPoint' });
  });

  it('explains a wrong source or option', async () => {
    for (const source of [
      undefined,
      5,
      'shaders/blur.comp',
      new URL('data:,x'),
      new ArrayBuffer(8),
      new Uint8Array(),
    ]) {
      await rejectsWith(compute(source), 'ValidationError', { path: 'shader' });
    }
    const { folder } = write('a', '');
    await rejectsWith(compute(pathToFileURL(folder)), 'ValidationError', { message: /not a regular file/ });
    await rejectsWith(compute(pathToFileURL(`${folder}/b`)), 'ValidationError', { message: /ENOENT/ });
    await rejectsWith(compute(glsl(sized(1)), { define: {} }), 'ValidationError', { path: 'shader.define' });
  });

  it('refuses a source past the size limit', async () => {
    const source = ' '.repeat(SHADER_LIMITS.glslBytes + 1);
    await rejectsWith(compute(source), 'ValidationError', { message: /past the limit/ });
    await rejectsWith(compute(write('big.glsl', source).url), 'ValidationError', { message: /past the limit/ });
    const including = write('a.comp', glsl('#include "big.glsl"'));
    await rejectsWith(compute(including.url), 'ShaderError', { line: 2, log: /past the limit/ });
  });

  it('refuses a statement or a variable past its limit', async () => {
    const chain = (terms) => glsl(`shared float a;\nvoid main() { a${',a'.repeat(terms)}; }`);
    await compute(chain(SHADER_LIMITS.statementSymbols - 10));
    await rejectsWith(compute(chain(1_000_000)), 'ShaderError', { line: 3, log: /operators than the limit/ });
    await compute(glsl('void main() { vec4 wide[4096]; wide[1].x = 1; }'));
    await rejectsWith(compute(glsl('vec4 wide[4097]; void main() { wide[1].x = 1; }')), 'ShaderError', {
      log: /'wide' takes 65552 bytes/,
    });
  });

  it('survives deep nesting', async () => {
    const sum = `layout(binding = 0) buffer B { float a; }; void main() { a = a${'+a'.repeat(20_000)}; }`;
    assert.equal(bindingNamed(await compute(glsl(sum)), 'B').written, true);
    await rejectsWith(compute(glsl(`void main() ${'{'.repeat(100_000)}${'}'.repeat(100_000)}`)), 'ShaderError');
  });
});

describe('specialization constants', () => {
  const source = glsl(`
    layout(constant_id = 0) const int COUNT = 2;
    layout(constant_id = 7) const bool WIDE = false;
    layout(constant_id = 2) const float GAIN = 1;
    layout(local_size_x_id = 3, local_size_y = 2) in;
    layout(binding = 0) uniform sampler2D inputs[COUNT + 1];
    shared float tile[gl_WorkGroupSize.x * (WIDE ? 4 : 1)];
    void main() { tile[0] = GAIN * textureLod(inputs[COUNT], vec2(0), 0).x; }`);
  const sizes = async (constants) => {
    const { reflection } = await compute(source, { constants });
    const { bindings, workgroupSize, sharedMemoryBytes, samplings } = reflection;
    return [bindings[0].length, samplings[0].image.index, workgroupSize, sharedMemoryBytes];
  };

  it('reach reflection, by name or by id', async () => {
    assert.deepEqual(await sizes({}), [3, 2, [1, 2, 1], 4]);
    assert.deepEqual(await sizes({ COUNT: 5, 7: true, 3: 16 }), [6, 5, [16, 2, 1], 256]);
    assert.ok((await compute(source, { constants: { GAIN: -1.5 } })).code.includes(0xbfc00000));
  });

  it('fold as integers do, through vectors too', async () => {
    const expressions = {
      'A * B + 100': (a, b) => a * b + 100,
      '(A - B) / 2 + 50': (a, b) => Math.trunc((a - b) / 2) + 50,
      '(A >> 1 ^ ~B) & 63 | 64': (a, b) => (((a >> 1) ^ ~b) & 63) | 64,
      '(uint(A) >> 28) + uint(B) % 7u + (uint(A) / 0x10000000u << 1) + 1u': (a, b) =>
        3 * (a >>> 28) + ((b >>> 0) % 7) + 1,
      '(!(A == -B) ? 1 : 2) + (A < B ? 4 : 0) + (uint(A) >= uint(B) ? 8 : 0)': (a, b) =>
        (a !== -b ? 1 : 2) + (a < b ? 4 : 0) + (a >>> 0 >= b >>> 0 ? 8 : 0),
      '(ivec3(A, B, 2) * ivec3(2)).zyx.y + 20': (a, b) => 2 * b + 20,
      'int(bvec2(ivec2(A, B)).x) + 1': (a) => Number(a !== 0) + 1,
    };
    const arrays = Object.keys(expressions).map(
      (size, at) => `layout(binding = ${at}) uniform sampler list${at}[${size}];`,
    );
    const text = glsl(`layout(constant_id = 0) const int A = 1; layout(constant_id = 1) const int B = 2;
      ${arrays.join('\n')} void main() {}`);
    for (const [A, B] of [
      [0, 3],
      [-7, 5],
      [5, -5],
      [-3, -9],
      [9, 2],
      [-4, 4],
    ]) {
      const shader = await compute(text, { constants: { A, B } });
      assert.deepEqual(
        arrays.map((_, at) => bindingNamed(shader, `list${at}`).length),
        Object.values(expressions).map((expected) => expected(A, B)),
      );
    }
  });

  it('must exist and fit their types', async () => {
    await rejectsWith(sizes({ COUNTS: 1 }), 'ValidationError', { path: 'shader.constants.COUNTS', message: /'WIDE'/ });
    for (const constants of [{ COUNT: 1.5 }, { COUNT: 2 ** 31 }, { WIDE: 1 }, { GAIN: true }, { 3: -1 }]) {
      await rejectsWith(sizes(constants), 'ValidationError', { path: `shader.constants.${Object.keys(constants)}` });
    }
    await rejectsWith(sizes({ 0: 1, COUNT: 1 }), 'ValidationError', { message: /already set/ });
    await rejectsWith(sizes({ COUNT: -1 }), 'ShaderError');
  });
});
