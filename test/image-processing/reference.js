// The specification's formulas, word for word, in 64-bit floats. `texture` is { width, height, channels, texels },
// with four values a texel, and `sampler` is the options of createSampler.
const frac = (x) => x - Math.floor(x);
const range = (length) => Array.from({ length }, (_, index) => index);

function read({ width, height, channels, texels }, sampler, i, j) {
  const wrap = (n, size, mode) => (mode === 'clamp-to-border' ? n : Math.max(0, Math.min(size - 1, n)));
  const [x, y] = [wrap(i, width, sampler.addressModeU), wrap(j, height, sampler.addressModeV)];
  if (x < 0 || y < 0 || x >= width || y >= height) return [0, 0, 0, channels === 4 ? 0 : 1];
  return texels.subarray(4 * (y * width + x), 4 * (y * width + x + 1));
}

/** `term(i, j)` gives a value and its weight. */
function reduce({ reduction = 'weighted-average' }, width, height, term) {
  const result = Array(4).fill(reduction === 'weighted-average' ? 0 : undefined);
  for (const j of range(height)) {
    for (const i of range(width)) {
      const [value, weight] = term(i, j);
      for (const c of range(4)) {
        if (reduction === 'weighted-average') result[c] += weight * value[c];
        else if (weight !== 0) result[c] = Math[reduction](result[c] ?? value[c], value[c]);
      }
    }
  }
  return result;
}

const FIRST_TAP_AND_PHASE = {
  specification: (u, C, P) => [Math.floor(u) - C, Math.floor(frac(u - 0.5) * P)],
  'specification-1.4.356': (u, C, P) => [Math.floor(u) - C, Math.floor(frac(u) * P)],
  'adreno-735': (u, C, P) => {
    const n = Math.floor((u - 0.5) * P + 0.5);
    return [Math.floor(n / P) - C, ((n % P) + P) % P];
  },
};

export function weighted(texture, sampler, [u, v], kernel) {
  const { filterSize, filterCenter, numPhases, weights, phaseRule = 'specification' } = kernel;
  const { width, height } = filterSize;
  const P = Math.sqrt(numPhases);
  const [i0, hPhase] = FIRST_TAP_AND_PHASE[phaseRule](u, filterCenter.x, P);
  const [j0, vPhase] = FIRST_TAP_AND_PHASE[phaseRule](v, filterCenter.y, P);
  return reduce(sampler, width, height, (k, l) => [
    read(texture, sampler, i0 + k, j0 + l),
    weights.horizontal
      ? weights.horizontal[hPhase * width + k] * weights.vertical[vPhase * height + l]
      : weights[(vPhase * P + hPhase) * width * height + l * width + k],
  ]);
}

export function box(texture, sampler, [u, v], [boxWidth, boxHeight]) {
  function axis(centre, size) {
    const startFrac = frac(centre - size / 2);
    const weights = Array(Math.ceil(startFrac + size)).fill(1);
    if (frac(startFrac + size) !== 0) weights[weights.length - 1] = frac(startFrac + size);
    weights[0] = 1 - startFrac;
    return [Math.floor(centre - size / 2), weights];
  }
  const [[i0, horizontal], [j0, vertical]] = [axis(u, boxWidth), axis(v, boxHeight)];
  return reduce(sampler, horizontal.length, vertical.length, (i, j) => [
    read(texture, sampler, i0 + i, j0 + j),
    (horizontal[i] * vertical[j]) / (boxWidth * boxHeight),
  ]);
}

export function blockMatch({ target, reference, sampler, power }, [u, v], [s, t], [width, height]) {
  const errors = reduce(sampler, width, height, (i, j) => {
    const [ours, theirs] = [read(target, sampler, u + i, v + j), read(reference, sampler, s + i, t + j)];
    return [range(4).map((c) => Math.abs(theirs[c] - ours[c]) ** power), 1];
  });
  return errors.map((error, c) => (c < target.channels ? error : Number(c === 3)));
}

export function gather(inputs, [u, v], referenceAt, size) {
  return range(4).map((x) => blockMatch(inputs, [u + x, v], referenceAt, size)[0]);
}

export function window(inputs, [u, v], referenceAt, size) {
  const { windowExtent, windowCompareMode } = inputs.sampler.blockMatchWindow;
  let best;
  for (const x of range(windowExtent.width)) {
    for (const y of range(windowExtent.height)) {
      // Counted in 8-bit steps, equal errors are equal.
      const unit = 255 ** inputs.power;
      const error = Math.round(blockMatch(inputs, [u + x, v + y], referenceAt, size)[0] * unit) / unit;
      if (!best || (windowCompareMode === 'max' ? error > best[0] : error < best[0])) best = [error, x, y, 0];
    }
  }
  return best;
}

const GATHER_OFFSETS = {
  '4x1': [
    [0, 0],
    [1, 0],
    [2, 0],
    [3, 0],
  ],
  D: [
    [0, 1],
    [1, 0],
    [0, -1],
    [-1, 0],
  ],
  H2: [
    [-1, 1],
    [2, 1],
    [2, 0],
    [-1, 0],
  ],
  V2: [
    [0, 2],
    [1, 2],
    [1, -1],
    [0, -1],
  ],
};
const WRAPS = {
  'clamp-to-edge': (i, size) => Math.max(0, Math.min(size - 1, i)),
  'clamp-to-border': (i, size) => (i >= 0 && i < size ? i : undefined),
  repeat: (i, size) => i - size * Math.floor(i / size),
  'mirror-repeat'(i, size) {
    const n = i - 2 * size * Math.floor(i / (2 * size)) - size;
    return size - 1 - (n >= 0 ? n : -(1 + n));
  },
};

/** Version 3. Gives the [i, j] of each of the four texels, or undefined for the border. */
export function gatheredTexels(mode, { width, height }, addressMode, [u, v], [offsetX, offsetY]) {
  // H2 and V2 start from the first texel of linear filtering, and the others from that of nearest filtering.
  const [i, j] = ['H2', 'V2'].includes(mode)
    ? [Math.floor(u - 0.5), Math.floor(v - 0.5)]
    : [Math.floor(u), Math.floor(v)];
  return GATHER_OFFSETS[mode].map(([x, y]) => {
    const texel = [WRAPS[addressMode](i + offsetX + x, width), WRAPS[addressMode](j + offsetY + y, height)];
    return texel.includes(undefined) ? undefined : texel;
  });
}
