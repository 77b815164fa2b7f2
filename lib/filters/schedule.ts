// Turns a picture into a list of uploads, dispatches and reads, cut into tiles small enough for the device.
//
// It works backwards from the result. To make a rectangle, a pass asks its inputs for the pixels that it depends on;
// where those would take too much memory, it makes each half in turn instead. A rectangle that would take too long is
// cut again, into dispatches that share their inputs. Nothing here touches the device.
import { types } from 'node:util';
import { alignUp, MIB } from '../base/bytes.js';
import { UnsupportedError } from '../base/errors.js';
import { clampRect, isSource, type Pass, type Picture, type Rect, type Size, type Source, windowOn } from './graph.js';
import { floatLayout, type Layout, type Meaning, pixelBytes } from './layout.js';
import { copy } from './passes/per-pixel.js';
import { type Access, type Variant, variantKey } from './shaders.js';

/** Memory that holds a rectangle of a node's pixels, in tight rows unless it is an image. */
export interface Surface extends Access, Rect {
  /** Set for a source that is an image, which kernels read in place. */
  readonly source?: Source;
  /** Set for an image that is neither a source nor the result. */
  readonly temporary?: boolean;
  /** Set if the kernel should write the result's memory itself, where it can. */
  readonly result?: Uint8Array;
}

export interface Dispatch extends Variant {
  readonly kind: 'dispatch';
  readonly pass: Pass;
  readonly region: Rect;
  readonly inputs: readonly Surface[];
  /** Whether no later dispatch reads the inputs. */
  readonly isLastReader: boolean;
  /** For each input, what the kernel may read, in the coordinates of its picture. */
  readonly needs: readonly Rect[];
  readonly target: Surface;
}

export type Operation =
  | Dispatch
  /** Ends a queue submission. */
  | { readonly kind: 'flush' }
  | { readonly kind: 'upload'; readonly source: Source; readonly surface: Surface }
  | { readonly kind: 'read'; readonly surface: Surface; readonly into: Uint8Array };

export interface Budget {
  /** The size, in bytes, that a surface should keep to. */
  readonly wanted: number;
  /** The size that it must keep to. */
  readonly most: number;
  /** The most source pixels that the dispatches of one queue submission may read. */
  readonly taps: number;
}

// The most that pieces may need together, over what the whole needs, unless the device leaves no choice. Along a chain
// the repeated work multiplies.
const MAX_OVERLAP = 1.25;
// The caller's pixels go over in strips of about this size, so that the GPU works on one while the next is copied.
const STRIP_BYTES = 6 * MIB;
// Whole workgroups of every kernel, and an offset that any device can bind.
const STRIP_ROWS = 64;
// A step that reads its input twice doubles the work before it, so a long chain of those would never end.
const MAX_OPERATIONS = 2 ** 16;

export function surfaceBytes({ width, height, layout }: Surface): number {
  return width * height * pixelBytes(layout);
}

function halves(region: Rect, start: 'x' | 'y', side: 'width' | 'height'): Rect[] {
  const half = Math.ceil(region[side] / 2);
  const second = { ...region, [start]: region[start] + half, [side]: region[side] - half };
  return [{ ...region, [side]: half }, second];
}

/** Halves the longer side until no tile has more than `pixels`. */
function tilesOf(region: Rect, pixels: number): Rect[] {
  if (area(region) <= Math.max(pixels, 1)) return [region];
  const parts = region.width > region.height ? halves(region, 'x', 'width') : halves(region, 'y', 'height');
  return parts.flatMap((part) => tilesOf(part, pixels));
}

export class Schedule {
  readonly operations: Operation[] = [];
  readonly #between: Layout;
  #tapsSinceFlush = 0;

  constructor(
    private readonly working: Meaning,
    private readonly budget: Budget,
  ) {
    this.#between = floatLayout(working);
  }

  toImage(picture: Picture, layout: Layout): void {
    const { node, ...rect } = computed(picture);
    this.#make(node as Pass, rect, { layout, isImage: true, ...rect });
  }

  /** Each strip of rows is read as soon as it is made. */
  toMemory(picture: Picture, layout: Layout, bytes: Uint8Array): void {
    const { node, ...rect } = computed(picture);
    const rowBytes = rect.width * pixelBytes(layout);
    // A kernel that stored a pixel channel by channel would cross the bus for each.
    const wholeStores = layout.order.length === 4 && layout.bits !== 16;
    // Strips let the result come back during the upload. One that is much smaller than its source would gain little.
    const sent = uploadBytes(node as Pass, rect);
    const overlapRows = sent <= 2 * bytes.length ? rowsPerStrip(node as Pass, rect, sent) : rect.height;
    const rows = Math.min(overlapRows, Math.max(1, Math.floor(this.budget.wanted / rowBytes)));
    for (const strip of stripsOf(rect, rows)) {
      const start = (strip.y - rect.y) * rowBytes;
      const into = bytes.subarray(start, start + strip.height * rowBytes);
      const surface = { layout, isImage: false, ...strip, result: wholeStores ? into : undefined };
      this.#make(node as Pass, strip, surface);
      this.operations.push({ kind: 'read', surface, into });
    }
  }

  #make(pass: Pass, region: Rect, target: Surface): void {
    if (this.operations.length > MAX_OPERATIONS) {
      const missing = `This filter needs more than ${MAX_OPERATIONS} pieces of work.`;
      throw new UnsupportedError(missing, 'Run it as several shorter chains, or raise `stripBytes`.');
    }
    const parts = this.#split(pass, region);
    if (parts) return parts.forEach((part) => this.#make(pass, part, target));
    const needs = needsOf(pass, region);
    const inputs = pass.inputs.map((input, i) => this.#fetch(windowOn(input, needs[i]), pass));
    const { working } = this;
    const { kernel, taps = 1 } = pass;
    const key = variantKey({ kernel, working, inputs, target });
    const tiles = tilesOf(region, this.budget.taps / taps);
    for (const tile of tiles) {
      this.#spend(area(tile) * taps);
      const isLastReader = tile === tiles.at(-1);
      this.operations.push({
        kind: 'dispatch',
        pass,
        key,
        kernel,
        working,
        region: tile,
        inputs,
        isLastReader,
        needs,
        target,
      });
    }
  }

  /** Counts the cost of the next dispatch, and ends the submission first if that has no room for it. */
  #spend(taps: number): void {
    this.#tapsSinceFlush += taps;
    if (this.#tapsSinceFlush <= this.budget.taps) return;
    this.operations.push({ kind: 'flush' });
    this.#tapsSinceFlush = taps;
  }

  #fetch({ node, ...rect }: Picture, reader: Pass): Surface {
    if (!isSource(node)) {
      const surface = reader.samples
        ? { layout: { ...this.#between, format: 'rgba16float' as const }, isImage: true, temporary: true, ...rect }
        : { layout: this.#between, isImage: false, ...rect };
      this.#make(node, rect, surface);
      return surface;
    }
    const { layout, data, width, height } = node;
    if (!types.isUint8Array(data)) return { layout, isImage: true, x: 0, y: 0, width, height, source: node };
    // Whole rows are one copy, which is worth some pixels that nothing reads.
    const rows = { layout, isImage: false, ...rect, x: 0, width };
    const surface = width <= 2 * rect.width && surfaceBytes(rows) <= this.budget.most ? rows : { ...rows, ...rect };
    this.operations.push({ kind: 'upload', source: node, surface });
    return surface;
  }

  /** The size of the largest surface that making `region` in one dispatch needs. */
  #bytesFor(pass: Pass, region: Rect): number {
    const sizes = needsOf(pass, region).map(({ width, height }, i) => {
      const { node } = pass.inputs[i];
      if (!isSource(node)) return width * height * pixelBytes(this.#between);
      return types.isUint8Array(node.data) ? width * height * pixelBytes(node.layout) : 0;
    });
    return Math.max(...sizes);
  }

  #split(pass: Pass, region: Rect): Rect[] | undefined {
    const { wanted, most } = this.budget;
    const bytes = this.#bytesFor(pass, region);
    if (bytes <= wanted) return undefined;
    const middle = { x: region.x + (region.width >> 1), y: region.y + (region.height >> 1), width: 1, height: 1 };
    const least = this.#bytesFor(pass, middle);
    if (least > most) {
      const missing = `One pixel of this filter reads ${least} bytes, and the device reaches ${most} at once.`;
      throw new UnsupportedError(missing, 'Give the step a smaller `radius`.');
    }
    const choices = [halves(region, 'y', 'height'), halves(region, 'x', 'width')]
      .filter(([, second]) => second.width > 0 && second.height > 0)
      .map((parts) => ({ parts, bytes: Math.max(...parts.map((part) => this.#bytesFor(pass, part))) }));
    const cheap = choices.find(
      (each) =>
        2 * each.bytes <= bytes * MAX_OVERLAP &&
        each.parts.reduce((sum, part) => sum + area(footprint(pass, part)), 0) <=
          area(footprint(pass, region)) * MAX_OVERLAP,
    );
    return (cheap ?? (bytes > most ? choices.sort((a, b) => a.bytes - b.bytes).at(0) : undefined))?.parts;
  }
}

function computed(picture: Picture): Picture {
  return isSource(picture.node) ? copy(picture) : picture;
}

function needsOf(pass: Pass, region: Rect): Rect[] {
  return pass.inputs.map((input, i) => clampRect(pass.needs(region, i), input));
}

function stripsOf(rect: Rect, rows: number): Rect[] {
  const strips: Rect[] = [];
  for (let top = 0; top < rect.height; top += rows) {
    strips.push({ ...rect, y: rect.y + top, height: Math.min(rows, rect.height - top) });
  }
  return strips;
}

function area({ width, height }: Size): number {
  return width * height;
}

/** The part of the source that `region` depends on, by way of each pass's first input. */
function footprint(pass: Pass, region: Rect): Picture {
  const [input] = pass.inputs;
  const window = windowOn(input, clampRect(pass.needs(region, 0), input));
  return isSource(window.node) ? window : footprint(window.node, window);
}

function uploadBytes(pass: Pass, region: Rect): number {
  const window = footprint(pass, region);
  const { data, layout } = window.node as Source;
  return types.isUint8Array(data) ? area(window) * pixelBytes(layout) : 0;
}

/** Strips are made taller until little is sent twice. */
function rowsPerStrip(pass: Pass, rect: Rect, bytes: number): number {
  for (let strips = Math.round(bytes / STRIP_BYTES); strips > 1; strips >>= 1) {
    const height = Math.min(alignUp(rect.height / strips, STRIP_ROWS), rect.height);
    const strip = { ...rect, y: rect.y + ((rect.height - height) >> 1), height };
    if (uploadBytes(pass, strip) / height <= (bytes / rect.height) * MAX_OVERLAP) return height;
  }
  return rect.height;
}
