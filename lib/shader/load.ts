import { setImmediate } from 'node:timers';
import { childPath } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op } from '../binding/generated/spirv.js';
import { clampIndices, sizeDescriptorArrays } from './bounds.js';
import { createCache } from './cache.js';
import { checkControlFlow, checkInlinedSize } from './complexity.js';
import { flattenElseIfChains } from './else-if.js';
import { mentions, readShaderFile, readSourceTree } from './files.js';
import { blaming, describeShader, finishShader, inlineCalls, optimize, validate } from './finish.js';
import { compileGlsl } from './glsl.js';
import { declaresImageProcessing, repairImageProcessing, withoutImageProcessing } from './qcom/repair.js';
import { SHADER_LIMITS } from './limits.js';
import { checkSize, readRequest, type ShaderRequest } from './request.js';
import { removeSparseResidency } from './sparse.js';
import { specializationOf, specialize, withConstantsAsCode } from './specialize.js';
import { isSpirv, SPIRV_1_4, SPIRV_1_5, SPIRV_1_6, wordsOf } from './spirv/binary.js';
import { SpirvModule } from './spirv/module.js';
import type { Shader, ShaderInput, ShaderOptions, ShaderStage } from './types.js';

const CACHE_BYTES = 32 << 20;
const REFLECTION_BYTES = 4096;
const cachedShader = createCache<Shader>(CACHE_BYTES, ({ code }) => code.byteLength + REFLECTION_BYTES);
const cachedRoutines = createCache<Uint32Array>(CACHE_BYTES / 4, (code) => code.byteLength);

const NEEDS_SPIRV_1_6 = /\bGL_NV_(cooperative_matrix2|cooperative_matrix_decode_vector|cooperative_vector)\b/;

let lastTurn: Promise<unknown> = Promise.resolve();

/** Gives each shader its own turn of the event loop, so that many that finish compiling together do not stall it. */
function ownTurn(): Promise<unknown> {
  return (lastTurn = lastTurn.then(() => new Promise((resolve) => setImmediate(resolve))));
}

/** Validates a module, specializes it, makes it safe to run and reflects it. */
async function fromSpirv(input: Uint32Array, request: ShaderRequest, name: string): Promise<Shader> {
  await ownTurn();
  let module = new SpirvModule(input);
  let code = flattenElseIfChains(module) ? module.write() : input;
  checkControlFlow(module);
  const needsRepair = declaresImageProcessing(module);
  const check = (words = code): Promise<unknown> => validate(needsRepair ? withoutImageProcessing(words) : words);
  async function rewrite(words: Uint32Array, passes: readonly string[]): Promise<void> {
    code = passes.length > 0 ? await optimize(words, passes) : words;
    module = new SpirvModule(code);
    await check();
  }

  await check();
  if (module.globals.some(({ op }) => op === Op.DecorationGroup)) await rewrite(code, ['--flatten-decorations']);
  if (module.globals.some(({ op }) => op === Op.SpecConstantOp)) await check(withConstantsAsCode(code));
  const passes = module.entryPoints.length > 1 ? ['--eliminate-dead-functions'] : [];
  const specialization = specializationOf(module);
  if (specialize(module, request)) await rewrite(module.write(), passes);
  const { inlineFirst } = checkInlinedSize(module);
  if (inlineFirst) module = await inlineCalls(module);
  // Each of these says whether it changed the module, which must then be validated again.
  const edits = [
    inlineFirst,
    needsRepair,
    removeSparseResidency(module),
    sizeDescriptorArrays(module, request),
    !request.uncheckedIndices && clampIndices(module),
  ];
  if (needsRepair) module = await repairImageProcessing(module);
  const identity = { name, stage: request.stage };
  const shader = edits.includes(true) ? await finishShader(identity, module) : describeShader(identity, code, module);
  return { ...shader, specialization };
}

/** GLSL as text, or SPIR-V as bytes. */
export async function readContent(file: string, { path, copies }: ShaderRequest): Promise<string | Buffer> {
  const bytes = await readShaderFile(file, SHADER_LIMITS.spirvBytes, copies).catch((cause: unknown) => {
    throw new ValidationError(path, `cannot read ${file}: ${(cause as Error).message}`, [], { cause });
  });
  if (isSpirv(bytes) || file.endsWith('.spv')) return bytes;
  checkSize(bytes.length, SHADER_LIMITS.glslBytes, path);
  return bytes.toString();
}

/**
 * Compiles or reads a shader, validates it and reflects it. `path` is the option that held it, for errors.
 * The input is checked and copied during the call; equal inputs give the same object while it stays in the cache.
 */
export async function loadShader(input: ShaderInput, stage: ShaderStage, path: string): Promise<Shader> {
  const request = readRequest(input, stage, path);
  const { source, entryPoint, defines, constants, arrayLengths, uncheckedIndices } = request;
  const inMemory = typeof source === 'string' || Buffer.isBuffer(source);
  const file = inMemory ? undefined : source.file;
  const content = inMemory ? source : await readContent(source.file, request);
  const name = file ?? path;
  // JSON would lose the sign of zero.
  const values = Object.entries(constants).map(([key, value]) => [key, Object.is(value, -0) ? '-0' : value]);
  const settings = JSON.stringify([
    stage,
    path,
    name,
    entryPoint,
    defines,
    values,
    [...arrayLengths],
    uncheckedIndices,
  ]);

  if (typeof content === 'string') {
    const tree = await readSourceTree(content, name, file, request);
    return cachedShader(settings + JSON.stringify(tree), () =>
      blaming(name, async () => {
        // In 1.6, glslang turns `discard` into another instruction, so that version is only for shaders that need it.
        const spirvVersion = mentions(tree, NEEDS_SPIRV_1_6) ? SPIRV_1_6 : SPIRV_1_5;
        const compiled = await compileGlsl(tree, request, { spirvVersion, keepUncalled: false });
        return fromSpirv(compiled, { ...request, entryPoint: undefined }, name);
      }),
    );
  }
  if (defines.length > 0) {
    throw new ValidationError(childPath(path, 'defines'), 'macros are for GLSL; SPIR-V takes constants');
  }
  return cachedShader(`${settings}:${content.toString('latin1')}`, () =>
    blaming(name, () => fromSpirv(wordsOf(content), request, name)),
  );
}

/**
 * Compiles GLSL functions and variables for a `Linker` to copy into other shaders. `main` is optional, but only it
 * runs the initialisers of globals that are not `const`. `stage` only decides which built-ins they may use.
 */
export async function loadRoutines(
  source: string,
  stage: ShaderStage,
  defines?: ShaderOptions['defines'],
): Promise<Uint32Array> {
  const text = /\bvoid\s+main\b/.test(source) ? source : `${source}\nvoid main() {}`;
  const request = readRequest({ source: text, defines }, stage, 'routines');
  return cachedRoutines(JSON.stringify([stage, request.defines, text]), async () => {
    const tree = await readSourceTree(text, request.path, undefined, request);
    // Linking raises a module to the routines' version, and from 1.5 on, a local array may no longer have a stride.
    return compileGlsl(tree, request, { spirvVersion: SPIRV_1_4, keepUncalled: true });
  });
}
