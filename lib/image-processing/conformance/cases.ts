// Random cases for each instruction. Every coordinate is exact in the 8 fractional bits that hardware keeps.
import { type Bindings, FORMATS, type Image, type ImageUsage, type SamplerOptions } from '../../core/index.js';
import type { ImageOperation } from '../../shader/index.js';
import { assumedRule } from '../phase-rule.js';
import type { WeightViewOptions } from '../types.js';
import { GATHERED_CHANNEL, type Harness, type Point, type Vec2 } from './harness.js';
import * as reference from './reference.js';
import type { Subject } from './subjects.js';

interface Case {
  /** The case's options, for the report. */
  readonly settings: string;
  readonly bind: Bindings;
  readonly points: readonly Point[];
  readonly expected: readonly (readonly number[])[];
}

type Format = 'r8unorm' | 'rg8unorm' | 'rgba8unorm' | 'r16float' | 'rgba16float';
type Sampling = Pick<reference.Texture, 'border' | 'reduction'>;

const POINTS = 16;
const USUAL_SIDE = 9;
const LARGEST_SIDE = 64;
const UNORM: readonly Format[] = ['r8unorm', 'rg8unorm', 'rgba8unorm'];
const FILTERED: readonly Format[] = [...UNORM, 'r16float', 'rgba16float'];
const WITH_GREEN = FILTERED.filter((format) => FORMATS[format].channels > 1);

export class Cases {
  #state = 1;

  constructor(private readonly harness: Harness) {}

  /** The first case of each kind has the largest size. */
  make(subject: Subject, index: number): Case {
    if ('mode' in subject) return this.#gather(subject.mode);
    const { operation, separable } = subject;
    const size = index === 0 ? LARGEST_SIDE : USUAL_SIDE;
    if (operation.kind === 'weighted') return this.#weighted(separable, size);
    return operation.kind === 'box' ? this.#box(size) : this.#blockMatch(operation, size);
  }

  /** From 0 to one less than `count`, by Park and Miller's generator. */
  #below(count: number): number {
    this.#state = (this.#state * 48271) % 0x7fff_ffff;
    return this.#state % count;
  }

  #oneOf<T>(choices: readonly T[]): T {
    return choices[this.#below(choices.length)];
  }

  #sizeUpTo(largest: number): Vec2 {
    return largest > USUAL_SIDE ? [largest, largest] : [1 + this.#below(largest), 1 + this.#below(largest)];
  }

  /** The largest size always sums, since the minimum or maximum of so many texels would hide a wrong one. */
  #sampling(largest: number, border = this.#below(2) === 0): Sampling {
    const reduces = largest === USUAL_SIDE && this.#below(2) === 0;
    return { border, reduction: reduces ? this.#oneOf(['min', 'max'] as const) : 'weighted-average' };
  }

  #texture([width, height]: Vec2, format: Format, sampling: Sampling, usage: ImageUsage): [reference.Texture, Image] {
    const { channels, half } = FORMATS[format];
    const codes = Array.from({ length: width * height * channels }, () => this.#below(256));
    const values = codes.map((code) => (half ? code / 64 - 2 : code / 255));
    const data = half ? Float32Array.from(values) : Uint8Array.from(codes);
    const image = this.harness.gpu.createImage({ width, height, format, data, usage: [usage] });
    return [{ width, height, channels, values, ...sampling }, this.harness.keep(image)];
  }

  #sampler({ border, reduction }: Sampling, options: SamplerOptions): [SamplerOptions, Bindings] {
    const all = { addressMode: border ? 'clamp-to-border' : 'clamp-to-edge', reduction, ...options } as const;
    return [all, { state: this.harness.keep(this.harness.gpu.createSampler({ imageProcessing: true, ...all })) }];
  }

  #filtered(
    sampling: Sampling,
    extra: object,
    size: Vec2,
    expect: (texture: reference.Texture, at: Vec2) => number[],
    imageProcessing = true,
  ): Case {
    const format = this.#oneOf(imageProcessing ? FILTERED : WITH_GREEN);
    const extent = [2 ** this.#below(6), 2 ** this.#below(6)] as const;
    const [texture, first] = this.#texture(extent, format, sampling, 'sampled');
    const unnormalizedCoordinates = imageProcessing && this.#below(2) === 0;
    const [options, bind] = this.#sampler(sampling, { unnormalizedCoordinates, imageProcessing });
    // Odd 128ths lie on the boundary of no phase.
    const coordinate = (side: number): number => (2 * this.#below(64 * (side + 4)) + 1) / 128 - 2;
    const texels = Array.from({ length: POINTS }, (): Vec2 => [coordinate(extent[0]), coordinate(extent[1])]);
    const [scaleX, scaleY] = unnormalizedCoordinates ? [1, 1] : extent;
    return {
      settings: JSON.stringify({ format, extent, ...options, ...extra }),
      bind: { ...bind, first },
      points: texels.map(([u, v]) => ({ at: [u / scaleX, v / scaleY], size })),
      expected: texels.map((at) => expect(texture, at)),
    };
  }

  #weighted(separable: boolean, largest: number): Case {
    const { gpu } = this.harness;
    const sampling = this.#sampling(largest);
    const [width, height] = this.#sizeUpTo(largest);
    const phaseRule = assumedRule(gpu.imageProcessing.phaseRule);
    const phases = 2 ** this.#below(largest > USUAL_SIDE ? 2 : 6);
    // Weights that are mostly positive keep the result's scale near that of its terms, as real kernels do.
    const weight = (at: number, taps: number): number =>
      sampling.reduction === 'weighted-average'
        ? (this.#below(80) - 16) / 2 ** (4 + Math.ceil(Math.log2(taps)))
        : Number(at % taps === 0 || this.#below(2) === 0);
    const list = (count: number, taps: number): number[] =>
      Array.from({ length: count * taps }, (_, at) => weight(at, taps));
    const shape = {
      filterSize: { width, height },
      filterCenter: { x: this.#below(width), y: this.#below(height) },
      numPhases: phases ** 2,
    };
    const weights = separable
      ? { horizontal: list(phases, width), vertical: list(phases, height) }
      : list(phases ** 2, width * height);
    const kernel: WeightViewOptions = { ...shape, weights, phaseRule };
    const made = this.#filtered(sampling, shape, [1, 1], (texture, at) =>
      reference.weighted(texture, at, kernel, phaseRule),
    );
    return { ...made, bind: { ...made.bind, second: this.harness.keep(gpu.createWeightView(kernel)) } };
  }

  #box(largest: number): Case {
    const [width, height] = this.#sizeUpTo(largest).map((side) =>
      side === LARGEST_SIDE ? side : side + this.#below(4) / 4,
    );
    const size = [width, height] as const;
    return this.#filtered(this.#sampling(largest), { size }, size, (texture, at) => reference.box(texture, at, size));
  }

  /** The gathers take an ordinary sampler, with normalised coordinates. */
  #gather(mode: reference.GatherMode): Case {
    const sampling = { border: this.#below(2) === 0, reduction: 'weighted-average' } as const;
    const expect = (texture: reference.Texture, at: Vec2): number[] =>
      reference.gatherTexels(texture, at, mode, GATHERED_CHANNEL);
    return this.#filtered(sampling, {}, [1, 1], expect, false);
  }

  #blockMatch({ kind, squared = false }: ImageOperation, largest: number): Case {
    // Drivers take only the border for version 2.
    const sampling = this.#sampling(largest, kind === 'match' ? undefined : true);
    const format = kind === 'match' ? this.#oneOf(UNORM) : 'r8unorm';
    const size = this.#sizeUpTo(largest);
    const extent = [size[0] + 7, size[1] + 7] as const;
    const [[target, first], [wanted, second]] = [0, 1].map(() =>
      this.#texture(extent, format, sampling, 'block-match'),
    );
    const [width, height] = this.#sizeUpTo(largest > USUAL_SIDE ? 2 : 6);
    const window = { windowExtent: { width, height }, windowCompareMode: this.#oneOf(['min', 'max'] as const) };
    const blockMatchWindow = kind === 'window' ? window : undefined;
    const [options, bind] = this.#sampler(sampling, { unnormalizedCoordinates: true, blockMatchWindow });
    const points = Array.from({ length: POINTS }, () => ({
      at: [this.#below(12), this.#below(12)] as const,
      reference: [this.#below(8), this.#below(8)] as const,
      size,
    }));
    const expected = points.map(({ at, reference: referenceAt }) => {
      const block = { target, reference: wanted, referenceAt, size, squared };
      if (kind === 'window') return reference.window(block, at, window);
      return kind === 'gather' ? reference.gather(block, at) : reference.match(block, at);
    });
    return {
      settings: JSON.stringify({ format, size, ...options }),
      bind: { ...bind, first, second },
      points,
      expected,
    };
  }
}
