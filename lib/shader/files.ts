// Reads a shader's files. `#include` is resolved here, before compiling, so that the cache sees every file's text.
import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ShaderError } from '../base/errors.js';
import type { GlslRequest } from '../binding/shader-tools.js';
import { SHADER_LIMITS } from './limits.js';
import type { ShaderRequest } from './request.js';

/** A GLSL source and all that it may include. */
export interface SourceTree extends Pick<GlslRequest, 'files' | 'includes'> {
  /** Each file's name, by its label. The compiler sees only `@0`, `@1` and so on, so its log is easy to parse. */
  readonly names: Readonly<Record<string, string>>;
}

// It also finds directives in comments and unused branches; a failure counts only if the compiler asks for the file.
const INCLUDE = /#[ \t]*include[ \t]*(?:("[^"\n]*)"|(<[^>\n]*)>)/g;
const PRAGMA_ONCE = /^[ \t]*#[ \t]*pragma[ \t]+once\b/m;
const BYTE_ORDER_MARK = /^\uFEFF/;
const COMMENTS = /\/\/.*|\/\*[^]*?(\*\/|$)/g;

/** Removes comments, and keeps their line breaks so that line numbers stay right. */
export function withoutComments(text: string): string {
  return text.replace(COMMENTS, (comment) => comment.replace(/[^\n]/g, ''));
}

/** Whether any of the files, comments and all, matches `pattern`. */
export function mentions({ files }: SourceTree, pattern: RegExp): boolean {
  return Object.values(files).some(({ text }) => pattern.test(text));
}

/** Falls back on `copies` for a file that is missing. An error's message is worded to follow the file's name. */
export async function readShaderFile(file: string, maxBytes: number, copies: ShaderRequest['copies']): Promise<Buffer> {
  const copy = copies.get(file);
  if (copy && !existsSync(file)) return copy;
  const status = await stat(file);
  if (!status.isFile()) throw new Error('it is not a regular file');
  if (status.size > maxBytes) throw new Error(`its ${status.size} bytes are past the limit of ${maxBytes}`);
  return readFile(file);
}

/** `realpath` fails on some Windows drives, such as RAM disks. A real fault is reported when the file is read. */
function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

/** Refuses what the compiler would misreport, overflow its stack on, or take minutes over. */
function checkText(text: string, name: string): void {
  if (/\0.\0/s.test(text)) throw new ShaderError(name, 1, 'the text has NUL bytes, as UTF-16 does; save it as UTF-8');
  const { statementSymbols, functions } = SHADER_LIMITS;
  // A function takes at least eight characters, so a text this short can pass neither limit.
  if (text.length <= 8 * functions) return;
  const code = withoutComments(text);
  let [symbols, depth, bodies] = [0, 0, 0];
  for (const { 0: symbol, index } of code.matchAll(/[^\w\s]/g)) {
    symbols = symbol === ';' ? 0 : symbols + 1;
    if (symbol === '}') depth--;
    if (symbol === '{' && depth++ === 0 && /\)\s*$/.test(code.slice(index - 8, index))) bodies++;
    if (symbols <= statementSymbols && bodies <= functions) continue;
    const problem =
      bodies > functions
        ? `the number of functions is past the limit of ${functions}`
        : `one statement has more operators than the limit of ${statementSymbols}`;
    throw new ShaderError(name, code.slice(0, index).split('\n').length, problem);
  }
}

/** `file` is undefined for a source in memory, which `name` then stands for. */
export async function readSourceTree(
  source: string,
  name: string,
  file: string | undefined,
  { includeDirectories, copies }: ShaderRequest,
): Promise<SourceTree> {
  const files: Record<string, { text: string; once: boolean }> = {};
  const includes: Record<string, string> = {};
  const names: Record<string, string> = {};
  // By real path, since a link, or another case of its letters on Windows, gives one file several names.
  const labels = new Map<string | undefined, string>();
  let bytesLeft = SHADER_LIMITS.glslBytes;

  function add(path: string | undefined, realPath: string | undefined, content: string): string {
    const label = `@${labels.size}`;
    const text = content.replace(BYTE_ORDER_MARK, '').replace(/\r\n?/g, '\n');
    checkText(text, path ?? name);
    labels.set(realPath, label);
    names[label] = path ?? name;
    const once = PRAGMA_ONCE.test(text) && PRAGMA_ONCE.test(withoutComments(text));
    // The compiler would warn that it does not know the pragma.
    files[label] = { text: `${text.replace(PRAGMA_ONCE, '')}\n`, once };
    return label;
  }

  /** The header's label, or why it has none. */
  async function find(header: string, folders: readonly string[]): Promise<string> {
    for (const path of folders.map((folder) => resolve(folder, header))) {
      const realPath = await realPathOf(path);
      const known = labels.get(realPath);
      if (known !== undefined) return known;
      if (labels.size > SHADER_LIMITS.includeFiles) return `more than the limit of ${SHADER_LIMITS.includeFiles} files`;
      try {
        const bytes = await readShaderFile(path, bytesLeft, copies);
        bytesLeft -= bytes.length;
        return add(path, realPath, bytes.toString());
      } catch (error) {
        if (!isMissing(error)) return `cannot read ${path}: ${(error as Error).message}`;
      }
    }
    return folders.length > 0 ? `not found in ${folders.join(', ')}` : 'set includeDirectories to say where to look';
  }

  add(file, file && (await realPathOf(file)), source);
  for (const [realPath, label] of labels) {
    for (const [, quoted, angled] of files[label].text.matchAll(INCLUDE)) {
      const own = quoted && realPath !== undefined ? [dirname(names[label])] : [];
      const header = quoted || angled;
      includes[label + header] ??= await find(header.slice(1).replaceAll('\\', '/'), [...own, ...includeDirectories]);
    }
  }
  return { files, includes, names };
}
