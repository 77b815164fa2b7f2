// `scoria types` as a command, and its modules at run time. test/types checks what the compiler makes of them.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadShader } from '#shader';
import { transform } from 'esbuild';
import { assertExit, runNode } from '../support/child.js';
import { useValidatedDevice } from '../support/device.js';
import { useFolder } from '../support/folder.js';
import { MAIN } from './support.js';

const SHADER = `#version 450
// \`\${process.exit(3)}\` */ "é"
#include "lib/gain.glsl"
layout(binding = 0) buffer Result { float value; };
void main() { value = GAIN; }
`;

describe('scoria types', () => {
  const t = useValidatedDevice();
  const folder = useFolder();
  const types = (...args) => runNode([MAIN, 'types', ...args], { cwd: folder.path });
  const read = (name) => readFileSync(join(folder.path, name), 'utf8');
  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder.path, name)), { recursive: true });
      writeFileSync(join(folder.path, name), content);
    }
  }

  /** Compiles a module into a folder, as tsc would, and runs its shader. */
  async function resultOf(module, outDir = '.') {
    const name = join(outDir, 'module.mjs');
    write({ [name]: (await transform(read(module), { loader: 'ts' })).code });
    const { default: shader } = await import(pathToFileURL(join(folder.path, name)));
    const kernel = await t.gpu.createComputePipeline({ shader });
    const Result = t.own(t.gpu.createBuffer({ size: 4 }));
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Result } }));
    return new Float32Array((await Result.read()).buffer)[0];
  }

  it('writes a module that follows its files, and runs where they are not', async () => {
    const name = "it's 100% #1.comp";
    write({ [name]: SHADER, 'lib/gain.glsl': '#define GAIN 2' });
    assertExit(await types('.'));
    write({ 'lib/gain.glsl': '#define GAIN 3' });
    assert.equal(await resultOf(`${name}.ts`), 3);
    assert.equal(await resultOf(`${name}.ts`, 'dist'), 2);
  });

  it('keeps its macros, include folders, stage and entry point', async () => {
    write({ 'a.glsl': SHADER.replace('main', 'run'), 'shared/lib/gain.glsl': '#define GAIN (BASE + ONE)' });
    assertExit(
      await types('a.glsl', '--stage', 'compute', '--entry-point', 'run', '-I', 'shared', '-DBASE=4', '-DONE'),
    );
    assert.equal(await resultOf('a.glsl.ts', 'dist'), 5);
  });

  it('takes SPIR-V, whose stage it finds', async () => {
    const { code } = await loadShader(SHADER.replace(/#include.*/, '#define GAIN 6'), 'compute', 'shader');
    write({ 'a.spv': code });
    assertExit(await types('a.spv'));
    assert.match(read('a.spv.ts'), /Result: scoria.WrittenBlock/);
    assert.equal(await resultOf('a.spv.ts', 'dist'), 6);
  });

  it('checks without writing, whatever the line endings', async () => {
    write({ 'a.comp': SHADER, 'lib/gain.glsl': '#define GAIN 2\n' });
    assertExit(await types('--check', 'a.comp'), 1);
    assert.ok(!existsSync(join(folder.path, 'a.comp.ts')));
    assertExit(await types('a.comp'));
    const onWindows = (name) => ({ [name]: read(name).replaceAll('\n', '\r\n') });
    write({
      ...onWindows('a.comp.ts'),
      ...onWindows('lib/gain.glsl'),
      'a.comp': `\uFEFF${onWindows('a.comp')['a.comp']}`,
    });
    assertExit(await types('--check', 'a.comp', 'a.comp.ts'));
    write({ 'lib/gain.glsl': '#define GAIN 3\n' });
    const stale = await types('--check', 'a.comp');
    assertExit(stale, 1);
    assert.match(stale.stderr, /a.comp.ts is out of date/);
  });

  it("names each file that fails, does the rest, and replaces nothing of the user's", async () => {
    const good = 'void main() {}';
    write({
      'bad.frag': '\nvoid main() { x; }',
      'what.glsl': good,
      'mine.comp': good,
      'mine.comp.ts': 'mine',
      'good.vert': good,
    });
    const child = await types('bad.frag', 'what.glsl', 'mine.comp', 'good.vert');
    assertExit(child, 1);
    assert.match(child.stderr, /bad.frag:2.*what.glsl.*--stage.*mine.comp.ts/s);
    assert.equal(read('mine.comp.ts'), 'mine');
    assert.match(read('good.vert.ts'), /stage: \["vertex"\]/);
    rmSync(join(folder.path, 'good.vert'));
    assert.match((await types('good.vert')).stderr, /good.vert/);
  });
});
