// Records a plan's operations on the device, with the pixels that they are to work on.
import { alignUp } from '../base/bytes.js';
import type { Buffer, BindingValue, CommandEncoder, ComputePipeline, Device, Image, ImageView } from '../index.js';
import { DeviceCache } from './device-cache.js';
import { createResultImage, readableAs } from './images.js';
import type { SourceData } from './input.js';
import { pixelBytes } from './layout.js';
import { type Dispatch, type Operation, type Surface, surfaceBytes } from './schedule.js';
import { INPUT_NAMES } from './shaders.js';

export interface RunTarget {
  /** Memory or an image, whichever the operations were scheduled for. */
  readonly result: Uint8Array | Image | ImageView;
  /** Records work of its own, straight after the operations. */
  readonly after?: () => Promise<unknown>;
}

const INPUT_BINDINGS = INPUT_NAMES.map((name) => `${name}Data`);

function bytesUnder({ x, y, width, height, layout }: Surface, source: SourceData): Uint8Array {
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
    private readonly sources: readonly SourceData[],
    private readonly target: RunTarget,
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
        else if (operation.kind === 'read') this.#read(operation.surface, operation.offset);
        else
          this.#bufferOf(operation.surface).write(bytesUnder(operation.surface, this.sources[operation.source.index]));
      }
      this.#submit(dispatches);
      if (this.target.after) this.#pending.push(this.target.after());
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

  #dispatch(cmd: CommandEncoder, { pass, key, groups, push, inputs, target, isLastReader }: Dispatch): void {
    const bind: Record<string, BindingValue> = { targetData: this.#binding(target), ...pass.bind?.(this.cache) };
    inputs.forEach((surface, i) => (bind[INPUT_BINDINGS[i]] = this.#binding(surface)));
    cmd.dispatch(this.pipelineOf(key), { groups, bind, push });
    if (isLastReader) for (const surface of inputs) this.#release(surface);
  }

  #resultBytes(surface: Surface, offset: number): Uint8Array {
    return (this.target.result as Uint8Array).subarray(offset, offset + surfaceBytes(surface));
  }

  /** A surface that has no buffer was written straight into the result. */
  #read(surface: Surface, offset: number): void {
    const buffer = this.#buffers.get(surface);
    if (buffer) this.#pending.push(buffer.read({ into: this.#resultBytes(surface, offset) }));
    this.#release(surface);
  }

  #binding(surface: Surface): BindingValue {
    const { source, resultOffset } = surface;
    if (source) return readableAs(this.sources[source.index].data as Image) as Image | ImageView;
    if (surface.temporary) return this.#imageOf(surface);
    if (surface.isImage) return this.target.result;
    const result = resultOffset === undefined ? undefined : this.#resultBytes(surface, resultOffset);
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
export async function run(
  gpu: Device,
  operations: readonly Operation[],
  sources: readonly SourceData[],
  target: RunTarget,
): Promise<void> {
  const cache = DeviceCache.of(gpu);
  const start = (pipelineOf: (key: string) => ComputePipeline): Promise<void> =>
    new Run(gpu, cache, pipelineOf, sources, target).start(operations);
  if (isCompiled(gpu, operations)) return start((key) => cache.pipelines.get(key) as ComputePipeline);
  const dispatches = operations.filter((operation) => operation.kind === 'dispatch');
  for (const source of sources) source.snapshot?.();
  return new Promise((resolve, reject) => {
    cache.compileFor(dispatches, (pipelineOf) => resolve(start(pipelineOf))).catch(reject);
  });
}
