// Each .mts file here must compile against the published declarations. A line under @ts-expect-error must not.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { assertExit, runNode } from '../support/child.js';
import { skipUnless } from '../support/skip.js';

const ROOT = join(import.meta.dirname, '../..');
const DECLARATIONS = join(ROOT, 'dist');

describe('the public types', () => {
  it('accept what is right, and refuse what is wrong', async function () {
    this.timeout(180_000);
    const ts = (await import('typescript').catch(() => undefined))?.default;
    skipUnless(this, ts, 'TypeScript is not installed');
    const base = ts.getParsedCommandLineOfConfigFile(join(ROOT, 'tsconfig.base.json'), {}, ts.sys).options;
    const paths = { scoria: [join(DECLARATIONS, 'index.d.ts')], 'scoria/*': [join(DECLARATIONS, '*/index.d.ts')] };
    // The typed modules that shaders.mts imports.
    assertExit(await runNode([join(ROOT, 'dist/cli/main.js'), 'types', join(import.meta.dirname, 'shaders')]));
    const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.mts'));
    assert.ok(files.length > 0);
    const program = ts.createProgram(
      files.map((name) => join(import.meta.dirname, name)),
      { ...base, paths, skipLibCheck: false },
    );
    const isOurs = ({ fileName }) => !fileName.includes('node_modules');
    const faults = program
      .getSourceFiles()
      .filter(isOurs)
      .flatMap((file) => program.getSemanticDiagnostics(file));
    assert.equal(ts.formatDiagnostics(faults, ts.createCompilerHost(base)), '');
  });
});
