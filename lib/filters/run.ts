// Carries out a schedule on the device.
import { alignUp } from '../base/bytes.js';
import type { Buffer, BindingValue, CommandEncoder, ComputePipeline, Device, Image, ImageView } from '../index.js';
import { DeviceCache } from './device-cache.js';
import { isSource, type Rect, type Source } from './graph.js';
import { createResultImage, readableAs } from './images.js';
import { pixelBytes } from './layout.js';
import { type Dispatch, type Operation, type Surface, surfaceBytes } from './schedule.js';
import { INPUT_NAMES } from './shaders.js';

/** The image that the result goes to, if it is not read into memory. */
export interface ImageTarget {
  readonly view: Image | ImageView;
  /** Adds work of its own, straight after the rest. */
  readonly after?: () => Promise<unknown>;
}

// Where the members of common.glsl's `Job` start, in words.
const JOB = { region: 0, bounds: 4, places: 12, targetPlace: 20, integers: 24, reals: 28, words: 32 };
const jobWords = new Int32Array(JOB.words);
const jobReals = new Float32Array(jobWords.buffer);
const NONE = [0, 0, 0, 0];

function corners({ x, y, width, height }: Rect): number[] {
  return [x, y, x + width - 1, y + height - 1];
}

function packJob({ pass, region, inputs, needs, target }: Dispatch): Int32Array {
  jobWords.set(corners(region), JOB.region);
  inputs.forEach((surface, i) => {
    const { x, y } = pass.inputs[i];
    jobWords.set(corners(needs[i]), JOB.bounds + i * 4);
    jobWords.set([x - surface.x, y - surface.y, surface.width], JOB.places + i * 4);
  });
  jobWords.set([-target.x, -target.y, target.width], JOB.targetPlace);
  jobWords.set(pass.integers ?? NONE, JOB.integers);
  jobReals.set(pass.reals ?? NONE, JOB.reals);
  return jobWords;
}

function bytesUnder({ x, y, width, height, layout }: Surface, source: Source): Uint8Array {
  const data = source.data as Uint8Array;
  const [stride, left, rowBytes] = [source.width, x, width].map((pixels) => pixels * pixelBytes(layout));
  if (width === source.width) return data.subarray(y * stride, (y + height) * stride);
  const bytes = new Uint8Array(rowBytes * height);
  for (let row = 0, at = y * stride + left; row < height; row++, at += stride) {
    bytes.set(data.subarray(at, at + rowBytes), row * rowBytes);
  }
  return bytes;
}

class Run {
  readonly #buffers = new Map<Surface, Buffer>();
  /** Buffers whose last use has been recorded. The device's own pool has them back only once the GPU is done. */
  readonly #free: Buffer[] = [];
  readonly #images = new Map<Surface, Image>();
  readonly #pending: Promise<unknown>[] = [];

  constructor(
    private readonly gpu: Device,
    private readonly cache: DeviceCache,
    private readonly pipelineOf: (key: string) => ComputePipeline,
    private readonly image: ImageTarget | undefined,
  ) {}

  /** Everything has been recorded when this returns. */
  async start(operations: readonly Operation[]): Promise<void> {
    try {
      const dispatches: Dispatch[] = [];
      for (const operation of operations) {
        if (operation.kind === 'dispatch') {
          dispatches.push(operation);
          continue;
        }
        this.#submit(dispatches.splice(0));
        // Asking when the device is idle sends what has been recorded, without waiting.
        if (operation.kind === 'flush') this.#pending.push(this.gpu.idle());
        else if (operation.kind === 'read') this.#read(operation.surface, operation.into);
        else this.#bufferOf(operation.surface).write(bytesUnder(operation.surface, operation.source));
      }
      this.#submit(dispatches);
      if (this.image?.after) this.#pending.push(this.image.after());
    } finally {
      for (const surface of [...this.#buffers.keys(), ...this.#images.keys()]) this.#release(surface);
      for (const buffer of this.#free) buffer.dispose();
      await Promise.all(this.#pending);
    }
  }

  #submit(dispatches: readonly Dispatch[]): void {
    if (dispatches.length === 0) return;
    this.#pending.push(this.gpu.submit((cmd) => dispatches.forEach((each) => this.#dispatch(cmd, each))));
  }

  #dispatch(cmd: CommandEncoder, dispatch: Dispatch): void {
    const { pass, region, inputs, target } = dispatch;
    const bind: Record<string, BindingValue> = { ...pass.bind?.(this.cache), targetData: this.#binding(target) };
    inputs.forEach((surface, i) => (bind[`${INPUT_NAMES[i]}Data`] = this.#binding(surface)));
    cmd.dispatch(this.pipelineOf(dispatch.key), { groups: pass.groups(region), bind, push: packJob(dispatch) });
    if (dispatch.isLastReader) for (const surface of inputs) this.#release(surface);
  }

  #read(surface: Surface, into: Uint8Array): void {
    const buffer = this.#buffers.get(surface);
    if (buffer) this.#pending.push(buffer.read({ into }));
    this.#release(surface);
  }

  #binding(surface: Surface): BindingValue {
    const { source, result } = surface;
    if (source) return readableAs(source.data as Image) as Image | ImageView;
    if (surface.temporary) return this.#imageOf(surface);
    if (surface.isImage) return (this.image as ImageTarget).view;
    if (result && this.gpu.isDirect(result)) return result;
    return { buffer: this.#bufferOf(surface), size: alignUp(surfaceBytes(surface), 4) };
  }

  #bufferOf(surface: Surface): Buffer {
    let buffer = this.#buffers.get(surface);
    if (!buffer) this.#buffers.set(surface, (buffer = this.#takeBuffer(alignUp(surfaceBytes(surface), 4))));
    return buffer;
  }

  #takeBuffer(size: number): Buffer {
    const index = this.#free.findIndex((buffer) => buffer.size >= size);
    if (index >= 0) return this.#free.splice(index, 1)[0];
    this.#free.shift()?.dispose();
    return this.gpu.createBuffer({ size, uninitialized: true });
  }

  #imageOf(surface: Surface): Image {
    let image = this.#images.get(surface);
    if (!image) this.#images.set(surface, (image = createResultImage(this.gpu, surface, 'rgba16float')));
    return image;
  }

  #release(surface: Surface): void {
    this.#images.get(surface)?.dispose();
    this.#images.delete(surface);
    const buffer = this.#buffers.get(surface);
    if (buffer && this.#buffers.delete(surface)) this.#free.push(buffer);
  }
}

/** Whether `run` would record everything before it returns. */
export function isCompiled(gpu: Device, operations: readonly Operation[]): boolean {
  const { pipelines } = DeviceCache.of(gpu);
  return operations.every((operation) => operation.kind !== 'dispatch' || pipelines.has(operation.key));
}

/** The sources have been read, or copied, when this returns. */
export async function run(gpu: Device, operations: readonly Operation[], image?: ImageTarget): Promise<void> {
  const cache = DeviceCache.of(gpu);
  const start = (pipelineOf: (key: string) => ComputePipeline): Promise<void> =>
    new Run(gpu, cache, pipelineOf, image).start(operations);
  if (isCompiled(gpu, operations)) return start((key) => cache.pipelines.get(key) as ComputePipeline);
  const dispatches = operations.filter((operation) => operation.kind === 'dispatch');
  for (const { node } of dispatches.flatMap(({ pass }) => pass.inputs)) if (isSource(node)) node.keep?.();
  return new Promise((resolve, reject) => {
    cache.compileFor(dispatches, (pipelineOf) => resolve(start(pipelineOf))).catch(reject);
  });
}
