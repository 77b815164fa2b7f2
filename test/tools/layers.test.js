import assert from 'node:assert/strict';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';

describe("the lint rule on lib/'s layers", () => {
  const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });
  const cases = [
    ['lib/core/x.ts', '../shader/index.js', true],
    ['lib/core/x.ts', './index.js', true],
    ['lib/core/bind/x.ts', '../queue/queue.js', true],
    ['lib/shading-rate/x.ts', '../core/index.js', true],
    ['lib/device.ts', './shading-rate/index.js', true],
    ['lib/filters/x.ts', '../index.js', true],
    ['lib/core/x.ts', '../index.js', false],
    ['lib/core/pass/x.ts', '../../shading-rate/index.js', false],
    ['lib/shading-rate/x.ts', '../image-processing/index.js', false],
    ['lib/filters/x.ts', '../core/index.js', false],
    ['lib/index.ts', './filters/index.js', false],
    ['lib/runtime/x.ts', '../../tools/project.js', false],
    ['lib/core/queue/x.ts', '../bind/table.js', false],
    ['lib/core/pass/x.ts', '../core.js', false],
    ['lib/shading-rate/x.ts', '../core/queue/queue.js', false],
    ['lib/base/x.ts', 'scoria', false],
  ];
  for (const [filePath, target, allowed] of cases) {
    it(`${allowed ? 'lets' : 'does not let'} ${filePath} import ${target}`, async () => {
      const [{ messages }] = await eslint.lintText(`import '${target}';\n`, { filePath });
      assert.deepEqual(
        messages.map(({ ruleId }) => ruleId),
        allowed ? [] : ['scoria/imports-point-down'],
      );
    });
  }

  it('refuses a cycle within one folder, though it is of types alone', async () => {
    const text = "export type { Queue } from './queue.js';\n";
    const [{ messages }] = await eslint.lintText(text, { filePath: 'lib/core/queue/tracked.ts' });
    assert.match(messages[0].message, /cycle: core.queue.queue.ts > .*core.queue.tracked.ts/);
  });
});
