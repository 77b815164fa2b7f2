// The work that the filter benchmarks time, and the check of what each contender makes of it.
import assert from 'node:assert/strict';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Picture extends Size {
  readonly channels: 3 | 4;
  readonly data: Buffer;
}

type Kernel = 'lanczos3' | 'catmull-rom' | 'box';

export type Operation =
  | { readonly name: 'blur'; readonly sigma: number }
  | { readonly name: 'convolve'; readonly side: number; readonly weights: readonly number[] }
  | ({ readonly name: 'resize'; readonly kernel: Kernel } & Size);

export interface Work {
  readonly title: string;
  readonly picture: Picture;
  readonly operation: Operation;
  /** Whether the picture and the result stay on the GPU. */
  readonly resident?: boolean;
  readonly goals?: Readonly<Record<string, number>>;
}

export const SIZES = {
  '256x256': { width: 256, height: 256 },
  '1080p': { width: 1920, height: 1080 },
  '4K': { width: 3840, height: 2160 },
  '8K': { width: 7680, height: 4320 },
};

/** Noise over waves, so that a wrong result shows however much it is blurred. It is opaque, as not all peers premultiply. */
export function makePicture({ width, height }: Size, channels: 3 | 4, noise = 128): Picture {
  const data = Buffer.alloc(width * height * channels, 255);
  const waves = new Float32Array(width + height).map((_, i) => (0.5 + 0.5 * Math.sin(i / 40)) * (255 - noise));
  for (let y = 0, at = 0, state = 1; y < height; y++) {
    for (let x = 0; x < width; x++, at += channels) {
      state = Math.imul(state, 1664525) + 1013904223;
      for (let c = 0; c < 3; c++) data[at + c] = waves[x + y] + (((state >>> (8 + 8 * c)) & 255) * noise) / 256;
    }
  }
  return { width, height, channels, data };
}

/** A kernel that is neither separable nor symmetric, and sums to one. */
export function convolution(side: number): Extract<Operation, { name: 'convolve' }> {
  const values = Array.from({ length: side * side }, (_, i) => 1 + ((i * i) % 11));
  const sum = values.reduce((a, b) => a + b);
  return { name: 'convolve', side, weights: values.map((value) => value / sum) };
}

function resultSize({ picture, operation }: Work): Size {
  return operation.name === 'resize' ? operation : picture;
}

/** The pixels that are checked. They keep away from the edges, where the contenders differ. */
export function probes(work: Work): [number, number][] {
  const { width, height } = resultSize(work);
  return Array.from({ length: 24 }, (_, i) => [
    Math.floor(width * (0.25 + ((i * 7) % 24) / 48)),
    Math.floor(height * (0.25 + i / 48)),
  ]);
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

const CURVES: Record<Kernel, (x: number, stretch: number) => number> = {
  lanczos3: (x) => (x < 3 ? sinc(x) * sinc(x / 3) : 0),
  'catmull-rom': (x) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0),
  box: (x, stretch) => Math.min(Math.max((0.5 - x) * stretch + 0.5, 0), 1),
};

/** For a pixel of the result: its centre in the source, its reach, and the weight at each distance. */
function footprint(
  { picture, operation }: Work,
  x: number,
  y: number,
): [number, number, number, (dx: number, dy: number) => number] {
  if (operation.name === 'blur') {
    const { sigma } = operation;
    return [x, y, Math.ceil(3 * sigma), (dx, dy) => Math.exp((dx * dx + dy * dy) / (-2 * sigma * sigma))];
  }
  if (operation.name === 'convolve') {
    const reach = operation.side >> 1;
    return [x, y, reach, (dx, dy) => operation.weights[(dy + reach) * operation.side + dx + reach]];
  }
  const scale = picture.width / operation.width;
  const stretch = Math.max(scale, 1);
  const curve = (distance: number): number => CURVES[operation.kernel](Math.abs(distance) / stretch, stretch);
  return [(x + 0.5) * scale - 0.5, (y + 0.5) * scale - 0.5, 3 * stretch, (dx, dy) => curve(dx) * curve(dy)];
}

const decodeSrgb = (value: number): number => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const encodeSrgb = (value: number): number => (value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055);

function expectedRed(work: Work, x: number, y: number, linear: boolean): number {
  const { width, height, channels, data } = work.picture;
  const [centerX, centerY, reach, weight] = footprint(work, x, y);
  const clamp = (value: number, size: number): number => Math.min(Math.max(value, 0), size - 1);
  let [sum, weights] = [0, 0];
  for (let j = Math.ceil(centerY - reach); j <= centerY + reach; j++) {
    for (let i = Math.ceil(centerX - reach); i <= centerX + reach; i++) {
      const value = data[(clamp(j, height) * width + clamp(i, width)) * channels] / 255;
      const share = weight(i - centerX, j - centerY);
      sum += share * (linear ? decodeSrgb(value) : value);
      weights += share;
    }
  }
  const mean = Math.min(Math.max(sum / weights, 0), 1);
  return 255 * (linear ? encodeSrgb(mean) : mean);
}

/** scoria works in linear light, to within a level. The peers work on the stored values, and some cut their kernels short. */
export function checkReds(work: Work, reds: readonly number[], contender: string): void {
  const errors = probes(work).map(([x, y], i) => Math.abs(reds[i] - expectedRed(work, x, y, contender === 'scoria')));
  const fits = contender === 'scoria' ? Math.max(...errors) <= 1 : errors.reduce((a, b) => a + b) / errors.length <= 8;
  assert.ok(fits, `${contender} got "${work.title}" wrong, by ${errors.map(Math.round).join(' ')}`);
}

export function checkPixels(work: Work, data: ArrayLike<number>, contender: string): void {
  const { width, height } = resultSize(work);
  const { channels } = work.picture;
  assert.equal(data.length, width * height * channels);
  checkReds(
    work,
    probes(work).map(([x, y]) => data[(y * width + x) * channels]),
    contender,
  );
}
