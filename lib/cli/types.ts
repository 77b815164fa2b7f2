// `scoria types`: writes a typed module beside each shader, or checks that each is up to date.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { replaceFile } from '../base/files.js';
import { SHADER_STAGES, type ShaderStage } from '../shader/index.js';
import { HEADER, type ModuleOptions, stageOfName, typedModuleOf } from '../typed-modules/index.js';

interface Flags {
  check?: boolean;
  stage?: ShaderStage;
  entryPoint?: string;
  define?: Record<string, string>;
  include?: string[];
}

async function shadersIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.name === 'node_modules' || entry.name.startsWith('.')) return [];
    if (entry.isDirectory()) return shadersIn(path);
    return stageOfName(path) || path.endsWith('.spv') ? [path] : [];
  });
  return (await Promise.all(found)).flat().sort();
}

async function expand(path: string): Promise<string[]> {
  // A pattern such as shaders/* also matches the modules of the last run.
  if (!(await stat(path)).isDirectory()) return path.endsWith('.ts') ? [] : [path];
  return shadersIn(path);
}

async function updateModule(shader: string, options: ModuleOptions, check: boolean): Promise<void> {
  const file = `${shader}.ts`;
  const text = await typedModuleOf(shader, options);
  const old = await readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
  // Git may have changed its line endings.
  if (old?.replaceAll('\r\n', '\n') === text) return;
  if (old && !old.includes(HEADER)) throw new Error(`${file} was not written by scoria types; move it out of the way`);
  if (check) throw new Error(`${file} is ${old === undefined ? 'missing' : 'out of date'}; run this without --check`);
  await replaceFile(file, text);
  console.log(`Wrote ${file}`);
}

function addDefine(text: string, defines: Flags['define']): Flags['define'] {
  const [name, ...value] = text.split('=');
  return { ...defines, [name]: value.length > 0 ? value.join('=') : '1' };
}

function addFolder(folder: string, folders: string[] = []): string[] {
  return [...folders, folder];
}

async function writeTypes(
  paths: string[],
  { check = false, stage, entryPoint, define, include }: Flags,
): Promise<void> {
  const shaders = new Set((await Promise.all(paths.map(expand))).flat());
  if (shaders.size === 0) throw new Error(`no shader in ${paths.join(', ')}`);
  for (const shader of shaders) {
    try {
      await updateModule(shader, { stage, entryPoint, defines: define, includeDirectories: include }, check);
    } catch (error) {
      console.error(`scoria: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
}

export function addTypesCommand(program: Command): void {
  program
    .command('types')
    .description('write a typed module beside each shader: blur.comp.ts for blur.comp')
    .argument('<shaders...>', 'GLSL or SPIR-V files, or folders of them')
    .option('--check', 'write nothing, and fail if a module is missing or out of date')
    .addOption(
      new Option('--stage <stage>', "default: by the file's extension or its entry point").choices(SHADER_STAGES),
    )
    .option('--entry-point <name>', 'default: main, or the only one')
    .option('-D, --define <name[=value]>', 'a macro for GLSL; may be repeated', addDefine)
    .option('-I, --include <folder>', 'where #include looks; may be repeated', addFolder)
    .action(writeTypes);
}
