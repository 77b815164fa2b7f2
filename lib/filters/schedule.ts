// Turns a picture into a list of uploads, dispatches and reads, cut into tiles small enough for the device.
//
// It works backwards from the result. To make a rectangle, a pass asks its inputs for the pixels that it depends on;
// where those would take too much memory, it makes each half in turn instead. A rectangle that would take too long is
// cut again, into dispatches that share their inputs. Nothing here touches the device.
import { alignUp, MIB } from '../base/bytes.js';
import { UnsupportedError } from '../base/errors.js';
import { clampRect, isSource, type Pass, type Picture, type Rect, type Size, type Source, windowOn } from './graph.js';
import { packJob } from './job.js';
import { type ColorSpace, floatLayout, type Layout, pixelBytes } from './layout.js';
import { copy } from './passes/per-pixel.js';
import { type Access, type Variant, variantKey } from './shaders.js';

/** Memory that holds a rectangle of a node's pixels, in tight rows unless it is an image. */
export interface Surface extends Access, Rect {
  /** Set for a source that is an image, which kernels read in place. */
  readonly source?: Source;
  /** Set for an image that is neither a source nor the result. */
  readonly temporary?: boolean;
  /** For a strip of a result in memory that the kernel may write directly: where it starts there, in bytes. */
  readonly resultOffset?: number;
}

export interface Dispatch extends Variant {
  readonly kind: 'dispatch';
  readonly pass: Pass;
  readonly groups: readonly number[];
  readonly push: Int32Array;
  readonly inputs: readonly Surface[];
  /** Whether no later dispatch reads the inputs. */
  readonly isLastReader: boolean;
  readonly target: Surface;
}

export type Operation =
  | Dispatch
  /** Ends a queue submission. */
  | { readonly kind: 'flush' }
  | { readonly kind: 'upload'; readonly source: Source; readonly surface: Surface }
  /** Copies a strip into the result, at a byte offset. */
  | { readonly kind: 'read'; readonly surface: Surface; readonly offset: number };

export interface Budget {
  /** The size that a surface keeps to, unless its pieces would repeat too much of each other's work. */
  readonly preferredBytes: number;
  /** The size that it must keep to. */
  readonly maxBytes: number;
  /** The most source pixels that the dispatches of one queue submission may read. */
  readonly maxTaps: number;
}

// Neighbouring pieces both read the pixels along their border. Together they may read this many times what the whole
// would, unless the device leaves no choice. It is small because the repeated work multiplies along a chain.
const MAX_OVERLAP = 1.25;
// The caller's pixels go over in strips of about this size, so that the GPU works on one while the next is copied.
const STRIP_BYTES = 6 * MIB;
// A multiple of this many rows fills the workgroups of every kernel, and ends at an offset that any device can bind.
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

class Scheduler {
  readonly operations: Operation[] = [];
  readonly #intermediate: Layout;
  #tapsSinceFlush = 0;

  constructor(
    private readonly working: ColorSpace,
    private readonly budget: Budget,
  ) {
    this.#intermediate = floatLayout(working);
  }

  toImage(pass: Pass, rect: Rect, layout: Layout): void {
    this.#make(pass, rect, { layout, isImage: true, ...rect });
  }

  /** Each strip of rows is read as soon as it is made. */
  toMemory(pass: Pass, rect: Rect, layout: Layout): void {
    const rowBytes = rect.width * pixelBytes(layout);
    // A kernel that stored a pixel channel by channel would cross the bus for each.
    const wholeStores = layout.order.length === 4 && layout.bits !== 16;
    // Strips let the result come back during the upload. One that is much smaller than its source would gain little.
    const sent = uploadBytes(pass, rect);
    const overlapRows = sent <= 2 * rowBytes * rect.height ? rowsPerStrip(pass, rect, sent) : rect.height;
    const rows = Math.min(overlapRows, Math.max(1, Math.floor(this.budget.preferredBytes / rowBytes)));
    for (const strip of stripsOf(rect, rows)) {
      const offset = (strip.y - rect.y) * rowBytes;
      const surface = { layout, isImage: false, ...strip, resultOffset: wholeStores ? offset : undefined };
      this.#make(pass, strip, surface);
      this.operations.push({ kind: 'read', surface, offset });
    }
  }

  /** Adds the operations that compute `region` of a pass into `target`, after those that its inputs need. */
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
    const tiles = tilesOf(region, this.budget.maxTaps / taps);
    for (const tile of tiles) {
      this.#spend(area(tile) * taps);
      const isLastReader = tile === tiles.at(-1);
      this.operations.push({
        kind: 'dispatch',
        pass,
        key,
        kernel,
        working,
        groups: pass.groups(tile),
        push: packJob(pass, tile, needs, inputs, target),
        inputs,
        isLastReader,
        target,
      });
    }
  }

  /** Counts the cost of the next dispatch, and ends the submission first if that has no room for it. */
  #spend(taps: number): void {
    this.#tapsSinceFlush += taps;
    if (this.#tapsSinceFlush <= this.budget.maxTaps) return;
    this.operations.push({ kind: 'flush' });
    this.#tapsSinceFlush = taps;
  }

  /** Adds the operations that bring a picture into memory that `reader` can bind, and gives that memory. */
  #fetch({ node, ...rect }: Picture, reader: Pass): Surface {
    if (!isSource(node)) {
      const surface = reader.samplesWeights
        ? { layout: { ...this.#intermediate, format: 'rgba16float' as const }, isImage: true, temporary: true, ...rect }
        : { layout: this.#intermediate, isImage: false, ...rect };
      this.#make(node, rect, surface);
      return surface;
    }
    const { layout, isImage, width, height } = node;
    if (isImage) return { layout, isImage, x: 0, y: 0, width, height, source: node };
    // Whole rows are contiguous and need no gathering, which is worth uploading up to twice the pixels.
    const rows = { layout, isImage: false, ...rect, x: 0, width };
    const surface = width <= 2 * rect.width && surfaceBytes(rows) <= this.budget.maxBytes ? rows : { ...rows, ...rect };
    this.operations.push({ kind: 'upload', source: node, surface });
    return surface;
  }

  /** The size of the largest surface that making `region` in one dispatch needs. */
  #bytesFor(pass: Pass, region: Rect): number {
    const sizes = needsOf(pass, region).map(({ width, height }, i) => {
      const { node } = pass.inputs[i];
      if (!isSource(node)) return width * height * pixelBytes(this.#intermediate);
      return node.isImage ? 0 : width * height * pixelBytes(node.layout);
    });
    return Math.max(...sizes);
  }

  /** The halves of a region whose inputs are over the budget; undefined if it is better made whole. */
  #split(pass: Pass, region: Rect): Rect[] | undefined {
    const { preferredBytes, maxBytes } = this.budget;
    const bytes = this.#bytesFor(pass, region);
    if (bytes <= preferredBytes) return undefined;
    const middle = { x: region.x + (region.width >> 1), y: region.y + (region.height >> 1), width: 1, height: 1 };
    const least = this.#bytesFor(pass, middle);
    if (least > maxBytes) {
      const missing = `One pixel of this filter reads ${least} bytes, and the device reaches ${maxBytes} at once.`;
      throw new UnsupportedError(missing, 'Give the step a smaller `radius`.');
    }
    const choices = [halves(region, 'y', 'height'), halves(region, 'x', 'width')]
      .filter(([, second]) => second.width > 0 && second.height > 0)
      .map((parts) => ({ parts, bytes: Math.max(...parts.map((part) => this.#bytesFor(pass, part))) }));
    const sourcePixels = (part: Rect): number => area(footprint(pass, part));
    const cheap = choices.find(
      ({ parts: [first, second], bytes: halfBytes }) =>
        2 * halfBytes <= bytes * MAX_OVERLAP &&
        sourcePixels(first) + sourcePixels(second) <= sourcePixels(region) * MAX_OVERLAP,
    );
    if (cheap || bytes <= maxBytes) return cheap?.parts;
    return choices.sort((a, b) => a.bytes - b.bytes).at(0)?.parts;
  }
}

/** The operations that compute `picture` into `target`, with kernels that see pixels in the `working` space. */
export function schedule(picture: Picture, target: Access, working: ColorSpace, budget: Budget): Operation[] {
  // Even a picture with no steps needs one pass, to convert it.
  const { node, ...rect } = isSource(picture.node) ? copy(picture) : picture;
  const scheduler = new Scheduler(working, budget);
  if (target.isImage) scheduler.toImage(node as Pass, rect, target.layout);
  else scheduler.toMemory(node as Pass, rect, target.layout);
  return scheduler.operations;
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
  const { isImage, layout } = window.node as Source;
  return isImage ? 0 : area(window) * pixelBytes(layout);
}

/** The height of the strips for an upload of `bytes`. They are made taller until few rows are uploaded twice. */
function rowsPerStrip(pass: Pass, rect: Rect, bytes: number): number {
  for (let strips = Math.round(bytes / STRIP_BYTES); strips > 1; strips >>= 1) {
    const height = Math.min(alignUp(rect.height / strips, STRIP_ROWS), rect.height);
    const strip = { ...rect, y: rect.y + ((rect.height - height) >> 1), height };
    if (uploadBytes(pass, strip) / height <= (bytes / rect.height) * MAX_OVERLAP) return height;
  }
  return rect.height;
}
