// A structure of triangles or boxes. It is freed once it has been disposed and no structure of instances holds it.
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import { type Buffer, checkNotRecorded, CLAIM, type Claim } from '../core/index.js';
import type { Build, Builder, Storage } from './builder.js';
import type { Geometry } from './geometry.js';

/** A structure of instances that holds this one. */
export interface Holder {
  readonly claim: Claim;
  /** Says that a member's bounds or address have changed. */
  invalidate(): void;
}

const TYPE = vk.ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR;
/** VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR, which Debian 13's headers name otherwise. */
const ALLOW_DATA_ACCESS = 0x800;

export class BottomLevel {
  storage: Storage;
  readonly geometryCount: number;
  /** What a refit needs; kept only if the structure is `updatable`. */
  readonly #refit: { readonly build: Build; readonly indices: Buffer | undefined } | undefined;
  readonly #holders = new Set<Holder>();
  #refitCount = 0;
  #compaction: Promise<void> | undefined;
  #isFreed = false;

  constructor(
    private readonly builder: Builder,
    readonly claim: Claim,
    given: readonly Geometry[],
    updatable: boolean,
  ) {
    const fetchesPositions = builder.host.features.has('rayTracingPositionFetch');
    const flags =
      vk.BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
      vk.BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR |
      (updatable ? vk.BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR : 0) |
      (fetchesPositions ? ALLOW_DATA_ACCESS : 0);
    const [geometries, indices] = builder.withCheckedIndices(given);
    const build = { type: TYPE, flags, geometries };
    let storage: Storage | undefined;
    try {
      storage = builder.allocate(TYPE, builder.sizesOf(build).accelerationStructureSize);
      builder.build(storage, build);
    } catch (error) {
      if (storage) builder.free(storage);
      indices?.dispose();
      throw error;
    }
    if (updatable) this.#refit = { build, indices };
    else indices?.dispose();
    this.storage = storage;
    this.geometryCount = geometries.length;
    claim.onRelease(() => this.#freeIfUnused());
  }

  addHolder(holder: Holder): void {
    this.#holders.add(holder);
  }

  removeHolder(holder: Holder): void {
    this.#holders.delete(holder);
    this.#freeIfUnused();
  }

  refit(): void {
    const { lifetimes, uses } = this.builder.host.resources;
    if (!this.#refit)
      throw new ValidationError('structure', `${this.claim.description} was created without \`updatable\``);
    const { build } = this.#refit;
    for (const { claim } of this.#holders) checkNotRecorded(uses, claim, 'update', 'structure');
    for (const { data } of build.geometries) {
      data.buffer[CLAIM].check(lifetimes, data.path);
      checkNotRecorded(uses, data.buffer[CLAIM], 'build', data.path);
    }
    this.builder.build(this.storage, build, true);
    this.#refitCount++;
    for (const holder of this.#holders) holder.invalidate();
  }

  compact(): Promise<void> {
    return (this.#compaction ??= this.#compact().catch((error: unknown) => {
      this.#compaction = undefined;
      throw error;
    }));
  }

  async #compact(): Promise<void> {
    const { builder } = this;
    let size: number, refitCount: number;
    // Vulkan wants the size as it is after the latest refit.
    do {
      refitCount = this.#refitCount;
      size = await builder.readCompactedSize(this.storage);
      if (this.#isFreed || this.claim.lifetimes.closed) return;
    } while (refitCount !== this.#refitCount);
    if (size === 0 || size >= this.storage.buffer.size) return;
    const compacted = builder.allocate(TYPE, size);
    builder.copyCompacted(this.storage, compacted);
    builder.free(this.storage);
    this.storage = compacted;
    for (const holder of this.#holders) holder.invalidate();
  }

  #freeIfUnused(): void {
    if (this.claim.live || this.#holders.size > 0) return;
    this.#isFreed = true;
    this.builder.free(this.storage);
    this.#refit?.indices?.dispose();
  }
}
