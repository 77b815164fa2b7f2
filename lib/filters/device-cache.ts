// What filters keep for each device: pipelines, tables of weights, and scratch buffers.
import { alignUp } from '../base/bytes.js';
import { IdleTimer } from '../base/idle-timer.js';
import type { Buffer, ComputePipeline, Device, Resource } from '../index.js';
import { shaderFor, type Variant, variantKey } from './shaders.js';
import { Slots } from './slots.js';

const MAX_TABLES = 64;
const MAX_PIPELINES = 256;
// Enough to keep libuv's threads decoding and encoding while the GPU has a picture too.
const FILES_AT_ONCE = Math.max(Number(process.env.UV_THREADPOOL_SIZE) || 4, 1) + 2;

const caches = new WeakMap<Device, DeviceCache>();

/** Moves an entry to the young end of a map. */
function refresh<T>(map: Map<string, T>, key: string): T | undefined {
  const value = map.get(key);
  if (value !== undefined && map.delete(key)) map.set(key, value);
  return value;
}

function dropOldest(map: Map<string, { dispose(): void }>, keep: number): void {
  for (const [key, value] of map) {
    if (map.size <= keep) return;
    map.delete(key);
    value.dispose();
  }
}

export class DeviceCache {
  readonly fileSlots = new Slots(FILES_AT_ONCE);
  /** Whether the hardware's weight sampling has been found to agree with the compute kernels. */
  readonly sampling = {
    opaque: false,
    withAlpha: false,
    checked: false,
    check: undefined as Promise<unknown> | undefined,
  };
  readonly #pipelines = new Map<string, ComputePipeline>();
  readonly #compiling = new Map<string, Promise<void>>();
  readonly #tables = new Map<string, Resource>();
  /** Smallest first. */
  readonly #scratch: Buffer[] = [];
  readonly #trimmer = new IdleTimer(() => {
    for (const buffer of this.#scratch.splice(0)) buffer.dispose();
    if (this.#compiling.size === 0) dropOldest(this.#pipelines, MAX_PIPELINES);
    return false;
  });

  private constructor(private readonly gpu: Device) {}

  static of(gpu: Device): DeviceCache {
    let cache = caches.get(gpu);
    if (!cache) caches.set(gpu, (cache = new DeviceCache(gpu)));
    return cache;
  }

  /** Undefined until it has been compiled. */
  pipeline(variant: Variant): ComputePipeline | undefined {
    return refresh(this.#pipelines, variantKey(variant));
  }

  compile(variant: Variant): Promise<void> {
    const key = variantKey(variant);
    let job = this.#compiling.get(key);
    if (job || this.#pipelines.has(key)) return job ?? Promise.resolve();
    job = this.gpu
      .createComputePipeline({ shader: shaderFor(this.gpu, variant) })
      .then((pipeline) => void this.#pipelines.set(key, pipeline.hide()))
      .finally(() => this.#compiling.delete(key));
    this.#compiling.set(key, job);
    return job;
  }

  /** One of the few most recent small resources. */
  keep<T extends Resource>(key: string, make: (gpu: Device) => T): T {
    let kept = refresh(this.#tables, key);
    if (!kept) this.#tables.set(key, (kept = make(this.gpu).hide()));
    return kept as T;
  }

  table(key: string, make: () => Float32Array): Buffer {
    return this.keep(key, (gpu) => gpu.createBuffer({ data: make() }));
  }

  /** A buffer of at least that size, with any contents. */
  borrow(bytes: number): Buffer {
    const index = this.#scratch.findIndex(({ size }) => size >= bytes);
    if (index >= 0) return this.#scratch.splice(index, 1)[0];
    this.#scratch.pop()?.dispose();
    // Rounded up by at most a quarter, so that pictures of growing sizes do not each need another.
    const size = alignUp(bytes, 2 ** Math.max(12, Math.floor(Math.log2(bytes)) - 2));
    return this.gpu.createBuffer({ size }).hide();
  }

  /** The device runs its work in order, so a buffer can come back as soon as its last use has been recorded. */
  giveBack(buffer: Buffer): void {
    this.#scratch.push(buffer);
    this.#scratch.sort((a, b) => a.size - b.size);
  }

  /** Ends a run of work. */
  trim(): void {
    dropOldest(this.#tables, MAX_TABLES);
    this.#trimmer.touch();
  }
}
