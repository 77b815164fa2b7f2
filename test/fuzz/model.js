// Buffers and images as plain bytes, with their own idea of what is in range.

export const TABLE_LENGTH = 4;
export const TEXEL_BYTES = { r8uint: 1, r32uint: 4, rgba8uint: 4, rg32uint: 8 };

/** A start and a length within `full`, in whole units; now and then a unit too long. */
export function spanIn(full, dice, unit = 1) {
  const units = Math.floor(full / unit);
  if (units === 0) return [0, unit];
  const start = dice.oneIn(2) ? 0 : dice.below(units);
  const length = dice.oneIn(2) ? units - start : 1 + dice.below(units - start);
  return [start * unit, (dice.oneIn(40) ? units - start + 1 : length) * unit];
}

export class ModelBuffer {
  alive = true;

  constructor(size) {
    this.bytes = new Uint8Array(size);
    this.words = new Uint32Array(this.bytes.buffer, 0, size >> 2);
    this.size = size;
  }

  holds(offset, size) {
    return this.alive && offset + size <= this.size;
  }
}

export class ModelImage {
  alive = true;

  constructor({ width, height, depth, layers, mipLevels, format }) {
    Object.assign(this, { format, is3d: depth !== undefined, texelBytes: TEXEL_BYTES[format] });
    this.levels = Array.from({ length: mipLevels }, (_, level) => {
      const [w, h, d] = [width, height, depth].map((size) => Math.max(1, size >> level));
      const size = [w, h, layers ?? d];
      const bytes = new Uint8Array(size[0] * size[1] * size[2] * this.texelBytes);
      return { size, bytes, words: new Uint32Array(bytes.buffer, 0, bytes.length >> 2) };
    });
  }

  /** A box has a level, and a start and a size along x, y and the slices, which are layers or depth. */
  randomBox(dice, size) {
    const level = dice.below(this.levels.length);
    const spans = this.levels[level].size.map((full, axis) =>
      size ? [dice.below(Math.max(full - size[axis], 0) + 1), size[axis]] : spanIn(full, dice),
    );
    return { level, start: spans.map(([start]) => start), size: spans.map(([, length]) => length) };
  }

  holds({ level, start, size }) {
    return this.alive && this.levels[level].size.every((full, axis) => start[axis] + size[axis] <= full);
  }

  byteLength({ size }) {
    return size[0] * size[1] * size[2] * this.texelBytes;
  }

  origin({ level, start: [x, y, slice] }) {
    return { mipLevel: level, x, y, [this.is3d ? 'z' : 'layer']: slice };
  }

  region(box) {
    const [width, height, slices] = box.size;
    return { ...this.origin(box), width, height, [this.is3d ? 'depth' : 'layers']: slices };
  }

  #rows({ level, start, size }) {
    const { bytes, size: full } = this.levels[level];
    return Array.from({ length: size[1] * size[2] }, (_, row) => {
      const [y, slice] = [start[1] + (row % size[1]), start[2] + Math.floor(row / size[1])];
      const at = ((slice * full[1] + y) * full[0] + start[0]) * this.texelBytes;
      return bytes.subarray(at, at + size[0] * this.texelBytes);
    });
  }

  get(box, { flipX, flipY } = {}) {
    const { texelBytes } = this;
    const [width, height] = box.size;
    const rows = this.#rows(box).map((row, i, all) => (flipY ? all[i + height - 1 - 2 * (i % height)] : row));
    const mirror = (row) => row.map((_, i) => row[i + (width - 1 - 2 * Math.floor(i / texelBytes)) * texelBytes]);
    return Buffer.concat(flipX ? rows.map(mirror) : rows);
  }

  set(box, bytes) {
    this.#rows(box).forEach((row, i) => row.set(bytes.subarray(i * row.length, (i + 1) * row.length)));
  }
}

export function boxesMeet(a, b) {
  const meet = (axis) => a.start[axis] < b.start[axis] + b.size[axis] && b.start[axis] < a.start[axis] + a.size[axis];
  return a.level === b.level && [0, 1, 2].every(meet);
}
