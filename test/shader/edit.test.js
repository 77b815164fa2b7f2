import assert from 'node:assert/strict';
import {
  addFunction,
  changeStorageClass,
  Decoration,
  finishShader,
  INLINE,
  Linker,
  loadRoutines,
  loadShader,
  Op,
  replaceInstructions,
  setEntryFunction,
  SpirvModule,
  StorageClass,
} from '#shader';
import { bindingNamed, compute, glsl, rejectsWith } from './support.js';

const FRAGMENT = glsl(`
  layout(location = 0) in vec2 uv[2];
  layout(location = 0) out vec4 colour;
  void main() {
    if (uv[0].x < 0) discard;
    colour = vec4(uv[1], gl_FragCoord.xy);
  }`);

const named = (module, name) => module.variables().find(({ id }) => module.annotations.name(id) === name).id;
const opcodes = ({ code }) => new SpirvModule(code).functions.flatMap(({ body }) => body.map(({ op }) => op));

describe('editing SPIR-V', () => {
  it('writes back what it read', async () => {
    const shader = await loadShader(FRAGMENT, 'fragment', 'fragment');
    const again = await finishShader(shader, new SpirvModule(shader.code));
    assert.equal(again.code.length, shader.code.length);
    assert.deepEqual(again.reflection, shader.reflection);
  });

  it('shares types and constants, but not decorated ones', async () => {
    const { code } = await compute(glsl('layout(binding = 0) buffer B { float a[2]; }; void main() { a[1] = 0.5; }'));
    const module = new SpirvModule(code);
    const before = module.globals.length;
    const [half, two] = [module.constant('float', 0.5), module.constant('uint', 2)];
    assert.equal(module.globals.length, before);
    assert.deepEqual(module.get(half).operands, [0x3f000000]);
    const array = module.type(Op.TypeArray, module.numericType('float'), two);
    assert.equal(module.annotations.has(array, Decoration.ArrayStride), false);
    assert.equal(module.constant('int', -1, 2), module.constant('int', -1, 2));
  });

  it('wraps main in GLSL, with an input made private and discard made a flag', async () => {
    const shader = await loadShader(FRAGMENT, 'fragment', 'fragment');
    const module = new SpirvModule(shader.code);
    const routines = await loadRoutines(
      glsl(`
        layout(set = 1, binding = SLOT) uniform Hidden { vec4 corners[3]; };
        layout(location = 5) flat in int corner;
        vec2 uv[2];
        bool dropped = false;
        void shade() {}
        void main() {
          uv[0] = uv[1] = sin(corners[corner].xy + gl_FragCoord.xy);
          shade();
          gl_SampleMask[0] = dropped ? 0 : -1;
        }`),
      'fragment',
      { SLOT: 3 },
    );
    changeStorageClass(module, named(module, 'uv'), StorageClass.Private);
    const linker = new Linker(module, routines, { shade: module.entryPoint.id, uv: named(module, 'uv') });
    replaceInstructions(module, ({ op }, code) => {
      if (op !== Op.Kill) return undefined;
      code.store(linker.get('dropped'), module.constant('bool', 1));
      code.do(Op.Return);
      return null;
    });
    setEntryFunction(module, linker.get('main'));

    const wrapped = await finishShader(shader, module, INLINE);
    const { inputs, outputs, builtIns } = wrapped.reflection;
    assert.deepEqual([inputs.map(({ name }) => name), outputs.map(({ name }) => name)], [['corner'], ['colour']]);
    assert.deepEqual([...builtIns].sort(), ['FragCoord', 'SampleMask']);
    assert.equal(bindingNamed(wrapped, 'Hidden').binding, 3);
    assert.ok(!opcodes(wrapped).some((op) => op === Op.Kill || op === Op.FunctionCall));
  });

  it('calls a routine from new code, and keeps its own workgroup size', async () => {
    const shader = await compute(
      glsl(`layout(local_size_x = 4) in;
        layout(binding = 0) buffer A { float a[2]; } first; layout(binding = 1) buffer B { float b[2]; } second;
        void main() { float one = first.a[1]; }`),
    );
    const module = new SpirvModule(shader.code);
    const source = glsl(
      'layout(local_size_x = 9) in; float twice(const float x) { return 2 * x * gl_WorkGroupSize.y; }',
    );
    const twice = new Linker(module, await loadRoutines(source, 'compute')).get('twice');
    const [original, zero] = [module.entryPoint.id, module.constant('int', 0)];
    const main = addFunction(module, [], (code) => {
      code.call(original);
      const value = code.load(code.access(named(module, 'first'), zero, zero));
      code.store(code.access(named(module, 'second'), zero, zero), code.call(twice, value));
    });
    setEntryFunction(module, main);
    const edited = await finishShader(shader, module);
    assert.deepEqual([bindingNamed(edited, 'A').written, bindingNamed(edited, 'B').written], [false, true]);
    assert.deepEqual(edited.reflection.workgroupSize, [4, 1, 1]);
  });

  it('reports a bad edit as an error in the shader', async () => {
    const shader = await loadShader(FRAGMENT, 'fragment', 'fragment');
    const module = new SpirvModule(shader.code);
    replaceInstructions(module, ({ op }) => (op === Op.Load ? module.constant('bool', 0) : undefined));
    await rejectsWith(finishShader(shader, module), 'ShaderError', { file: 'fragment', log: /invalid SPIR-V/ });
  });
});
