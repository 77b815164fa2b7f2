// Joins a path's routine to the bindings of one call.
import type { Descriptor, ImageView } from '../../core/index.js';
import { emulatedPath } from '../paths/emulated/index.js';
import { qcomPath } from '../paths/qcom.js';
import { FEATURE_OF, type Support } from '../support.js';
import { weightStates } from '../views.js';
import type { Call, Reach } from './calls.js';
import facts from './facts.glsl';
import type { Form, HiddenBindings } from './hidden-bindings.js';

const PATHS = { qcom: qcomPath, emulated: emulatedPath };

/** Gives a view of weights, separable or not, that is bound but never read. */
export type StandIn = (separable: boolean) => ImageView;

function weightsOfShape(separable: boolean, standIn: StandIn): Form['pick'] {
  const other = standIn(separable);
  return ({ view }) => (weightStates.get(view!)?.separable === separable ? view : other);
}

/** GLSL whose `vec4 enter(uvec4 elements, …)` does what the call's instruction does. */
export function writeRoutine(call: Call, support: Support, hidden: HiddenBindings, standIn: StandIn): string {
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
    const provideImage = (macro: string, glslType: string, pick: Form['pick']): void =>
      provide(macro, image, imageElement, { glslType, pick, descriptorType: path.descriptorTypes[role] });
    if (role === 'weights') {
      provideImage(`${name}_IMAGE`, 'texture2DArray', weightsOfShape(false, standIn));
      provideImage(`${name}_IMAGE_1D`, 'texture1DArray', weightsOfShape(true, standIn));
    } else {
      provideImage(`${name}_IMAGE`, 'texture2D', ({ view }) => view);
    }
    provide(`${name}_SAMPLER`, sampler, samplerElement, {
      glslType: 'sampler',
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
