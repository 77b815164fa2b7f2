import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

// lib/'s layers, lowest first. Each may import those in earlier rows, and not its neighbours in the same row.
const LAYERS = [
  ['base'],
  ['runtime', 'image-files'],
  ['binding'],
  ['shader'],
  ['core'],
  ['shading-rate', 'image-processing', 'loop-limit'],
  ['index.ts', 'open.ts', 'assembly.ts', 'device.ts'],
  ['filters', 'textures', 'testing'],
  ['cli'],
];

/** These are built on the public API, so they may not reach beneath it, except for the argument checks. */
const PUBLIC_ONLY = {
  filters: ['base', 'image-files', 'index.ts'],
  textures: ['base', 'image-files', 'index.ts'],
  testing: ['base', 'index.ts'],
};

function layerRule(layer, row) {
  const isFile = layer.endsWith('.ts');
  const allowed = PUBLIC_ONLY[layer] ?? LAYERS.slice(0, row + (isFile ? 1 : 0)).flat();
  const forbidden = LAYERS.flat().filter((other) => other !== layer && !allowed.includes(other));
  const targets = forbidden.map((other) => (other.endsWith('.ts') ? other.replace('.ts', '\\.js$') : `${other}/`));
  const message = `lib/${layer} may import only ${allowed.join(', ') || 'itself'}.`;
  // A rule per depth, since `../index.js` means something else at each.
  return (isFile ? [0] : [1, 2, 3]).map((depth) => {
    const toLib = '\\.\\./'.repeat(depth) || '\\./';
    const regex = `^(${toLib}(${targets.join('|') || '$'})|${toLib}\\.\\./|scoria($|/)|#)`;
    return {
      files: [isFile ? `lib/${layer}` : `lib/${layer}/${'*/'.repeat(depth - 1)}*.ts`],
      rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
    };
  });
}

export default defineConfig(
  globalIgnores(['build', 'dist', 'out', 'prebuilds', 'scoria-report', '**/generated']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'], 'prefer-const': 'error' } },
  { files: ['test/**/*.{js,mjs}'], languageOptions: { globals: globals.mocha } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // An async function with nothing to await is how a check's error becomes a rejection.
      '@typescript-eslint/require-await': 'off',
    },
  },
  LAYERS.flatMap((layers, row) => layers.flatMap((layer) => layerRule(layer, row))),
);
