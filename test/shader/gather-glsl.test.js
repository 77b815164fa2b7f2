// These hold whether glslang knows GL_QCOM_image_processing3, or scoria declares its functions.
import assert from 'node:assert/strict';
import { ImageOperands, loadShader, Op, SpirvModule } from '#shader';
import { compute, glsl, rejectsWith, useFiles } from './support.js';

const EXTENSION = 'GL_QCOM_image_processing3';
const REQUIRE = `#extension ${EXTENSION} : require`;
const BINDINGS = 'layout(binding = 0) uniform sampler2D image; layout(binding = 1) buffer Data { vec4 v; int n; };';
const MODES = { '4x1': 0, D: 1, H2: 2, V2: 3 };

const shaderOf = (call, header = REQUIRE) => glsl(`${header}\n${BINDINGS}\nvoid main() { v = ${call}; }`);

/** Each OpImageGatherQCOM, as its component, its mode and its mask of image operands. */
function gathersOf({ code }) {
  const module = new SpirvModule(code);
  const offsetBits = ImageOperands.ConstOffset | ImageOperands.Offset;
  return module.functions
    .flatMap(({ body }) => body.filter(({ op }) => op === Op.ImageGatherQCOM))
    .map(({ operands: [, , component, mode, mask] }) => [
      module.integerValue(component),
      module.integerValue(mode),
      mask & offsetBits,
    ]);
}

describe(EXTENSION, () => {
  const write = useFiles();

  for (const version of ['450', '310 es']) {
    it(`has every overload, in a fragment shader of #version ${version}`, async () => {
      const samplers = ['', 'i', 'u'].flatMap((kind) => [`${kind}sampler2D`, `${kind}sampler2DArray`]);
      const forms = [
        ['QCOM', '', 0, 0],
        ['QCOM', ', 2', 2, 0],
        ['OffsetQCOM', ', ivec2(1, -2)', 0, ImageOperands.ConstOffset],
        ['OffsetQCOM', ', offset, LAST', 3, ImageOperands.Offset],
      ];
      const calls = samplers.flatMap((type, at) =>
        Object.entries(MODES).flatMap(([name, mode]) =>
          forms.map(([suffix, rest, component, mask]) => ({
            text: `textureGather${name}${suffix}(image${at}, ${type.endsWith('Array') ? 'uv' : 'uv.xy'}${rest})`,
            expected: [component, mode, mask],
          })),
        ),
      );
      const source = `#version ${version}
        ${REQUIRE}
        #extension GL_EXT_control_flow_attributes : require
        precision mediump float;
        precision mediump int;
        ${samplers.map((type, at) => `layout(binding = ${at}) uniform mediump ${type} image${at};`).join('\n')}
        layout(location = 0) in vec3 uv;
        layout(location = 1) flat in ivec2 offset;
        layout(location = 0) out vec4 color;
        const int LAST = 3;
        void main() { ${calls.map(({ text }) => `color += vec4(${text});`).join('\n')} }`;
      const shader = await loadShader(source, 'fragment', 'fragment');
      assert.deepEqual(
        gathersOf(shader),
        calls.map(({ expected }) => expected),
      );
      assert.deepEqual([...shader.reflection.gatherOffsets], [1, -2]);
    });
  }

  it('declares only the capabilities of the modes that are used', async () => {
    const declared = async (call) => {
      const { capabilities, extensions } = (await compute(shaderOf(call))).reflection;
      return [...capabilities.flat(), ...extensions].filter((name) => name.includes('QCOM'));
    };
    const extension = 'SPV_QCOM_image_processing3';
    assert.deepEqual(await declared('textureGather4x1QCOM(image, v.xy)'), ['ImageGatherLinearQCOM', extension]);
    assert.deepEqual(await declared('textureGatherH2QCOM(image, v.xy)'), ['ImageGatherExtendedModesQCOM', extension]);
    assert.deepEqual(await declared('vec4(1)'), []);
  });

  it('causes no warning', async () => {
    const warnings = [];
    const note = ({ message }) => warnings.push(message);
    process.on('warning', note);
    await loadShader(shaderOf('textureGatherV2QCOM(image, v.xy, 1)'), 'fragment', 'fragment');
    process.off('warning', note);
    assert.deepEqual(warnings, []);
  });

  it('is found by #ifdef, and may be enabled in an include', async () => {
    write(
      `${EXTENSION}.glsl`,
      `#ifdef ${EXTENSION}\n  # extension ${EXTENSION}:enable // Adreno\n#define CROSS textureGatherDQCOM\n#endif`,
    );
    const { url } = write('main.comp', shaderOf('CROSS(image, v.xy, 1)', `#include "${EXTENSION}.glsl"`));
    assert.deepEqual(gathersOf(await compute(url)), [[1, MODES.D, 0]]);
  });

  it('refuses a wrong call, and leaves the lines of errors as they are', async () => {
    for (const call of ['textureGatherDQCOM(image, v.xyz)', 'textureGatherDQCOM(image, v.xy, n)', 'unknown']) {
      await rejectsWith(compute(shaderOf(call)), 'ShaderError', { line: 4 });
    }
    for (const component of [-1, 4]) {
      await rejectsWith(compute(shaderOf(`textureGatherDQCOM(image, v.xy, ${component})`)), 'ShaderError', {
        log: /must be 0, 1, 2, or 3/,
      });
    }
  });
});
