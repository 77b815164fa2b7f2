// Reads the SPIR-V that reaches a driver, with nothing of scoria's, and checks the part of rules 06979 to 06990 that a
// module can show. rules.js covers the rest: the samplers' settings (06986, 06987) and the sizes (06988, 06989).
import assert from 'node:assert/strict';

const [TYPE_IMAGE, FUNCTION, VARIABLE, LOAD, ACCESS_CHAIN, DECORATE, SAMPLED_IMAGE, LABEL] = [
  25, 54, 59, 61, 65, 71, 86, 248,
];
const [WEIGHTED, BOX, SSD, SAD] = [4480, 4481, 4482, 4483];
const [NON_UNIFORM, WEIGHT_TEXTURE, BLOCK_MATCH_TEXTURE] = [5300, 4487, 4488];
const UNIFORM_CONSTANT = 0;
const DIM_2D = 1;

/** Each instruction as its opcode, and then its other words. */
export function instructionsOf(words) {
  const instructions = [];
  for (let at = 5; at < words.length; at += words[at] >>> 16) {
    instructions.push([words[at] & 0xffff, ...words.subarray(at + 1, at + (words[at] >>> 16))]);
  }
  return instructions;
}

/** Gives the number of instructions that it checked. `mayDiverge` is for a shader that itself says nonuniformEXT. */
export function checkModule(words, mayDiverge) {
  const all = instructionsOf(words);
  const made = (opcode, id) =>
    all.find(([op, first, second]) => op === opcode && (op === TYPE_IMAGE ? first : second) === id);
  const decorated = (id, decoration) =>
    all.some(([op, target, kind]) => op === DECORATE && target === id && kind === decoration);

  /** A handle that comes straight from one variable is as uniform as the index that the caller chose. */
  function handleOf(id) {
    const [, type, , pointer] = made(LOAD, id);
    const variable = made(ACCESS_CHAIN, pointer)?.[3] ?? pointer;
    assert.equal(made(VARIABLE, variable)[3], UNIFORM_CONSTANT, '06980, 06983: the storage class');
    assert.ok(mayDiverge || !decorated(id, NON_UNIFORM), '06979, 06982, 06990: a handle is not uniform');
    return { type, variable };
  }
  function pairOf(id) {
    const [image, sampler] = made(SAMPLED_IMAGE, id).slice(3).map(handleOf);
    return { image, sampler };
  }
  function checkImage({ type, variable }, arrayed, decoration, rules) {
    assert.deepEqual(
      made(TYPE_IMAGE, type).slice(3, 8),
      [DIM_2D, 0, arrayed, 0, 1],
      `${rules[0]}: Dim, Depth, Arrayed, MS and Sampled`,
    );
    assert.ok(decorated(variable, decoration), `${rules[1]}: the decoration`);
  }

  let [blocks, checked] = [0, 0];
  for (const [op, , , first, , second] of all) {
    if (op === FUNCTION) blocks = 0;
    if (op === LABEL) blocks++;
    if (![WEIGHTED, BOX, SSD, SAD].includes(op)) continue;
    checked++;
    assert.equal(blocks, 1, "06979, 06982, 06990: scoria's routine has a branch before the instruction");
    const { image, sampler } = pairOf(first);
    if (op === WEIGHTED) checkImage(pairOf(second).image, 1, WEIGHT_TEXTURE, ['06980', '06981']);
    if (op !== SSD && op !== SAD) continue;
    const reference = pairOf(second);
    for (const each of [image, reference.image]) checkImage(each, 0, BLOCK_MATCH_TEXTURE, ['06983', '06984']);
    assert.equal(sampler.variable, reference.sampler.variable, '06985: one sampler');
  }
  return checked;
}
