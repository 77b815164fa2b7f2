import assert from 'node:assert/strict';
import {
  addFunction,
  Capability,
  changeStorageClass,
  Decoration,
  ExecutionMode,
  ExecutionModel,
  INLINE,
  loadShader,
  Op,
  optimize,
  SHADER_LIMITS,
  SpirvModule,
  statement,
  StorageClass,
} from '#shader';
import { bindingNamed, compute, glsl, rejectsWith, useFiles } from './support.js';

const SOURCE = glsl('layout(binding = 2) buffer Data { float x; }; void main() { x += 1; }');
const WEIGHTED = glsl(`#extension GL_QCOM_image_processing : require
  layout(binding = 0) uniform sampler2D picture;
  layout(binding = 1) uniform texture2DArray kernels[2];
  layout(binding = 2) buffer Data { vec4 x; };
  layout(binding = 3) uniform sampler plain;
  vec4 apply(texture2DArray kernel) {
    if (x.x < 0) return vec4(0);
    return textureWeightedQCOM(picture, x.xy, sampler2DArray(kernel, plain));
  }
  void main() { x = apply(kernels[1]); }`);

const bytesOf = (code) => Buffer.copyBytesFrom(code);

/** The SPIR-V of `source` after an edit, as another compiler might have written it. */
async function edited(source, edit) {
  const module = new SpirvModule((await compute(source)).code);
  edit(module);
  return module.write();
}

/** Before 1.4, a storage buffer could be a uniform `BufferBlock`, and the interface held only inputs and outputs. */
function lowerTo(version) {
  return (module) => {
    const [{ id }] = module.variables(StorageClass.StorageBuffer);
    changeStorageClass(module, id, StorageClass.Uniform);
    module.annotations.delete(module.pointeeOf(id).id, Decoration.Block);
    module.annotations.set(module.pointeeOf(id).id, Decoration.BufferBlock);
    module.globals = module.globals.filter(
      ({ op, operands }) => op !== Op.TypePointer || operands[0] !== StorageClass.StorageBuffer,
    );
    module.entryPoint.interface.clear();
    module.version = version;
  };
}

describe('SPIR-V', () => {
  const write = useFiles();

  it('loads from an unaligned Buffer, from a file and in either byte order', async () => {
    const { code } = await compute(SOURCE);
    const unaligned = Buffer.concat([Buffer.of(0), bytesOf(code)]).subarray(1);
    assert.equal(unaligned.byteOffset % 4, 1);
    for (const input of [unaligned, bytesOf(code).swap32(), write('no extension', unaligned).url, code.slice()]) {
      assert.deepEqual((await compute(input)).code, code);
    }
  });

  it('is copied during the call', async () => {
    const words = await edited(SOURCE, () => {});
    const pending = compute(words);
    words.fill(0);
    structuredClone(words, { transfer: [words.buffer] });
    assert.equal(bindingNamed(await pending, 'Data').written, true);
    await rejectsWith(compute(words), 'ValidationError', { message: /transferred/ });
  });

  it('may be any version from 1.0 to 1.6', async () => {
    for (let minor = 0; minor <= 6; minor++) {
      const version = 0x10000 + (minor << 8);
      const code = await edited(SOURCE, minor < 4 ? lowerTo(version) : (module) => (module.version = version));
      const { kind, written } = bindingNamed(await compute(code), 'Data');
      assert.deepEqual([kind, written], ['storage-buffer', true]);
    }
    await rejectsWith(compute(await edited(SOURCE, (module) => (module.version = 0x10700))), 'ShaderError');
  });

  it('may be stripped of names', async () => {
    const [binding] = (await compute(await optimize((await compute(SOURCE)).code, ['--strip-debug']))).reflection
      .bindings;
    assert.deepEqual([binding.names, binding.binding, binding.block.members[0].name], [[], 2, '0']);
  });

  it('is refused when cut short at any byte', async () => {
    const bytes = bytesOf((await compute(SOURCE)).code);
    for (let length = 1; length < bytes.length; length++) {
      await rejectsWith(compute(bytes.subarray(0, length)), 'ShaderError', { file: 'shader' });
    }
    const file = write('cut.spv', bytes.subarray(0, 2));
    await rejectsWith(compute(file.url), 'ShaderError', { file: file.path });
  });

  it('is refused when it is text, too large, for another stage or given macros', async () => {
    const { code } = await compute(SOURCE);
    await rejectsWith(compute(Buffer.from(SOURCE)), 'ShaderError', { log: /GLSL as a string/ });
    await rejectsWith(compute(new Uint8Array(SHADER_LIMITS.spirvBytes + 4)), 'ValidationError', { message: /limit/ });
    await rejectsWith(loadShader(code, 'vertex', 'vertex'), 'ShaderError', { log: /no vertex entry point.*GLCompute/ });
    await rejectsWith(compute(code, { defines: { A: 1 } }), 'ValidationError', { path: 'shader.defines' });
  });

  it('names the extension whose instruction or capability is newer than the tools', async () => {
    const edits = [
      (module) => module.functions[0].body.splice(1, 0, statement(0xfff0)),
      (module) => module.capabilities.add(0xfff0),
    ];
    for (const edit of edits) {
      await rejectsWith(compute(await edited(SOURCE, edit)), 'ShaderError', { log: /unknown \w+ 65520/ });
      const declared = await edited(SOURCE, (module) => edit(module, module.extensions.add('SPV_EXT_next_year')));
      await rejectsWith(compute(declared), 'UnsupportedError', { message: /SPV_EXT_next_year.*65520 is newer/ });
    }
  });

  it('may do arithmetic on pointers into shared memory only with uncheckedIndices', async () => {
    const code = await edited(glsl('shared uint tile[4]; void main() { tile[1] = 2; }'), (module) => {
      const { body } = module.functions[0];
      const at = body.findIndex(({ op }) => op === Op.AccessChain);
      const operands = [body[at].id, module.constant('uint', 1 << 28)];
      body.splice(at + 1, 0, { ...body[at], op: Op.PtrAccessChain, id: module.newId(), operands });
      module.capabilities.add(Capability.VariablePointers);
    });
    await rejectsWith(compute(code), 'ShaderError', { log: /shared memory.*uncheckedIndices/ });
    assert.equal((await compute(code, { uncheckedIndices: true })).reflection.sharedMemoryBytes, 16);
  });

  it('is narrowed to one of its entry points', async () => {
    const code = await edited(SOURCE, (module) => {
      const id = addFunction(module, [], () => {});
      module.entryPoints.push({ model: ExecutionModel.GLCompute, id, name: 'idle', interface: new Set() });
      const size = module.constant('uint', 7);
      module.executionModes.push(statement(Op.ExecutionModeId, id, ExecutionMode.LocalSizeId, size, size, size));
    });
    const summary = ({ entryPoint, reflection }) => [entryPoint, reflection.workgroupSize, reflection.bindings[0].used];
    assert.deepEqual(summary(await compute(code)), ['main', [1, 1, 1], true]);
    const idle = await compute(code, { entryPoint: 'idle' });
    assert.deepEqual(summary(idle), ['idle', [7, 7, 7], false]);
    assert.equal(new SpirvModule(idle.code).entryPoints.length, 1);
    await rejectsWith(compute(code, { entryPoint: 'x' }), 'ValidationError', { message: /'main', 'idle'/ });
  });

  it('may have a long chain of calls, but not types nested past the limit', async () => {
    const chain = await edited(SOURCE, (module) => {
      let { id } = module.entryPoint;
      for (let depth = 0; depth < 1000; depth++) id = addFunction(module, [], (code) => void code.call(id));
      module.entryPoint.id = module.executionModes[0].operands[0] = id;
    });
    assert.equal(bindingNamed(await compute(chain), 'Data').written, true);
    const nested = await edited(SOURCE, (module) => {
      let type = module.numericType('float');
      for (let depth = 0; depth < 300; depth++) type = module.type(Op.TypeArray, type, module.constant('uint', 1));
    });
    await rejectsWith(compute(nested), 'ShaderError', { log: /nest deeper/ });
  });

  describe('with image-processing instructions', () => {
    function assertRepaired({ code, reflection }) {
      const module = new SpirvModule(code);
      const decorated = module.variables().filter(({ id }) => module.annotations.has(id, Decoration.WeightTextureQCOM));
      assert.deepEqual(
        decorated.map(({ id }) => module.annotations.get(id, Decoration.Binding)),
        [[1]],
      );
      assert.deepEqual(reflection.samplings[1].image, { set: 0, binding: 1, index: 1 });
      assert.equal(reflection.bindings.find(({ binding }) => binding === 2).kind, 'storage-buffer');
    }

    it('has its decoration moved to the variable', async () => assertRepaired(await compute(WEIGHTED)));

    it('is raised from version 1.3', async () =>
      assertRepaired(await compute(await edited(WEIGHTED, lowerTo(0x10300)))));

    it('gets back a decoration that an optimiser lost', async () => {
      const code = await edited(WEIGHTED, (module) =>
        module.annotations.deleteEverywhere([Decoration.WeightTextureQCOM]),
      );
      assertRepaired(await compute(await optimize(code, [...INLINE, '-O', '--strip-debug'])));
    });

    it('is refused when an operand has the wrong type', async () => {
      const code = await edited(WEIGHTED, (module) => {
        const { operands } = module.functions[0].body.find(({ op }) => op === Op.ImageSampleWeightedQCOM);
        operands[2] = operands[0];
      });
      await rejectsWith(compute(code), 'ShaderError', {
        log: /operand 3 of textureWeightedQCOM must be a sampler1DArray/,
      });
    });
  });
});
