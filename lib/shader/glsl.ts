import { childPath, expected } from '../base/check.js';
import { ShaderError } from '../base/errors.js';
import { shaderTools } from '../binding/shader-tools.js';
import type { SourceTree } from './files.js';
import { SHADER_LIMITS } from './limits.js';
import { IDENTIFIER, type ShaderRequest } from './request.js';
import { EXECUTION_MODELS } from './stages.js';

const ROOT = '@0';
const ENTRY_LABEL = 'entryPoint';
const LOCATION = /^(.*?):(\d+): /;
const COMMENTS = /\/\/.*|\/\*[^]*?(\*\/|$)/g;
const NOISE = /^$|compilation terminated|compilation errors?\. +No code generated/;

/** glslang does not say that a line failed for a character that cannot be seen, such as a no-break space. */
function strayCharacterNote(text: string, line: number): string {
  const code = text.replace(COMMENTS, (comment) => comment.replace(/[^\n]/g, '')).split('\n')[line - 1] ?? '';
  const point = /[^\t -~]/u.exec(code)?.[0].codePointAt(0);
  if (point === undefined) return '';
  const name = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;
  return `\nThe line holds ${name}, but GLSL is ASCII outside comments, and its files are read as UTF-8.`;
}

function compileError(log: string, { names, files }: SourceTree, request: ShaderRequest): Error {
  const lines = log
    .split('\n')
    .map((line) => line.replace(/^ERROR: /, '').trim())
    .filter((line) => !NOISE.test(line));
  const [place = '', label = ROOT, line = undefined] = LOCATION.exec(lines[0] ?? '') ?? [];
  if (label === ENTRY_LABEL) {
    const what = 'the name of a function in the shader that takes no arguments';
    return expected(childPath(request.path, 'entryPoint'), what, request.entryPoint);
  }
  const text = lines
    .join('\n')
    .slice(place.length)
    .replace(/^@\d+(?=:\d)/gm, (other) => names[other]);
  // `#line` can give a name of its own; a number stands for the preamble, which holds the macros.
  const file = Object.hasOwn(names, label) ? names[label] : /^-?\d*$/.test(label) ? names[ROOT] : label;
  const note = Object.hasOwn(files, label) ? strayCharacterNote(files[label].text, Number(line)) : '';
  return new ShaderError(file, Number(line) || undefined, text + note);
}

export interface Compiled {
  readonly code: Uint32Array;
  /** Whether it is known to be valid as it stands. */
  readonly valid: boolean;
}

export async function compileGlsl(tree: SourceTree, request: ShaderRequest, keepUncalled: boolean): Promise<Compiled> {
  const { entryPoint = 'main' } = request;
  const preamble = [
    '#extension GL_GOOGLE_include_directive : enable',
    ...request.defines.map(([name, value]) => `#define ${name} ${value}`),
  ];
  const root = { ...tree.files[ROOT] };
  if (entryPoint !== 'main') {
    if (!IDENTIFIER.test(entryPoint))
      throw expected(childPath(request.path, 'entryPoint'), 'an identifier', entryPoint);
    // GLSL always starts at `main`, so the shader's own steps aside for one that calls the entry point.
    preamble.push('#define main replaced_main');
    root.text += `\n#undef main\n#line 1 "${ENTRY_LABEL}"\nvoid main() { ${entryPoint}(); }\n`;
  }
  const { code, valid, log } = await shaderTools().compileGlsl({
    stage: EXECUTION_MODELS[request.stage],
    keepUncalled,
    preamble: `${preamble.join('\n')}\n`,
    files: { ...tree.files, [ROOT]: root },
    includes: tree.includes,
    maxIncludeDepth: SHADER_LIMITS.includeDepth,
    maxBytes: SHADER_LIMITS.glslBytes,
  });
  if (code === undefined) throw compileError(log, tree, request);
  return { code, valid };
}
