// A structure of instances. An update rebuilds it in the same memory: that is quick, and keeps its descriptors valid.
import * as vk from '../binding/vk.js';
import { type Buffer, checkNotRecorded, Claim } from '../core/index.js';
import type { BottomLevel, Holder } from './bottom-level.js';
import { alignedAddress, type Build, type Builder, type Storage } from './builder.js';
import { bytesOfInstances, INSTANCE_BYTES, type InstanceList } from './instances.js';

const TYPE = vk.ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
const ALIGNMENT = 16;

export class TopLevel implements Holder {
  readonly claim: Claim;
  readonly storage: Storage;
  readonly #input: Buffer;
  #instances: InstanceList;
  #members: ReadonlySet<BottomLevel> = new Set();

  /** `stale` lists the device's structures that must be built again before the next submit. */
  constructor(
    private readonly builder: Builder,
    private readonly stale: Set<TopLevel>,
    label: string | undefined,
    instances: InstanceList,
    readonly capacity: number,
  ) {
    const { host } = builder;
    const { lifetimes, queue } = host.resources;
    this.#input = host.createBuffer({ size: capacity * INSTANCE_BYTES + ALIGNMENT, uninitialized: true });
    this.storage = builder.allocate(TYPE, builder.sizesOf(this.#describe(capacity)).accelerationStructureSize);
    this.claim = new Claim(lifetimes, 'acceleration structure', label, { handle: this.storage.handle, trash: [] });
    // A callback that has used it and then disposed it is still to be submitted.
    this.claim.onRelease(() => queue.afterHolding(() => this.#free()));
    this.#instances = instances;
    try {
      this.update(instances);
    } catch (error) {
      lifetimes.release(this.claim);
      throw error;
    }
  }

  /** One more than the last hit group that any ray can choose. */
  get hitGroupCount(): number {
    return this.#instances.hitGroupCount;
  }

  update(instances: InstanceList): void {
    const { lifetimes, uses } = this.builder.host.resources;
    const members = new Set(instances.members);
    // A getter among the instances may have disposed any of these since it was checked.
    for (const { claim } of [this, ...members]) claim.check(lifetimes, 'instances');
    checkNotRecorded(uses, this.claim, 'update', 'structure');
    this.#instances = instances;
    this.#hold(members);
    this.invalidate();
    this.build();
  }

  /** The build waits for a submit, so that refitting many members costs only one. */
  invalidate(): void {
    this.stale.add(this);
  }

  build(): void {
    const input = this.#input;
    input.write(bytesOfInstances(this.#instances), Number(alignedAddress(input, ALIGNMENT) - input.untrackedAddress()));
    this.builder.build(this.storage, this.#describe(this.#instances.members.length));
    this.stale.delete(this);
  }

  #describe(primitiveCount: number): Build {
    const buffer = this.#input;
    const address = alignedAddress(buffer, ALIGNMENT);
    const geometry = { instances: { data: { deviceAddress: address } } };
    const info = { geometryType: vk.GEOMETRY_TYPE_INSTANCES_KHR, geometry };
    return {
      type: TYPE,
      flags: vk.BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      geometries: [{ info, primitiveCount, data: { buffer, address, size: buffer.size, path: 'instances' } }],
    };
  }

  #hold(members: ReadonlySet<BottomLevel>): void {
    for (const member of members) member.addHolder(this);
    for (const member of this.#members) if (!members.has(member)) member.removeHolder(this);
    this.#members = members;
  }

  #free(): void {
    this.stale.delete(this);
    this.builder.free(this.storage);
    this.#input.dispose();
    this.#hold(new Set());
  }
}
