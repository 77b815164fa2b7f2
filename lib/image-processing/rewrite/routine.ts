// Joins a path's routine to the bindings of one call.
import type { Descriptor } from '../../core/index.js';
import { emulatedPath } from '../paths/emulated/index.js';
import type { Form } from '../paths/path.js';
import { qcomPath } from '../paths/qcom.js';
import type { StandIns } from '../stand-ins.js';
import { FEATURE_OF, type Support } from '../support.js';
import type { Call, Reach } from './calls.js';
import facts from './facts.glsl';
import type { HiddenBindings } from './hidden-bindings.js';

const PATHS = { qcom: qcomPath, emulated: emulatedPath };

/** GLSL whose `vec4 enter(uvec4 elements, …)` does what the call's instruction does. */
export function writeRoutine(call: Call, support: Support, hidden: HiddenBindings, standIns: StandIns): string {
  const { operation, operands } = call;
  const path = PATHS[support.features[FEATURE_OF[operation.kind]]];
  const routine = path.routine(operation, support);
  const lines = new Set<string>();
  const wanted = (macro: string): boolean => new RegExp(`\\b${macro}\\b`).test(routine);

  function provide(macro: string, reach: Reach, element: string, form: Form): void {
    if (wanted(macro)) {
      const { declaration, expression } = hidden.resource(reach, form, element);
      lines.add(declaration).add(`#define ${macro} ${expression}`);
    }
    if (wanted(`${macro}_FACTS`)) lines.add(`#define ${macro}_FACTS ${hidden.facts(reach, element)}`);
  }
  for (const [position, { role, image, sampler }] of operands.entries()) {
    const name = position === 0 ? 'FIRST' : 'SECOND';
    const [imageElement, samplerElement] = [0, 1].map((part) => `elements[${2 * position + part}]`);
    for (const [suffix, form] of Object.entries(path.imageForms(role, image.count, standIns))) {
      provide(`${name}_${suffix}`, image, imageElement, form);
    }
    provide(`${name}_SAMPLER`, sampler, samplerElement, {
      glslType: 'uniform sampler',
      pick: (each: Descriptor) => each.sampler,
    });
  }

  const types = operation.operands.flatMap((each) => (each === 'float' ? 'vec2' : each === 'integer' ? 'uvec2' : []));
  return `#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    ${facts}
    ${[...lines].join('\n')}
    ${hidden.table()}
    ${routine}
    vec4 enter(const uvec4 chosen, ${types.map((type, at) => `const ${type} value${at}`).join(', ')}) {
      elements = chosen;
      return run(${types.map((_, at) => `value${at}`).join(', ')});
    }`;
}
