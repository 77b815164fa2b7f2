// Packs a copy of the project, deletes what that built, and uses the result from empty folders.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheDirectory } from '#runtime';
import { tsImport } from 'tsx/esm/api';

const NODES = await (await tsImport('./nodes.ts', import.meta.url)).fetchNodes();
const ROOT = join(import.meta.dirname, '../..');
/** Packing compiles the addon twice, which is slow on a busy machine. */
const LIMIT_MILLISECONDS = 1_800_000;
/** docs/setup.md states these. */
const FLOORS = { GLIBC: '2.34', GLIBCXX: '3.4.30' };
const SYSTEM_LIBRARIES = /^(lib(c|m|gcc_s|stdc\+\+)|ld-linux-[\w-]+)\.so/;

const tool = (name) => join(ROOT, 'node_modules/.bin', name);

/** Runs a command with none of the variables that npm and the test runner set. */
function run(cwd, [program, ...args], extra = {}) {
  const own = Object.entries(process.env).filter(([name]) => !/^(npm_|VK_|SCORIA_|TSX_|INIT_CWD)/.test(name));
  const env = { ...Object.fromEntries(own), ...extra };
  try {
    return execFileSync(program, args, {
      cwd,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
      timeout: LIMIT_MILLISECONDS,
      maxBuffer: Infinity,
    });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

describe('the package', function () {
  this.timeout(LIMIT_MILLISECONDS);
  let scratch, source, tarball, userCache;

  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'scoria-package-'));
    source = join(scratch, 'source');
    userCache = { XDG_CACHE_HOME: join(scratch, 'cache') };
    const files = run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
    for (const file of files.filter((name) => name && existsSync(join(ROOT, name)))) {
      cpSync(join(ROOT, file), join(source, file));
    }
    const git = (...args) => run(source, ['git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args]);
    git('init');
    git('add', '.');
    git('commit', '--no-gpg-sign', '--message=test');
    tarball = join(
      scratch,
      JSON.parse(run(source, ['npm', 'pack', '--json', '--pack-destination', scratch]))[0].filename,
    );
    git('clean', '-xdf');
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  const folders = new Map();
  /** A new project with the package installed by these arguments; made once. */
  function install(...args) {
    if (folders.has(args.join())) return folders.get(args.join());
    const folder = mkdtempSync(join(scratch, "user's project "));
    writeFileSync(join(folder, 'package.json'), '{}');
    run(folder, ['npm', 'install', ...args]);
    cpSync(join(import.meta.dirname, 'consumer'), folder, { recursive: true });
    run(folder, ['npx', '--no', 'scoria', 'setup'], userCache);
    folders.set(args.join(), folder);
    return folder;
  }
  const installed = (...path) => join(install(tarball), 'node_modules/scoria', ...path);

  const ways = {
    'the tarball': () => install(tarball),
    'the tarball with --ignore-scripts': () => install(tarball, '--ignore-scripts'),
    'a git URL': () => install(`git+file://${source}`),
  };
  for (const [way, folder] of Object.entries(ways)) {
    for (const [name, node] of Object.entries({ 'this Node': process.execPath, 'the newest Node': NODES.newest })) {
      const title = `renders, filters and passes a golden test from ${way}, on ${name}`;
      if (node)
        it(title, () => assert.match(run(folder(), [node, tool('mocha'), 'suite.mjs'], userCache), /4 passing/));
      else it(`${title} (skipped: it is fetched with a conda client)`);
    }
  }

  it('compiles the newest GLSL extensions from the tarball, on both processors', () => {
    for (const { node, env } of [{ node: [process.execPath] }, NODES.arm64]) {
      assert.equal(run(install(tarball), [...node, 'extensions.mjs'], env), 'compiled\n');
    }
  });

  it('needs nothing in the cache when built from a git URL', () => {
    const addon = join(ways['a git URL'](), `node_modules/scoria/prebuilds/linux-${process.arch}/scoria.glibc.node`);
    const compiler = run(scratch, ['ldd', addon])
      .split('\n')
      .filter((line) => /glslang|SPIRV/.test(line));
    assert.doesNotMatch(compiler.join(), new RegExp(`${cacheDirectory()}|not found`));
  });

  it('creates a weight view on an arm64 Adreno driver', () => {
    const output = run(install(tarball), [...NODES.arm64.node, 'weight-view.mjs'], {
      ...userCache,
      ...NODES.arm64.env,
    });
    assert.match(output, /^arm64 .*Adreno.* qcom \w*View/);
  });

  it('satisfies publint and attw', () => {
    assert.match(run(scratch, [tool('publint'), '--strict', tarball]), /All good/);
    // The package is ES modules alone, which every Node that it supports can require.
    assert.match(run(scratch, [tool('attw'), tarball, '--ignore-rules', 'cjs-resolves-to-esm']), /No problems found/);
  });

  it("type-checks in a user's strict project", () => {
    const options = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node'];
    assert.equal(
      run(install(tarball), [tool('tsc'), ...options, '--typeRoots', join(ROOT, 'node_modules/@types'), 'types.mts']),
      '',
    );
  });

  it('has no install script, and no path of the machine that built it', () => {
    const { scripts } = JSON.parse(readFileSync(installed('package.json'), 'utf8'));
    assert.deepEqual(
      Object.keys(scripts).filter((name) => /install$/.test(name)),
      [],
    );
    const files = readdirSync(installed(), { recursive: true }).filter((file) => statSync(installed(file)).isFile());
    assert(!files.includes('binding.gyp'));
    const telling = files.filter((file) =>
      [source, cacheDirectory()].some((path) => readFileSync(installed(file)).includes(path)),
    );
    assert.deepEqual(telling, []);
  });

  it('has the licences of what its binaries contain', () => {
    const licences = readdirSync(installed('prebuilds/licences')).join();
    for (const name of ['glslang', 'spirv-tools', 'memory-allocator', 'libvulkan1', 'Apache'])
      assert(licences.includes(name), name);
  });

  for (const arch of ['x64', 'arm64']) {
    it(`needs only the stated C and C++ runtimes on ${arch}`, () => {
      for (const file of ['scoria.glibc.node', 'libvulkan.so.1']) {
        const dump = run(scratch, [
          'readelf',
          '--dynamic',
          '--version-info',
          installed(`prebuilds/linux-${arch}`, file),
        ]);
        for (const [, library] of dump.matchAll(/NEEDED.*\[(.*)\]/g)) assert.match(library, SYSTEM_LIBRARIES);
        for (const [, name, version] of dump.matchAll(/Name: (GLIBC|GLIBCXX)_([\d.]+)/g)) {
          assert(version.localeCompare(FLOORS[name], 'en', { numeric: true }) <= 0, `${file} needs ${name} ${version}`);
        }
      }
    });
  }
});
