import { emitWarning } from 'node:process';
import { childPath, expected } from '../base/check.js';
import { ShaderError } from '../base/errors.js';
import { type GlslRequest, shaderTools } from '../binding/shader-tools.js';
import { mentions, type SourceTree, withoutComments } from './files.js';
import { SHADER_LIMITS } from './limits.js';
import {
  gatherPreamble,
  NEEDS_GATHERS,
  resolveGatherPlaceholders,
  withoutGatherDirectives,
} from './qcom/gather-glsl.js';
import { IDENTIFIER, type ShaderRequest } from './request.js';
import { EXECUTION_MODELS } from './stages.js';

/** The label of the shader's own file; see `SourceTree`. */
const ROOT = '@0';
/** Labels the `main` that is added to call another entry point, so that an error in it can be told apart. */
const ENTRY_LABEL = 'entryPoint';
const LOCATION = /^(.*?):(\d+): /;
const WARNING = /^WARNING: /;
const LATE_ES_VERSION = /#version: statement must appear first in es-profile/;
const VERSION_BEFORE_150 = /^[ \t]*#[ \t]*version[ \t]+(1[1-4]0)\b/m;
const PARSER_OVERFLOW = /^'' : +memory exhausted/;
const TOO_DEEP =
  'the code nests past the limit of the parser, which some 1,400 else-ifs reach; use a switch or a table';
const NOISE = /^$|compilation terminated|compilation errors?\. +No code generated/;

/** glslang does not name a character that it cannot read, and some, such as a no-break space, are invisible. */
function strayCharacterNote(text: string, line: number): string {
  const code = withoutComments(text).split('\n')[line - 1] ?? '';
  const point = /[^\t -~]/u.exec(code)?.[0].codePointAt(0);
  if (point === undefined) return '';
  const name = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;
  return `\nThe line holds ${name}, but GLSL is ASCII outside comments, and its files are read as UTF-8.`;
}

function logLines(log: string): string[] {
  return log
    .split('\n')
    .map((line) => line.replace(/^ERROR: /, '').trim())
    .filter((line) => !NOISE.test(line));
}

/** Turns the compiler's labels back into the names of files. */
function withNames(text: string, { names }: SourceTree): string {
  return text.replace(/(?<=^|^WARNING: )@\d+(?=:\d)/gm, (label) => names[label]);
}

function compileError(log: string, tree: SourceTree, request: ShaderRequest): Error {
  const { names, files } = tree;
  if (LATE_ES_VERSION.test(log)) {
    const line = withoutComments(files[ROOT].text).split('#')[0].split('\n').length;
    const problem = 'in GLSL ES, #version must be on the very first line; remove the empty lines and comments above it';
    return new ShaderError(names[ROOT], line, problem);
  }
  // Warnings go last, since the first line gives the error its place. They stay, since one may explain the error.
  const lines = logLines(log).sort((a, b) => Number(WARNING.test(a)) - Number(WARNING.test(b)));
  const [place = '', label = ROOT, line = undefined] = LOCATION.exec(lines[0] ?? '') ?? [];
  if (label === ENTRY_LABEL) {
    const what = 'the name of a function in the shader that takes no arguments';
    return expected(childPath(request.path, 'entryPoint'), what, request.entryPoint);
  }
  const text = withNames(lines.join('\n').slice(place.length), tree).replace(PARSER_OVERFLOW, TOO_DEEP);
  // `#line` can give a name of its own; a number stands for the preamble, which holds the macros.
  const file = Object.hasOwn(names, label) ? names[label] : /^-?\d*$/.test(label) ? names[ROOT] : label;
  const note = Object.hasOwn(files, label) ? strayCharacterNote(files[label].text, Number(line)) : '';
  return new ShaderError(file, Number(line) || undefined, text + note);
}

/** Given a #version below 150 for a stage that came later, glslang prints a megabyte of its built-ins to stdout. */
function checkVersion({ files, names }: SourceTree, { stage }: ShaderRequest): void {
  if (stage === 'vertex' || stage === 'fragment') return;
  const code = withoutComments(files[ROOT].text);
  const found = VERSION_BEFORE_150.exec(code);
  if (found === null) return;
  const line = code.slice(0, found.index).split('\n').length;
  throw new ShaderError(names[ROOT], line, `#version ${found[1]} has no ${stage} shaders; use #version 460`);
}

/** `keepUncalled` keeps the functions that `main` never calls. The result has not been validated. */
export async function compileGlsl(
  tree: SourceTree,
  request: ShaderRequest,
  target: Pick<GlslRequest, 'spirvVersion' | 'keepUncalled'>,
): Promise<Uint32Array> {
  checkVersion(tree, request);
  const { entryPoint = 'main' } = request;
  const files = Object.fromEntries(Object.entries(tree.files).map(([label, file]) => [label, { ...file }]));
  const gathers = mentions(tree, NEEDS_GATHERS);
  if (gathers) for (const file of Object.values(files)) file.text = withoutGatherDirectives(file.text);
  const preamble = [
    '#extension GL_GOOGLE_include_directive : enable',
    ...(gathers ? gatherPreamble() : []),
    ...request.defines.map(([name, value]) => `#define ${name} ${value}`),
  ];
  if (entryPoint !== 'main') {
    if (!IDENTIFIER.test(entryPoint))
      throw expected(childPath(request.path, 'entryPoint'), 'an identifier', entryPoint);
    // GLSL always starts at `main`, so the shader's own `main` is renamed, and a new one calls the entry point.
    preamble.push('#define main replaced_main');
    files[ROOT].text += `\n#undef main\n#line 1 "${ENTRY_LABEL}"\nvoid main() { ${entryPoint}(); }\n`;
  }
  const { code, log } = await shaderTools().compileGlsl({
    stage: Object.keys(EXECUTION_MODELS).indexOf(request.stage),
    ...target,
    preamble: `${preamble.join('\n')}\n`,
    files,
    includes: tree.includes,
    maxIncludeDepth: SHADER_LIMITS.includeDepth,
    maxBytes: SHADER_LIMITS.glslBytes,
  });
  if (code === undefined) throw compileError(log, tree, request);
  const warnings = logLines(log).filter((line) => WARNING.test(line));
  if (warnings.length > 0) {
    const text = withNames(warnings.map((line) => line.replace(WARNING, '')).join('\n'), tree);
    emitWarning(text, { type: 'ShaderWarning', code: 'SCORIA_SHADER_WARNING' });
  }
  return gathers ? resolveGatherPlaceholders(code) : code;
}
