// The filters in float64, one pixel at a time. A picture here is { width, height, data }: linear, premultiplied RGBA.
const toLinear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
const toSrgb = (v) => (v <= 0.0031308 ? v * 12.92 : 1.055 * v ** (1 / 2.4) - 0.055);
const clamp = (v, low, high) => Math.min(Math.max(v, low), high);
const same = (v) => v;

export const fullScale = (data) => (data instanceof Float32Array ? 1 : 256 ** data.BYTES_PER_ELEMENT - 1);
const isSrgb = ({ data, format }) => (format ? format.endsWith('srgb') : !(data instanceof Float32Array));

function make(width, height, valueAt) {
  const data = new Float64Array(width * height * 4);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) for (let c = 0; c < 4; c++) data[at++] = valueAt(x, y, c);
  }
  return { width, height, data };
}

function at({ width, height, data }, x, y, c) {
  return data[(clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)) * 4 + c];
}

export function load(pixels, { space } = {}) {
  const { width, height, data, channels = 4 } = pixels;
  const decode = isSrgb(pixels) && space !== 'gamma' ? toLinear : same;
  return make(width, height, (x, y, c) => {
    const first = (y * width + x) * channels;
    const alpha = channels % 2 === 0 ? data[first + channels - 1] / fullScale(data) : 1;
    return c === 3 ? alpha : decode(data[first + (channels < 3 ? 0 : c)] / fullScale(data)) * alpha;
  });
}

/** In the layout of `like`, but not rounded. `alpha` is each pixel's, before clamping. */
export function save({ width, height, data }, like, { space } = {}) {
  const { channels = 4 } = like;
  const encode = isSrgb(like) && space !== 'gamma' ? toSrgb : same;
  const scale = fullScale(like.data);
  const stored = (v) => (scale === 1 ? v : clamp(v, 0, 1) * scale);
  const alpha = new Float64Array(width * height).map((_, i) => (channels % 2 === 0 ? data[i * 4 + 3] : 1));
  const values = new Float64Array(width * height * channels).map((_, i) => {
    const [pixel, c] = [Math.floor(i / channels), i % channels];
    if (channels % 2 === 0 && c === channels - 1) return stored(alpha[pixel]);
    return stored(alpha[pixel] > 0 ? encode(data[pixel * 4 + c] / alpha[pixel]) : 0);
  });
  return { width, height, channels, data: values, alpha };
}

function weigh(picture, width, height, weights) {
  return make(picture.width, picture.height, (x, y, c) => {
    let sum = 0;
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) {
        sum += weights[j * width + i] * at(picture, x + i - Math.floor(width / 2), y + j - Math.floor(height / 2), c);
      }
    }
    return sum;
  });
}

const total = (list) => list.reduce((sum, each) => sum + each, 0);
const weighBoth = (picture, across, down) => weigh(weigh(picture, across.length, 1, across), 1, down.length, down);
const radii = (radius) => (typeof radius === 'number' ? [radius, radius] : [radius.x, radius.y]);

function extreme(picture, radius, pick) {
  const [reachX, reachY] = radii(radius);
  const along = (source, reach, dx, dy) =>
    make(source.width, source.height, (x, y, c) => {
      let best = at(source, x, y, c);
      for (let i = -reach; i <= reach; i++) best = pick(best, at(source, x + i * dx, y + i * dy, c));
      return best;
    });
  return along(along(picture, reachX, 1, 0), reachY, 0, 1);
}

const CURVES = {
  triangle: [1, (x) => 1 - x],
  'catmull-rom': [2, (x) => (x < 1 ? 1.5 * x ** 3 - 2.5 * x ** 2 + 1 : -0.5 * x ** 3 + 2.5 * x ** 2 - 4 * x + 2)],
  mitchell: [2, (x) => (x < 1 ? 21 * x ** 3 - 36 * x ** 2 + 16 : -7 * x ** 3 + 36 * x ** 2 - 60 * x + 32) / 18],
  lanczos3: [3, (x) => (x === 0 ? 1 : (3 * Math.sin(Math.PI * x) * Math.sin((Math.PI * x) / 3)) / (Math.PI * x) ** 2)],
};

/** For each pixel of the result, its [source pixel, weight] pairs. */
function resampling(from, to, kernel) {
  const scale = from / to;
  return Array.from({ length: to }, (_, i) => {
    if (from === to || kernel === 'nearest') return [[Math.floor(((2 * i + 1) * from) / (2 * to)), 1]];
    const taps = [];
    const reach = Math.ceil(4 * Math.max(scale, 1));
    const middle = (i + 0.5) * scale;
    for (let j = Math.floor(middle) - reach; j <= middle + reach; j++) {
      const distance = Math.abs(j + 0.5 - middle) / Math.max(scale, 1);
      const overlap = Math.min(j + 1, (i + 1) * scale) - Math.max(j, i * scale);
      if (kernel === 'box') taps.push([j, Math.max(overlap, 0)]);
      else if (distance < CURVES[kernel][0]) taps.push([j, CURVES[kernel][1](distance)]);
    }
    const sum = total(taps.map(([, weight]) => weight));
    return taps.map(([j, weight]) => [j, weight / sum]);
  });
}

/** By the names of the filter's own methods. */
export const steps = {
  resize(picture, { width, height, kernel = 'lanczos3' }) {
    const [across, down] = [resampling(picture.width, width, kernel), resampling(picture.height, height, kernel)];
    const half = make(width, picture.height, (x, y, c) =>
      across[x].reduce((s, [i, w]) => s + w * at(picture, i, y, c), 0),
    );
    return make(width, height, (x, y, c) => down[y].reduce((s, [j, w]) => s + w * at(half, x, j, c), 0));
  },
  crop: (picture, { x, y, width, height }) => make(width, height, (i, j, c) => at(picture, x + i, y + j, c)),
  blur(picture, { sigma }) {
    const reach = Math.ceil(3 * sigma);
    const bell = Array.from({ length: 2 * reach + 1 }, (_, i) => Math.exp(-((i - reach) ** 2) / (2 * sigma ** 2)));
    const sum = total(bell);
    const weights = bell.map((each) => each / sum);
    return weighBoth(picture, weights, weights);
  },
  boxBlur: (picture, { radius }) =>
    weighBoth(picture, ...radii(radius).map((r) => Array(2 * r + 1).fill(1 / (2 * r + 1)))),
  sharpen(picture, { sigma, amount }) {
    const soft = steps.blur(picture, { sigma });
    return { ...picture, data: picture.data.map((value, i) => value + amount * (value - soft.data[i])) };
  },
  dilate: (picture, { radius }) => extreme(picture, radius, Math.max),
  erode: (picture, { radius }) => extreme(picture, radius, Math.min),
  convolve(picture, { width, height, weights }) {
    const { horizontal, vertical } = weights;
    const result = horizontal ? weighBoth(picture, horizontal, vertical) : weigh(picture, width, height, weights);
    const sum = horizontal ? total(horizontal) * total(vertical) : total(weights);
    for (let i = 3; i < result.data.length; i += 4)
      result.data[i] = sum > 1e-9 ? result.data[i] / sum : picture.data[i];
    return result;
  },
};

/** `chain` is a list of [method, options]. */
export function reference(pixels, chain, options) {
  const result = chain.reduce((picture, [name, settings]) => steps[name](picture, settings), load(pixels, options));
  return save(result, pixels, options);
}
