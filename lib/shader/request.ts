// Checks what a caller gave for a shader, and copies it.
import { dirname, resolve } from 'node:path';
import { types } from 'node:util';
import {
  checkArray,
  checkBoolean,
  checkInteger,
  checkOptions,
  checkPath,
  checkString,
  childPath,
  expected,
  isRecord,
} from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { SHADER_LIMITS } from './limits.js';
import type { ShaderInput, ShaderOptions, ShaderStage } from './types.js';

export type Constants = Readonly<Record<string, number | boolean>>;

export interface ShaderRequest {
  readonly stage: ShaderStage;
  /** The option that held the shader. */
  readonly path: string;
  /** GLSL, the bytes of SPIR-V, or a file of either. */
  readonly source: string | Buffer | { readonly file: string };
  readonly entryPoint: string | undefined;
  readonly defines: readonly (readonly [string, string])[];
  readonly constants: Constants;
  readonly arrayLengths: ReadonlyMap<string, number>;
  readonly uncheckedIndices: boolean;
  readonly includeDirectories: readonly string[];
  /** By absolute path. */
  readonly copies: ReadonlyMap<string, Buffer>;
}

export const IDENTIFIER = /^[A-Za-z_]\w*$/;

const OPTIONS = [
  'source',
  'entryPoint',
  'defines',
  'constants',
  'arrayLengths',
  'uncheckedIndices',
  'includeDirectories',
  'copies',
];
const LONE_FILE_NAME = /^[^\n;{}#]{1,4096}\.\w{2,5}$/;

export function checkSize(bytes: number, limit: number, path: string): void {
  if (bytes > limit) throw new ValidationError(path, `the shader has ${bytes} bytes, past the limit of ${limit}`);
}

function copySource(source: unknown, path: string): ShaderRequest['source'] {
  if (source instanceof URL) return { file: checkPath(source, path) };
  if (typeof source === 'string') {
    checkSize(Buffer.byteLength(source), SHADER_LIMITS.glslBytes, path);
    if (LONE_FILE_NAME.test(source)) throw expected(path, 'GLSL source, or a URL object for a file', source);
    return source;
  }
  if (types.isUint8Array(source) || types.isUint32Array(source)) {
    checkSize(source.byteLength, SHADER_LIMITS.spirvBytes, path);
    if (source.byteLength === 0) throw new ValidationError(path, 'the array is empty, or its memory was transferred');
    return Buffer.copyBytesFrom(source);
  }
  throw expected(path, 'GLSL source, SPIR-V in a Uint32Array or a Uint8Array, or a file: URL', source);
}

function entriesOf(value: unknown, path: string): [string, unknown, string][] {
  if (value === undefined) return [];
  if (!isRecord(value) || Symbol.iterator in value) throw expected(path, 'a plain object', value);
  return Object.entries(value).map(([name, each]) => [name, each, childPath(path, name)]);
}

function copyDefine([name, value, path]: [string, unknown, string]): [string, string] {
  if (!IDENTIFIER.test(name)) throw expected(path, 'an identifier as the name of a macro', name);
  if (typeof value === 'boolean' || Number.isFinite(value)) return [name, String(Number(value))];
  if (typeof value === 'string' && !/[\r\n\0]|\\$|\/\*(?!.*\*\/)/.test(value)) return [name, value];
  throw expected(path, 'a finite number, a boolean or one whole line of GLSL', value);
}

function copyConstant([name, value, path]: [string, unknown, string]): [string, number | boolean] {
  if (typeof value === 'boolean' || (typeof value === 'number' && Number.isFinite(value))) return [name, value];
  throw expected(path, 'a finite number or a boolean', value);
}

function copyFiles({ source, copies }: ShaderOptions, path: string): Map<string, Buffer> {
  const entries = entriesOf(copies, path).map(([name, content, at]): [string, Buffer] => {
    if (!(source instanceof URL))
      throw new ValidationError(path, 'copies are of files, but the source is no file: URL');
    if (typeof content !== 'string' && !types.isUint8Array(content))
      throw expected(at, 'text or a Uint8Array', content);
    checkSize(content.length, typeof content === 'string' ? SHADER_LIMITS.glslBytes : SHADER_LIMITS.spirvBytes, at);
    return [resolve(dirname(checkPath(source, path)), name), Buffer.from(content)];
  });
  return new Map(entries);
}

export function readRequest(input: ShaderInput, stage: ShaderStage, path: string): ShaderRequest {
  const bare = !isRecord(input) || input instanceof URL || types.isAnyArrayBuffer(input) || types.isPromise(input);
  const options = (bare ? { source: input } : checkOptions(input, path, OPTIONS)) as ShaderOptions;
  const {
    source,
    entryPoint,
    defines,
    constants,
    arrayLengths,
    uncheckedIndices = false,
    includeDirectories = [],
  } = options;
  const folders = childPath(path, 'includeDirectories');
  return {
    stage,
    path,
    source: copySource(source, bare ? path : childPath(path, 'source')),
    entryPoint: entryPoint === undefined ? undefined : checkString(entryPoint, childPath(path, 'entryPoint')),
    defines: entriesOf(defines, childPath(path, 'defines')).map(copyDefine),
    constants: Object.fromEntries(entriesOf(constants, childPath(path, 'constants')).map(copyConstant)),
    arrayLengths: new Map(
      entriesOf(arrayLengths, childPath(path, 'arrayLengths')).map(([name, value, at]) => [
        name,
        checkInteger(value, at, 1, SHADER_LIMITS.arrayLength),
      ]),
    ),
    uncheckedIndices: checkBoolean(uncheckedIndices, childPath(path, 'uncheckedIndices')),
    includeDirectories: checkArray(includeDirectories, folders, 0, SHADER_LIMITS.includeFiles).map((folder, index) => {
      const at = `${folders}[${index}]`;
      return folder instanceof URL ? checkPath(folder, at) : resolve(checkString(folder, at));
    }),
    copies: copyFiles(options, childPath(path, 'copies')),
  };
}
