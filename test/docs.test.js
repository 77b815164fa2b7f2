// Every ```ts block of the README and docs/ is a whole program, which must type-check and run.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assertExit, runNode } from './support/child.js';
import { useFolder } from './support/folder.js';
import { skipUnless } from './support/skip.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const MOCHA = fileURLToPath(import.meta.resolve('mocha/bin/mocha.js'));
const MOCHA_GLOBALS = 'declare const describe: (name: string, body: () => unknown) => void, it: typeof describe;';
const PHOTO = join(ROOT, 'examples/support/picture.svg');

const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const samples = pages
  .filter((page) => page.endsWith('.md') && existsSync(join(ROOT, page)))
  .flatMap((page) => {
    const text = readFileSync(join(ROOT, page), 'utf8');
    return [...text.matchAll(/^```(?:ts|js)\r?\n([^]*?)^```/gm)].map(({ 1: code, index }) => {
      const line = text.slice(0, index).split('\n').length;
      // The blank lines make an error's line number that of the page.
      return { name: `${page}:${line}`, stem: `${page.replace(/\W/g, '-')}-${line}`, code: '\n'.repeat(line) + code };
    });
  });

describe('the API reference', () => {
  const read = (page) => readFileSync(join(ROOT, page), 'utf8');

  it('has a heading for every link that the guides make to it', () => {
    const guides = pages.filter((page) => page.endsWith('.md')).map(read);
    const links = [...guides.join().matchAll(/(api\/\w+\.md)#(\w+)\)/g)];
    assert.ok(links.length > 0);
    for (const [, page, anchor] of links) assert.match(read(`docs/${page}`), RegExp(`^#+ ${anchor}(\\(\\))?$`, 'im'));
  });

  it("has what the extensions add to the core's interfaces", () => {
    for (const member of ['`shadingRateImage?`', '`sampleWeight?`', '# traceRays()', '`"shading-rate"`']) {
      assert.ok(read('docs/api/scoria.md').includes(member), member);
    }
  });
});

describe('the code samples of the docs', () => {
  const workingFolder = useFolder();
  let sources;
  before(() => {
    // Inside the package, where 'scoria' resolves.
    mkdirSync(join(ROOT, 'build'), { recursive: true });
    sources = mkdtempSync(join(ROOT, 'build/samples-'));
  });
  after(() => rmSync(sources, { recursive: true }));

  function write(name, text) {
    writeFileSync(join(sources, name), text);
    return join(sources, name);
  }

  it('type-check', async function () {
    this.timeout(120_000);
    assert.ok(samples.length >= 5);
    const ts = (await import('typescript').catch(() => undefined))?.default;
    skipUnless(this, ts, 'TypeScript is not installed');
    const { options } = ts.getParsedCommandLineOfConfigFile(join(ROOT, 'tsconfig.json'), {}, ts.sys);
    const files = samples.map(({ stem, code }) => write(`${stem}.ts`, code));
    const program = ts.createProgram([...files, write('mocha.d.ts', MOCHA_GLOBALS)], options);
    const faults = files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
    assert.equal(ts.formatDiagnostics(faults, ts.createCompilerHost(options)), '');
  });

  for (const { name, stem, code } of samples) {
    it(`run: ${name}`, async function () {
      const [{ transform }, { default: sharp }] = await Promise.all([import('esbuild'), import('sharp')]);
      const file = write(`${stem}.js`, (await transform(code, { loader: 'ts', target: 'node20' })).code);
      if (code.includes('photo.jpg')) await sharp(PHOTO).resize(320).toFile(join(workingFolder.path, 'photo.jpg'));
      const isSuite = /^describe\(/m.test(code) && !code.includes('node:test');
      const env = { SCORIA_UPDATE_GOLDENS: '1', CI: undefined };
      const child = await runNode(isSuite ? [MOCHA, '--no-config', file] : [file], { cwd: workingFolder.path, env });
      const lacking = /(?<=does not have the feature )\w+|several `views`/.exec(child.stderr + child.stdout)?.[0];
      skipUnless(this, !lacking, `the adapter lacks ${lacking}`);
      assertExit(child);
    });
  }
});
