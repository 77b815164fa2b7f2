import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript';
import typescript from 'typescript-eslint';

// lib/'s layers, lowest first. Each may import those in earlier rows, and not its neighbours in the same row.
const LAYERS = [
  ['base'],
  ['runtime', 'image-files'],
  ['binding'],
  ['shader'],
  ['core'],
  [
    'shading-rate',
    'image-processing',
    'loop-limit',
    'debug-print',
    'masked-loads',
    'mesh-shading',
    'input-attachments',
    'ray-tracing',
    'cooperative-matrix',
  ],
  ['index.ts', 'open.ts', 'reflect-shader.ts', 'assembly.ts', 'device.ts', 'device-options.ts'],
  ['filters', 'textures', 'testing', 'typed-modules'],
  ['cli'],
];

/** lib/core's folders, lowest first. The files at its top come last. */
const CORE_LAYERS = ['format', 'adapter', 'queue', 'memory', 'resource', 'pipeline', 'bind', 'command', 'pass'];

/** The only files of lib/core that an extension may import. */
const CORE_ENTRIES = ['index.ts', 'image-checks.ts'];

/** These are built on the public API, so they may not reach beneath it, except for the argument checks. */
const PUBLIC_ONLY = {
  filters: ['base', 'image-files', 'index.ts'],
  textures: ['base', 'image-files', 'index.ts'],
  testing: ['base', 'index.ts'],
};

const LIB = join(import.meta.dirname, 'lib');
const rowOf = (layer) => LAYERS.findIndex((row) => row.includes(layer));

/** Why one file of lib/ may not import another, if it may not. Each is given as the parts of its path. */
function layerProblem([layer, folder], [target, targetFolder]) {
  if (layer === target) {
    const rank = (name) => (CORE_LAYERS.includes(name) ? CORE_LAYERS.indexOf(name) : CORE_LAYERS.length);
    return layer === 'core' && rank(targetFolder) > rank(folder) && `lib/core/${folder} lies below ${targetFolder}.`;
  }
  const allowed = PUBLIC_ONLY[layer] ?? LAYERS.slice(0, rowOf(layer) + (layer.endsWith('.ts') ? 1 : 0)).flat();
  if (!allowed.includes(target)) return `lib/${layer} may import only ${allowed.join(', ') || 'itself'}.`;
  const isExtension = rowOf(layer) === rowOf('core') + 1;
  return (
    isExtension &&
    target === 'core' &&
    !CORE_ENTRIES.includes(targetFolder) &&
    `An extension imports only ${CORE_ENTRIES.join(' and ')} of the core.`
  );
}

/** A file's imports of any kind, types and `import()` too, that lead into this project. */
function importsOf(file, text = readFileSync(file, 'utf8')) {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => /^(\.|#|scoria($|\/)).*(?<!\.glsl)$/.test(fileName))
    .map(({ fileName, pos }) => ({
      pos,
      // The package's own name and its `#` names mean dist/.
      target: fileName.startsWith('.') ? resolve(file, '..', fileName.replace(/\.js$/, '.ts')) : join(LIB, '../dist'),
    }));
}

const knownImports = new Map();

/** A chain of imports that leads from one file to another, if there is one. */
function findChain(from, to, seen) {
  if (from === to) return [to];
  if (seen.has(from) || !from.endsWith('.ts') || !existsSync(from)) return undefined;
  seen.add(from);
  if (!knownImports.has(from)) knownImports.set(from, importsOf(from));
  for (const { target } of knownImports.get(from)) {
    const chain = findChain(target, to, seen);
    if (chain) return [from, ...chain];
  }
}

const importsPointDown = {
  create: ({ filename, sourceCode, report }) => ({
    Program() {
      const partsOf = (file) => relative(LIB, file).split(sep);
      const seen = new Set();
      for (const { target, pos } of importsOf(filename, sourceCode.text)) {
        const cycle = findChain(target, filename, seen)?.map((file) => relative(LIB, file));
        const message = cycle
          ? `This closes a cycle: ${cycle.join(' > ')}.`
          : layerProblem(partsOf(filename), partsOf(target));
        if (message) report({ loc: sourceCode.getLocFromIndex(pos), message });
      }
    },
  }),
};

export default defineConfig(
  globalIgnores(['build', 'dist', 'out', 'prebuilds', 'scoria-report', '**/generated', '**/*.{vert,frag,comp}.ts']),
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
  {
    files: ['lib/**/*.ts'],
    plugins: { scoria: { rules: { 'imports-point-down': importsPointDown } } },
    rules: { 'scoria/imports-point-down': 'error' },
  },
);
