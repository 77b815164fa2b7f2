// Writes the text of a shader's typed module, for `scoria types`. lib/core/pipeline/typed.ts has the types that it uses.
//
// The module names the shader's file, so an edit is seen at once. It also holds a copy, because tsc and bundlers leave
// such files out of their output. The text depends on neither the machine nor its line endings, so `--check` can compare it.
import { readFile } from 'node:fs/promises';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeStages } from '../core/pipeline/reflection.js';
import { inspectFile, loadShader, type Shader, type ShaderFile, type ShaderStage } from '../shader/index.js';
import { bindingType, indent, objectType, structType } from './value-types.js';

export interface ModuleOptions {
  readonly stage?: ShaderStage;
  readonly entryPoint?: string;
  readonly defines?: Readonly<Record<string, string>>;
  readonly includeDirectories?: readonly string[];
}

/** The first line of a module. Only a file that starts with it may be overwritten. */
export const HEADER = '// Written by `scoria types`. Edit the shader and run that again.';

/** The file extensions of glslang. */
const STAGES: Readonly<Record<ShaderStage, string>> = {
  vertex: 'vert',
  tessellationControl: 'tesc',
  tessellationEvaluation: 'tese',
  geometry: 'geom',
  fragment: 'frag',
  compute: 'comp',
  task: 'task',
  mesh: 'mesh',
  rayGeneration: 'rgen',
  intersection: 'rint',
  anyHit: 'rahit',
  closestHit: 'rchit',
  miss: 'rmiss',
  callable: 'rcall',
};

/** For names such as blur.comp and blur.comp.glsl. */
export function stageOfName(file: string): ShaderStage | undefined {
  const extension = /\.(\w+?)(\.glsl)?$/i.exec(file)?.[1].toLowerCase();
  return (Object.keys(STAGES) as ShaderStage[]).find((stage) => STAGES[stage] === extension);
}

function chooseStage(file: string, { stages }: ShaderFile): ShaderStage {
  if (stages.length > 1) throw new Error(`${file}: it has the stages ${stages.join(', ')}; give --stage`);
  const stage = stages.at(0) ?? stageOfName(file);
  if (stage === undefined) throw new Error(`${file}: its name does not say which stage it is for; give --stage`);
  return stage;
}

function typesOf(shader: Shader): { blocks: string; types: string } {
  const { bindings, blocks, pushConstants, constants } = describeStages([shader]);
  const knowsLengths = !shader.specialization?.sizesArrays;
  const settable = constants.flatMap(({ name, id, kind }) =>
    [name, String(id)].map((key) => [key, [key, kind === 'bool' ? 'boolean' : 'number', false]] as const),
  );
  const aliases = bindings.flatMap(({ name, aliases }) =>
    aliases.map((alias) => [alias, JSON.stringify(name)] as const),
  );
  return {
    blocks: objectType(Object.entries(blocks).map(([name, block]) => [name, structType(block, knowsLengths)])),
    types: objectType([
      ['stage', JSON.stringify([shader.stage])],
      ['bind', objectType(bindings.map((each) => [each.name, bindingType(each), each.stages.length > 0]))],
      ['aliases', objectType([...new Map(aliases)])],
      ['blocks', 'Blocks'],
      ['push', pushConstants ? structType(pushConstants, knowsLengths) : '{}'],
      ['constants', objectType([...new Map(settable).values()])],
    ]),
  };
}

/** A TypeScript expression for a file's content. */
function copyOf(content: string | Buffer): string {
  if (typeof content !== 'string') {
    return `Uint8Array.from(atob("${content.toString('base64')}"), (byte) => byte.charCodeAt(0))`;
  }
  const lines = content
    .replace(/^\uFEFF/, '')
    .trimEnd()
    .split(/\r\n?|\n/);
  return indent(
    lines.map((line) => `${JSON.stringify(line)},`),
    '[',
    '].join("\\n")',
  );
}

export async function typedModuleOf(path: string, { stage, ...options }: ModuleOptions): Promise<string> {
  const file = resolve(path);
  const input = { source: pathToFileURL(file), ...options };
  const inspected = await inspectFile(file, input);
  const { blocks, types } = typesOf(await loadShader(input, stage ?? chooseStage(path, inspected), basename(file)));

  const steps = (to: string): string[] => ['.', ...relative(dirname(file), to).split(sep).filter(Boolean)];
  const urlOf = (to: string): string => `new URL("${steps(to).map(encodeURIComponent).join('/')}", import.meta.url)`;
  const includes = await Promise.all(
    inspected.includes.map(async (each) => [each, await readFile(each, 'utf8')] as const),
  );
  const copies = [[file, inspected.content] as const, ...includes].map(
    ([each, content]) => `${JSON.stringify(steps(each).join('/'))}: ${copyOf(content)},`,
  );
  const { entryPoint, defines, includeDirectories } = options;
  const fields = Object.entries({
    source: urlOf(file),
    entryPoint: entryPoint && JSON.stringify(entryPoint),
    defines: defines && JSON.stringify(defines),
    includeDirectories: includeDirectories && `[${includeDirectories.map((each) => urlOf(resolve(each))).join(', ')}]`,
    copies: indent(copies, '{', '}'),
  }).flatMap(([name, value]) => (value ? `${name}: ${value},` : []));
  const statements = [
    'import type * as scoria from "scoria";',
    `export type Blocks = ${blocks};`,
    `export type Types = ${types};`,
    `const shader: scoria.TypedShader<Types> = ${indent(fields, '{', '}')};`,
  ];
  const body = statements.map((statement) => `// prettier-ignore\n${statement}\n`).join('\n');
  return `${HEADER}\n/* eslint-disable */\n\n${body}\nexport default shader;\n`;
}
