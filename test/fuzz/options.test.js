// Random calls over every format, shape and state. Unlike model.test.js, it checks only that each is valid or refused.
import { ScoriaError } from 'scoria';
import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { Dice, fuzz, HOSTILE, spoil, stepsOf } from './support.js';

const COMMON_FORMATS = [
  'rgba8unorm',
  'rgba8unorm-srgb',
  'r32uint',
  'r32float',
  'rg16sint',
  'depth32float',
  'depth32float-stencil8',
  'stencil8',
  'bc1-rgba-unorm',
  'rg32uint',
];
const SAME_BLOCKS = { 'bc1-rgba-unorm': 'rg32uint', rg32uint: 'bc1-rgba-unorm' };
const DIMENSIONS = ['1d', '1d-array', '2d', '2d-array', '3d', 'cube', 'cube-array'];
const ODD = [...HOSTILE, null, undefined, 0, true, {}, 2 ** 32 - 1, 10n];

/** An object with some of these keys, each with one of its choices. */
function some(dice, choices, odds = 3) {
  return Object.fromEntries(
    Object.entries(choices).flatMap(([key, list]) => (dice.oneIn(odds) ? [[key, dice.pick(list)]] : [])),
  );
}

const PLACE = { mipLevel: [0, 1, 2], layer: [0, 1, 5] };
const ORIGIN = { ...PLACE, x: [0, 1, 4], y: [0, 1, 4], z: [0, 1] };
const REGION = {
  ...ORIGIN,
  width: [1, 4, 8],
  height: [1, 4],
  depth: [1, 2],
  layers: [1, 2],
  aspect: ['depth', 'stencil'],
};
const SAMPLER = {
  filter: ['nearest', 'linear'],
  mipmapFilter: ['nearest', 'linear'],
  addressMode: ['repeat', 'clamp-to-border'],
  borderColor: ['opaque-white'],
  compare: ['less'],
  maxAnisotropy: [1, 4],
  unnormalizedCoordinates: [true],
  reduction: ['min'],
  lodMinClamp: [0, 1],
  lodBias: [-1],
};

const kindOf = (format) => (/uint|^stencil/.test(format) ? 'u' : format.endsWith('sint') ? 'i' : '');
const isDepth = (format) => /^depth|^stencil/.test(format);

function imageOptions(dice, formats) {
  const format = dice.pick(dice.oneIn(4) ? formats : COMMON_FORMATS);
  const side = dice.pick([4, 4, 8, 5]);
  const shape = dice.pick([
    {},
    {},
    {},
    { samples: 4 },
    { layers: 2, samples: 4 },
    { layers: 6 },
    { depth: 2 },
    { dimension: 'cube' },
    { dimension: 'cube', layers: 12 },
    { dimension: '1d', height: 1 },
    { dimension: '1d', height: 1, layers: 2 },
  ]);
  const usage = [[], ['sampled'], ['storage'], ['attachment'], ['sampled', 'attachment']];
  const more = some(dice, { usage, uninitialized: [true], viewFormats: COMMON_FORMATS.map((each) => [each]) }, 6);
  return { width: side, height: side, format, ...shape, ...some(dice, { mipLevels: [2, 'all'] }), ...more };
}

function readerOf(dice, { format, dimension, samples, layers }) {
  const type =
    samples > 1 ? '2DMS' : { '1d': '1D', '2d': '2D', '3d': '3D', cube: 'Cube' }[dimension.replace('-array', '')];
  const array = dimension.endsWith('array') || layers > (dimension === 'cube' ? 6 : 1) ? 'Array' : '';
  const axes = { '1D': 1, '2D': 2, '2DMS': 2, '3D': 3, Cube: 3 }[type] + (array ? 1 : 0);
  const zero = (prefix, count) => (count === 1 ? '0' : `${prefix}vec${count}(0)`);
  const name = (base) => `uniform ${kindOf(format)}${base}${type}${array}`;
  const sampled =
    samples > 1 ? `texelFetch(image, ${zero('i', axes)}, 0)` : `textureLod(image, ${zero('', axes)}, 0.0)`;
  const [declaration, statement] = dice.pick([
    [name('sampler'), `result = ${sampled}.r`],
    [name('sampler'), `result = ${sampled}.r`],
    ['uniform sampler2DShadow', 'result = textureLod(image, vec3(0), 0.0)'],
    [
      `writeonly ${name('image')}`,
      `imageStore(image, ${zero('i', Math.min(axes, 3))}, ${samples > 1 ? '0, ' : ''}${kindOf(format)}vec4(1))`,
    ],
  ]);
  const shader = `#version 460
    layout(binding = 0) ${declaration} image;
    layout(binding = 1) buffer Out { float result; };
    void main() { ${statement}; }`;
  return { shader, stores: statement.startsWith('imageStore') };
}

describe('random options for every format and shape', () => {
  const t = useValidatedDevice();
  const pipelines = new Map();
  const cached = (create, options) => {
    const key = JSON.stringify(options);
    if (!pipelines.has(key)) pipelines.set(key, t.gpu[create](options));
    return pipelines.get(key);
  };

  function stepsFor(made, counts) {
    const { gpu } = t;
    const call = async (dice, object, method, ...args) => {
      const result = await object[method](...(dice.oneIn(12) ? spoil(args, dice.pick(ODD), dice) : args));
      counts.accepted++;
      if (result?.dispose) made.push(result);
      return result;
    };
    const command = (dice, method, ...args) =>
      call(dice, { submit: (...given) => gpu.submit((cmd) => cmd[method](...given)) }, 'submit', ...args);
    const image = async (dice, like = {}) => {
      const images = made.filter(
        (each) => each.mipLevels && Object.entries(like).every(([key, value]) => each[key] === value),
      );
      if (images.length > 0 && dice.oneIn(2)) return dice.pick(images);
      return call(dice, gpu, 'createImage', { ...imageOptions(dice, Object.keys(gpu.adapter.formats)), ...like });
    };
    const imageOrView = async (dice, like) => {
      const chosen = await image(dice, like);
      const options = {
        ...PLACE,
        dimension: DIMENSIONS,
        mipLevels: [1, 2],
        layers: [1, 6],
        aspect: REGION.aspect,
        swizzle: ['bgra', 'rrr1', 'rgba'],
        format: COMMON_FORMATS,
      };
      return dice.oneIn(3) ? call(dice, chosen, 'createView', some(dice, options, 5)) : chosen;
    };
    const region = (dice) => some(dice, REGION, 7);
    const buffer = (dice) => call(dice, gpu, 'createBuffer', { size: dice.pick([7, 8192, 8192]) });

    return {
      async roundTrip(dice) {
        const [chosen, part] = [await image(dice), region(dice)];
        await call(dice, chosen, 'write', (await call(dice, chosen, 'read', part)).data, part);
      },
      async between(dice) {
        const source = await image(dice);
        const target = await image(
          dice,
          dice.oneIn(3)
            ? {}
            : { format: dice.oneIn(2) ? source.format : (SAME_BLOCKS[source.format] ?? source.format) },
        );
        const method = source.samples > 1 ? dice.pick(['resolve', 'copyImage']) : dice.pick(['copyImage', 'blit']);
        const rest =
          method === 'blit'
            ? {
                to: region(dice),
                ...some(dice, { filter: SAMPLER.filter, flipX: [true], flipY: [true], flipZ: [true] }),
              }
            : { to: some(dice, ORIGIN, 7) };
        await command(dice, method, source, target, { from: region(dice), ...rest });
      },
      async withBuffer(dice) {
        const pair = [await image(dice), await buffer(dice)];
        const part = { ...region(dice), ...some(dice, { offset: [1, 2, 4, 16] }) };
        await (dice.oneIn(2)
          ? command(dice, 'copyImageToBuffer', ...pair, part)
          : command(dice, 'copyBufferToImage', ...pair.reverse(), part));
      },
      async clear(dice) {
        const chosen = await image(dice);
        const value = isDepth(chosen.format) ? some(dice, { depth: [0.5], stencil: [3] }, 2) : [1, 0, 1, 1];
        await (dice.oneIn(3)
          ? command(dice, 'generateMipmaps', chosen)
          : command(dice, 'clearImage', chosen, value, some(dice, PLACE)));
      },
      async sample(dice) {
        const chosen = await imageOrView(dice);
        const { format, dimension, layers, samples = chosen.image.samples } = chosen;
        const { shader, stores } = readerOf(dice, { format, dimension, layers, samples });
        // The layer holds texelFetch to the rules of filtering, which do not apply to it.
        const filtering = samples > 1 ? {} : some(dice, SAMPLER, 6);
        const value = stores ? chosen : { image: chosen, sampler: await call(dice, gpu, 'createSampler', filtering) };
        const bind = { image: value, Out: await buffer(dice) };
        await command(dice, 'dispatch', await cached('createComputePipeline', { shader }), { groups: 1, bind });
      },
      async render(dice) {
        const first = await imageOrView(dice);
        const { width, height, samples } = first.image ?? first;
        const all = dice.oneIn(2) ? [first] : [first, await imageOrView(dice, { width, height, samples })];
        const [options, state] = [{ color: [] }, { vertex: FULL_SCREEN, samples, targets: [] }];
        let [outputs, statements] = ['', ''];
        for (const each of all) {
          const { format } = each;
          const resolve =
            samples > 1 && dice.oneIn(2) ? await imageOrView(dice, { width, height, format, samples: 1 }) : undefined;
          const attachment = { image: each, resolve, ...some(dice, PLACE, 10), ...some(dice, { discard: [true] }) };
          if (isDepth(format)) {
            options.depth = { ...attachment, ...some(dice, { clear: [1], clearStencil: [1], readOnly: [true] }) };
            state.depthStencil = {
              format,
              ...some(
                dice,
                { depthWriteEnabled: [false], stencilFront: [{ passOp: 'replace' }], depthBias: ['dynamic', 1] },
                2,
              ),
            };
          } else {
            if (dice.oneIn(5)) for (const list of [options.color, state.targets]) list.push(null);
            const location = options.color.push({ ...attachment, ...some(dice, { clear: [[1, 0, 1, 1]] }) }) - 1;
            state.targets.push({ format, ...some(dice, { blend: [{ color: { dstFactor: 'one' } }] }, 6) });
            outputs += `layout(location = ${location}) out ${kindOf(format)}vec4 out${location};`;
            statements += `out${location} = ${kindOf(format)}vec4(1);`;
          }
        }
        // Compiling is slow, so most passes only clear and resolve.
        if (!dice.oneIn(4)) return command(dice, 'render', options);
        const pipeline = await cached('createGraphicsPipeline', {
          ...state,
          ...some(dice, { logicOp: ['xor'], minSampleShading: [0.5] }, 5),
          fragment: `#version 460\n${outputs} void main() { ${statements} }`,
        });
        await command(dice, 'render', options, (pass) => {
          pass.setPipeline(pipeline);
          pass.draw(3);
        });
      },
    };
  }

  it("give a result or one of scoria's errors, and cause no validation message", async function () {
    const weights = { roundTrip: 2, between: 4, withBuffer: 2, clear: 2, sample: 3, render: 4 };
    await fuzz(this, t, stepsOf(weights, 12), 300, async (list, counts) => {
      const made = [];
      const steps = stepsFor(made, counts);
      for (const { kind, seed } of list) {
        await steps[kind](new Dice(seed)).catch((error) => {
          if (!(error instanceof ScoriaError)) throw error;
          counts.refused++;
        });
      }
      for (const each of made) each.dispose();
    });
  });
});
