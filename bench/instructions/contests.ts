// Each contest is two bodies for `vec4 colourAt(ivec2 at)`. The loops have constant sizes and, where they can, constant
// weights, so that the driver may unroll them.
import type { Device, SamplerOptions, WeightViewOptions } from 'scoria';

export interface Contest {
  readonly title: string;
  readonly instruction: string;
  readonly loop: string;
  readonly inFragment?: boolean;
  readonly format?: 'r8unorm' | 'rgba8unorm';
  readonly sampler?: SamplerOptions;
  readonly kernel?: WeightViewOptions;
  /** For the loop, where constants will not do. */
  readonly weights?: Float32Array;
}

const SOURCE = 'sampler2D(source, state)';
const weightedAt = (point: string): string =>
  `return textureWeightedQCOM(${SOURCE}, ${point}, sampler2DArray(kernel, state));`;
const constants = (name: string, values: ArrayLike<number>): string =>
  `const float ${name}[] = float[](${Array.from(values, (value) => value.toExponential(8)).join(', ')});`;
const sumOver = (side: number, term: string): string =>
  `vec4 sum = vec4(0); for (int y = 0; y < ${side}; y++) for (int x = 0; x < ${side}; x++) sum += ${term};`;

/** Weights that differ, none of them zero, and sum to about one. */
function uneven(count: number): number[] {
  return Array.from({ length: count }, (_, at) => (0.5 + ((at * 7) % 11) / 10) / count);
}

function weighted(side: number, separable = false): Contest {
  const centre = side >> 1;
  const values = uneven(separable ? side : side ** 2);
  const weights = separable ? { horizontal: values, vertical: values } : values;
  const weight = separable ? 'W[x] * W[y]' : `W[y * ${side} + x]`;
  return {
    title: `weighted ${side}x${side}${separable ? ', separable' : ''}`,
    kernel: {
      filterSize: { width: side, height: side },
      filterCenter: { x: centre, y: centre },
      numPhases: 1,
      weights,
    },
    instruction: weightedAt('vec2(at) + 0.5'),
    loop: `${constants('W', values)} ${sumOver(side, `${weight} * fetch(at + ivec2(x, y) - ${centre})`)} return sum;`,
  };
}

/** Enlarges by 8/3, with 16 phases a side. */
function phased(name: string, kernel: WeightViewOptions): Contest {
  const { weights, filterSize, filterCenter } = kernel;
  const side = filterSize.width;
  const point = '(vec2(at) + 0.5) * 0.375';
  const weight =
    'horizontal' in weights
      ? `weights[phase.x * ${side} + x] * weights[phase.y * ${side} + y]`
      : `weights[(phase.y * 16 + phase.x) * ${side ** 2} + y * ${side} + x]`;
  return {
    title: `weighted ${side}x${side}, 256 phases, ${name}`,
    kernel,
    weights: Float32Array.from('horizontal' in weights ? weights.horizontal : weights),
    instruction: weightedAt(point),
    loop: `vec2 u = ${point};
      ivec2 first = ivec2(floor(u)) - ${filterCenter.x}, phase = ivec2(fract(u - 0.5) * 16);
      ${sumOver(side, `${weight} * fetch(first + ivec2(x, y))`)} return sum;`,
  };
}

function box(side: number): Contest {
  return {
    title: `box ${side}x${side}`,
    instruction: `return textureBoxFilterQCOM(${SOURCE}, vec2(at) + ${side % 2 ? 0.5 : 0}, vec2(${side}));`,
    loop: `${sumOver(side, `fetch(at + ivec2(x, y) - ${side >> 1})`)} return sum / ${side ** 2};`,
  };
}

/** Each pixel tries one offset of its 32x32 tile's block. */
const BLOCKS = `${SOURCE}, uvec2(at), sampler2D(reference, state), uvec2(at >> 1 & ~15)`;
const differenceAt = (target: string): string =>
  `(texelFetch(reference, (at >> 1 & ~15) + ivec2(x, y), 0) - fetch(${target} + ivec2(x, y)))`;

function match(metric: 'SAD' | 'SSD', side: number, format: Contest['format']): Contest {
  const error = metric === 'SAD' ? `abs${differenceAt('at')}` : `pow(abs${differenceAt('at')}, vec4(2))`;
  const colour = (sum: string): string => (format === 'r8unorm' ? `vec4(${sum}.x)` : sum);
  return {
    title: `block match ${metric} ${side}x${side}, ${format}`,
    format,
    instruction: `return ${colour(`textureBlockMatch${metric}QCOM(${BLOCKS}, uvec2(${side}))`)} / ${side ** 2};`,
    loop: `${sumOver(side, error)} return ${colour('sum')} / ${side ** 2};`,
  };
}

function gather(side: number): Contest {
  const errors = [0, 1, 2, 3].map((step) => `abs${differenceAt(`at + ivec2(${step}, 0)`)}.x`);
  return {
    title: `block match gather ${side}x${side}`,
    format: 'r8unorm',
    instruction: `return textureBlockMatchGatherSADQCOM(${BLOCKS}, uvec2(${side})) / ${side ** 2};`,
    loop: `${sumOver(side, `vec4(${errors.join(', ')})`)} return sum / ${side ** 2};`,
  };
}

function window(side: number, reach: number): Contest {
  return {
    title: `block match ${side}x${side} in a window of ${reach}x${reach}`,
    format: 'r8unorm',
    sampler: { blockMatchWindow: { windowExtent: { width: reach, height: reach } } },
    instruction: `return vec4(textureBlockMatchWindowSADQCOM(${BLOCKS}, uvec2(${side})).x / ${side ** 2});`,
    loop: `float best = 1e9;
      for (int v = 0; v < ${reach}; v++) for (int u = 0; u < ${reach}; u++) {
        ${sumOver(side, `abs${differenceAt('at + ivec2(u, v)')}`)}
        best = min(best, sum.x);
      }
      return vec4(best / ${side ** 2});`,
  };
}

function inFragmentShader(contest: Contest): Contest {
  return { ...contest, title: `${contest.title}, fragment`, inFragment: true };
}

export function contestsFor({ imageProcessing: { kernels } }: Device): Contest[] {
  const numPhases = 256;
  const lanczos = phased('separable', kernels.lanczos({ numPhases }));
  const radial = kernels.fromFunction2d({ numPhases, radius: 2, weight: (x, y) => Math.exp(-x * x - y * y) });
  return [
    ...[2, 3, 4, 5, 7, 9, 15, 31].map((side) => weighted(side)),
    ...[3, 7, 15].map((side) => weighted(side, true)),
    lanczos,
    phased('2D', radial),
    ...[2, 3, 7, 16].map(box),
    ...[4, 8, 16].map((side) => match('SAD', side, 'r8unorm')),
    match('SSD', 8, 'rgba8unorm'),
    gather(8),
    window(4, 4),
    window(8, 6),
    ...[weighted(3), weighted(7), lanczos, box(3), box(7), match('SAD', 8, 'r8unorm')].map(inFragmentShader),
  ];
}
