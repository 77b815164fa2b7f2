// Random passes that mix every kind of draw, beside a model of their pixels and counts.
import assert from 'node:assert/strict';
import { ValidationError } from 'scoria';
import { fragmentOf, glsl, range } from '../core/support.js';
import { meshShader, SPLITTING_DRAWS } from '../drawing/support.js';
import { useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { Dice, fuzz, HOSTILE, spoil, stepsOf } from './support.js';

const WIDTH = 8;
const PUSH = 'layout(push_constant) uniform Push { uint value; };';
const corner = (i) => `vec4(vec2[](vec2(-1), vec2(3, -1), vec2(-1, 3))[${i}], 0, 1)`;
const VERTEX = glsl(`void main() { gl_Position = ${corner('gl_VertexIndex')}; }`);
const MESH = meshShader(
  'layout(triangles, max_vertices = 3, max_primitives = 1) out;',
  `SetMeshOutputsEXT(3, 1);
  for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = ${corner('i')};
  gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);`,
);
const INPUT = `${PUSH} layout(input_attachment_index = 0, binding = 0) uniform usubpassInput last;`;
const TOTAL = `${PUSH} layout(binding = 1) buffer Total { uint total; };`;

/** `effect` is what one triangle does to a pixel. `once` is for those whose triangles would race within a draw. */
const KINDS = [
  { options: {}, effect: (_, value) => value },
  { feature: 'logicOp', options: { logicOp: 'xor' }, effect: (old, value) => old ^ value },
  {
    feature: 'meshShader',
    options: { vertex: undefined, mesh: MESH, logicOp: 'xor' },
    effect: (old, value) => old ^ value,
  },
  {
    feature: 'fragmentStoresAndAtomics',
    options: { fragment: fragmentOf('uint', 'value + 0u * atomicAdd(total, 1u)', TOTAL) },
    effect: (_, value) => value,
  },
  {
    feature: 'dynamicRenderingLocalRead',
    options: { fragment: fragmentOf('uint', 'subpassLoad(last).r * 3u + value', INPUT), inputAttachments: [1] },
    effect: (old, value) => old * 3 + value,
    once: true,
  },
];

describe('random draws of every kind', () => {
  const t = useDeviceWith('meshShader', 'dynamicRenderingLocalRead', 'indexTypeUint8');

  async function createTools() {
    const { gpu } = t;
    const words = (...values) => t.createBuffer({ data: Uint32Array.from(values) });
    const create = async (kind) => {
      const { fragment = fragmentOf('uint', 'value', PUSH) } = kind.options;
      const options = { vertex: VERTEX, ...kind.options, targets: [null, { format: 'r32uint' }] };
      const pipeline = await gpu.createGraphicsPipeline({
        ...options,
        fragment: fragment.replace('location = 0', 'location = 1'),
      });
      return { ...kind, pipeline };
    };
    return {
      kinds: await Promise.all(KINDS.filter(({ feature }) => !feature || gpu.features.has(feature)).map(create)),
      Total: words(0),
      numbers: words(0, 1, 2, 3),
      vertices: words(...range(3).flatMap(() => [3, 1, 0, 0])),
      indexed: words(...range(3).flatMap(() => [3, 1, 0, 0, 0])),
      groups: words(...Array(9).fill(1)),
      indices: gpu.features.has('indexTypeUint8') ? [words(0x02_0100), 'uint8'] : [words(0, 1, 2), 'uint32'],
    };
  }

  /** A method of the pass and its arguments, which draw so many triangles. */
  function drawOf(dice, tools, ofMeshes, triangles) {
    const { numbers: buffer } = tools;
    const count = dice.pick([triangles, { buffer, offset: triangles * 4 }, { buffer, offset: 12, max: triangles }]);
    if (ofMeshes)
      return dice.oneIn(2) ? ['drawMeshTasks', triangles] : ['drawMeshTasksIndirect', tools.groups, 0, count];
    return dice.pick([
      ['draw', 3, triangles],
      ['drawIndirect', tools.vertices, 0, count],
      ['drawIndexedIndirect', tools.indexed, 0, count],
    ]);
  }

  /** Returns the samples that pass. `frame` has the model's steps, and the samples by label. */
  function recordDraws(pass, dice, tools, frame, depth) {
    let samples = 0;
    for (let left = dice.below(5); left > 0; left--) {
      if (depth < 2 && dice.oneIn(4)) {
        const label = `${depth} ${dice.below(2)}`;
        pass.count(label, () => {
          const inner = recordDraws(pass, dice, tools, frame, depth + 1);
          frame.samples[label] = (frame.samples[label] ?? 0) + inner;
          samples += inner;
        });
        continue;
      }
      const { pipeline, options, effect, once } = dice.pick(tools.kinds);
      const [x, width, value, triangles] = [
        dice.below(WIDTH),
        dice.below(WIDTH),
        dice.below(1000),
        once ? 1 : 1 + dice.below(3),
      ];
      const [misuses, isHostile] = [dice.oneIn(10) && t.gpu.features.has('meshShader'), dice.oneIn(10)];
      const [method, ...args] = drawOf(dice, tools, Boolean(options.mesh) !== misuses, triangles);
      pass.setPipeline(pipeline);
      if (options.fragment?.includes('Total')) pass.bind({ Total: tools.Total });
      pass.setScissorRect(x, 0, width, 1);
      pass.push({ value });
      frame.counts[misuses || isHostile ? 'refused' : 'accepted']++;
      if (misuses || isHostile) {
        assert.throws(
          () => pass[method](...(isHostile ? spoil(args, dice.pick(HOSTILE), dice) : args)),
          ValidationError,
        );
        continue;
      }
      if (options === KINDS[0].options && dice.oneIn(30)) for (let i = 0; i < SPLITTING_DRAWS; i++) pass.draw(3, 0);
      pass[method](...args);
      const columns = range(WIDTH).filter((column) => column >= x && column < x + width);
      samples += columns.length * triangles;
      frame.steps.push((pixels) => {
        for (let i = 0; i < triangles; i++)
          for (const column of columns) pixels[column] = effect(pixels[column], value);
      });
    }
    return samples;
  }

  function recordFrame(cmd, dice, tools, image, frame) {
    for (let passes = 1 + dice.below(3); passes > 0; passes--) {
      const [clear, discard] = [dice.oneIn(2) ? [dice.below(9), 0, 0, 0] : undefined, dice.oneIn(3)];
      if (clear) frame.steps.push((pixels) => pixels.fill(clear[0]));
      cmd.render({ color: [null, { image, clear, discard }] }, (pass) => {
        pass.setIndexBuffer(...tools.indices);
        recordDraws(pass, dice, tools, frame, 0);
      });
      if (discard) frame.steps.push((pixels) => pixels.fill(0));
    }
  }

  it("give the model's pixels and counts, and cause no validation message", async function () {
    for (const feature of ['pipelineStatisticsQuery', 'drawIndirectCount']) needFeature(this, t.gpu, feature);
    const tools = await createTools();
    await fuzz(
      this,
      t,
      stepsOf({ submit: 3, createList: 1, submitList: 3, read: 3 }, 10),
      60,
      async (steps, counts) => {
        const image = t.gpu.createImage({ width: WIDTH, height: 1, format: 'r32uint' });
        const [pixels, lists, checks] = [new Uint32Array(WIDTH), [], []];
        const submit = (commands, frame) => {
          const samplesOf = (result) =>
            Object.fromEntries(Object.entries(result.counts).map(([label, each]) => [label, each.samplesPassed]));
          checks.push([t.gpu.submit(commands).then(samplesOf), frame.samples]);
          for (const step of frame.steps) step(pixels);
        };
        for (const { kind, seed } of [...steps, { kind: 'read' }]) {
          const [dice, frame] = [new Dice(seed), { steps: [], samples: {}, counts }];
          const record = (cmd) => recordFrame(cmd, dice, tools, image, frame);
          if (kind === 'submit') submit(record, frame);
          else if (kind === 'createList') lists.push([t.gpu.createCommandList(record), frame]);
          else if (kind === 'read') checks.push([image.read().then(({ data }) => [...data]), [...pixels]]);
          else if (lists.length > 0) submit(...dice.pick(lists));
        }
        for (const each of [image, ...lists.map(([list]) => list)]) each.dispose();
        assert.deepEqual(
          await Promise.all(checks.map(([actual]) => actual)),
          checks.map(([, expected]) => expected),
        );
      },
    );
  });
});
