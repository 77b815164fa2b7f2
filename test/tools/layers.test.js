import assert from 'node:assert/strict';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';

describe("the lint rule on lib/'s layers", () => {
  const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });
  const cases = [
    ['lib/core/x.ts', '../shader/index.js', true],
    ['lib/core/x.ts', './index.js', true],
    ['lib/core/deep/x.ts', '../index.js', true],
    ['lib/device.ts', './shading-rate/index.js', true],
    ['lib/filters/x.ts', '../index.js', true],
    ['lib/core/x.ts', '../index.js', false],
    ['lib/core/deep/x.ts', '../../shading-rate/index.js', false],
    ['lib/shading-rate/x.ts', '../image-processing/index.js', false],
    ['lib/filters/x.ts', '../core/image.js', false],
    ['lib/index.ts', './filters/index.js', false],
    ['lib/runtime/x.ts', '../../tools/project.js', false],
    ['lib/base/x.ts', 'scoria', false],
  ];
  for (const [filePath, target, allowed] of cases) {
    it(`${allowed ? 'lets' : 'does not let'} ${filePath} import ${target}`, async () => {
      const [{ messages }] = await eslint.lintText(`import '${target}';\n`, { filePath });
      assert.deepEqual(
        messages.map(({ ruleId }) => ruleId),
        allowed ? [] : ['no-restricted-imports'],
      );
    });
  }
});
