// GL_QCOM_image_processing3 for a glslang that is too old to know it. The preamble declares its functions, through
// GL_EXT_spirv_intrinsics, as instructions with placeholder opcodes. Each of those then becomes the OpImageGatherQCOM
// that a newer glslang writes.
import { Capability, ImageOperands, Op } from '../../binding/generated/spirv.js';
import { HEADER_WORDS } from '../spirv/binary.js';
import { replaceInstructions } from '../spirv/edit.js';
import { SpirvFault } from '../spirv/instruction.js';
import { SpirvModule } from '../spirv/module.js';
import { GATHER_EXTENSION, GATHER_MODES } from './gather.js';

const EXTENSION = 'GL_QCOM_image_processing3';
export const NEEDS_GATHERS = new RegExp(EXTENSION);
const DIRECTIVE = new RegExp(`#[ \t]*extension[ \t]+${EXTENSION}[ \t]*:[ \t]*(require|enable|warn|disable)\\b`, 'g');
/** The opcode of the first of `FUNCTIONS`, far above any that Khronos has assigned. */
const FIRST_OPCODE = 0xff00;

const FUNCTIONS = GATHER_MODES.flatMap(({ name }, mode) => [
  { name: `textureGather${name}QCOM`, mode, hasOffset: false },
  { name: `textureGather${name}OffsetQCOM`, mode, hasOffset: true },
]);

function declarations(precision: string): string[] {
  return FUNCTIONS.flatMap(({ name, hasOffset }, index) =>
    ['', 'i', 'u'].flatMap((kind) =>
      Object.entries({ sampler2D: 'vec2', sampler2DArray: 'vec3' }).flatMap(([sampler, coordinate]) => {
        const head = `spirv_instruction(id = ${FIRST_OPCODE + index}) ${precision} ${kind}vec4 ${name}`;
        const types = [kind + sampler, coordinate, ...(hasOffset ? ['ivec2'] : [])];
        const parameters = types.map((type) => `${precision} ${type}`).join(', ');
        // `spirv_literal` has the compiler insist that the component is a constant.
        return [`${head}(${parameters});`, `${head}(${parameters}, spirv_literal int);`];
      }),
    ),
  );
}

/** Lines for the preamble that turn the extension on, whether or not the compiler knows it. */
export function gatherPreamble(): string[] {
  return [
    `#ifdef ${EXTENSION}`,
    `#extension ${EXTENSION} : enable`,
    '#else',
    '#extension GL_EXT_spirv_intrinsics : enable',
    `#define ${EXTENSION} 1`,
    // GLSL ES needs precision qualifiers, and elsewhere they would cause a warning.
    ...['#ifdef GL_ES', ...declarations('highp'), '#else', ...declarations(''), '#endif'],
    '#extension GL_EXT_spirv_intrinsics : disable',
    '#endif',
  ];
}

/** An old compiler would refuse the shader's own `#extension`. Every line keeps its number. */
export function withoutGatherDirectives(text: string): string {
  return text.replace(DIRECTIVE, '');
}

/** Turns the placeholder instructions, if there are any, into OpImageGatherQCOM. */
export function resolveGatherPlaceholders(words: Uint32Array): Uint32Array {
  // The parser refuses unknown opcodes, so those are replaced first, and the functions noted by result id.
  const calls = new Map<number, (typeof FUNCTIONS)[number]>();
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    const op = words[at] & 0xffff;
    if (op < FIRST_OPCODE || op >= FIRST_OPCODE + FUNCTIONS.length) continue;
    calls.set(words[at + 2], FUNCTIONS[op - FIRST_OPCODE]);
    words[at] += Op.ImageGatherQCOM - op;
  }
  if (calls.size === 0) return words;
  const module = new SpirvModule(words);
  const { capabilities, extensions } = module;
  extensions.add(GATHER_EXTENSION);
  replaceInstructions(module, ({ id, type, operands: [sampledImage, coordinate, ...rest] }, code) => {
    const call = calls.get(id);
    if (call === undefined) return undefined;
    const { name, mode, hasOffset } = call;
    const [component = 0] = rest.slice(Number(hasOffset));
    if (component > 3) throw new SpirvFault(`the component argument of ${name} must be 0, 1, 2, or 3`);
    capabilities.add(GATHER_MODES[mode].capability);
    const operands = [sampledImage, coordinate, module.constant('int', component), module.constant('int', mode)];
    if (hasOffset) {
      const [offset] = rest;
      const isConstant = module.globals.includes(module.get(offset));
      if (!isConstant) capabilities.add(Capability.ImageGatherExtended);
      operands.push(isConstant ? ImageOperands.ConstOffset : ImageOperands.Offset, offset);
    }
    return code.value(Op.ImageGatherQCOM, type, ...operands);
  });
  return module.write();
}
