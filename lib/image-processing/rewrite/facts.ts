// Emulation cannot see a view's or a sampler's settings from the shader, so they are passed in a uniform block.
import { type Descriptor, FORMATS } from '../../core/index.js';
import { samplerStates } from '../samplers.js';
import { weightStates } from '../views.js';

const WORDS = 16;
const REDUCTIONS = { 'weighted-average': 0, min: 1, max: -1 };

function factsOf({ view, sampler }: Descriptor): (number | boolean | undefined)[] {
  const weight = view && weightStates.get(view);
  const state = sampler && samplerStates.get(sampler);
  const window = state?.window;
  return [
    ...[weight?.filterSize.width, weight?.filterSize.height, weight?.filterCenter.x, weight?.filterCenter.y],
    ...[state?.border[0], state?.border[1], window?.windowExtent.width, window?.windowExtent.height],
    ...[view?.image.width, view?.image.height].map((size) => size && Math.max(size >> view!.range.mipLevel, 1)),
    ...[weight && Math.log2(weight.numPhases) / 2, weight?.separable, view && FORMATS[view.format].channels],
    ...[state?.unnormalized, state && REDUCTIONS[state.reduction], window?.windowCompareMode === 'max'],
  ];
}

/** An array of the struct in facts.glsl. */
export function packFacts(descriptors: readonly Descriptor[]): Int32Array {
  const words = new Int32Array(descriptors.length * WORDS);
  for (const [index, descriptor] of descriptors.entries()) {
    words.set(
      factsOf(descriptor).map((fact) => Number(fact ?? 0)),
      index * WORDS,
    );
  }
  return words;
}
