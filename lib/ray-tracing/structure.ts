import { checkArray, checkBoolean, checkInteger, checkOptions, checkRule } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { checkNotRecorded, checkResource, CLAIM, Claim, labelOf, OpaqueResource } from '../core/index.js';
import { BottomLevel } from './bottom-level.js';
import type { Builder } from './builder.js';
import { checkGeometries } from './geometry.js';
import { checkInstances, type InstanceList } from './instances.js';
import type { AccelerationStructureOptions, Instance } from './options.js';
import { TopLevel } from './top-level.js';

const KINDS = ['triangles', 'boxes', 'instances'] as const;

/** Geometry that rays can be traced against. Shaders take a structure of instances, which places those of the other kinds. */
export class AccelerationStructure extends OpaqueResource {
  /** @internal */
  static readonly noun = 'a structure from createAccelerationStructure';
  readonly #level: BottomLevel | TopLevel;

  private constructor({ host }: Builder, level: BottomLevel | TopLevel) {
    super(host.resources, level.claim);
    this.#level = level;
  }

  /** @internal */
  static create(builder: Builder, stale: Set<TopLevel>, options: AccelerationStructureOptions): AccelerationStructure {
    const { host } = builder;
    const { lifetimes, uses } = host.resources;
    checkOptions(options, '', ['label', ...KINDS, 'updatable', 'maxInstances']);
    const { instances, updatable = false, maxInstances } = options;
    const label = labelOf(options);
    const kindCount = KINDS.filter((kind) => options[kind] !== undefined).length;
    checkRule(kindCount === 1, 'options', 'give exactly one of triangles, boxes and instances');
    checkBoolean(updatable, 'updatable');
    lifetimes.checkOpen();
    if (instances !== undefined) {
      const limit = host.adapter.properties.maxInstanceCount ?? 0;
      const list = AccelerationStructure.#checkInstances(lifetimes, instances, limit);
      const { length } = list.members;
      const capacity = checkInteger(maxInstances ?? length, 'maxInstances', length, limit);
      return new AccelerationStructure(builder, new TopLevel(builder, stale, label, list, capacity));
    }
    checkRule(maxInstances === undefined, 'maxInstances', 'it is only for a structure of instances');
    const geometries = checkGeometries(host, options);
    for (const { buffer, path } of geometries.flatMap(({ data, indices }) => (indices ? [data, indices] : [data]))) {
      // A getter among the later options may have disposed it.
      buffer[CLAIM].check(lifetimes, path);
      checkNotRecorded(uses, buffer[CLAIM], 'build', path);
    }
    const claim = new Claim(lifetimes, 'acceleration structure', label, { handle: 0, trash: [] });
    return new AccelerationStructure(builder, new BottomLevel(builder, claim, geometries, updatable));
  }

  static #checkInstances(
    lifetimes: Claim['lifetimes'],
    instances: readonly Instance[] | undefined,
    limit: number,
  ): InstanceList {
    return checkInstances(checkArray(instances, 'instances', 0, limit), (value) => {
      const structure = checkResource(value, AccelerationStructure, lifetimes, 'structure');
      if (structure.#level instanceof BottomLevel) return structure.#level;
      throw new ValidationError('structure', `${structure.description} holds instances, which cannot nest`);
    });
  }

  get [Symbol.toStringTag](): 'AccelerationStructure' {
    return 'AccelerationStructure';
  }

  /** The memory that it takes, in bytes. */
  get size(): number {
    return this.#level.storage.buffer.size;
  }

  /** @internal One more than the last hit group that any ray can choose in it. */
  get hitGroupCount(): number {
    return this.#level instanceof TopLevel ? this.#level.hitGroupCount : 0;
  }

  /**
   * Replaces the instances, or refits `updatable` triangles or boxes to what their buffers now hold. This takes effect
   * in call order with submits, and in every structure that holds this one.
   * @example scene.update({ instances: [{ structure: shape, transform }] })
   */
  update(options: { instances?: readonly Instance[] } = {}): void {
    const level = this.#level;
    const { instances } = checkOptions(options, '', ['instances']);
    this.checkAlive('structure');
    if (level instanceof TopLevel) {
      const tooMany = `${this.description} has room for ${level.capacity}; create it with a larger maxInstances`;
      checkRule(!Array.isArray(instances) || instances.length <= level.capacity, 'instances', tooMany);
      level.update(AccelerationStructure.#checkInstances(level.claim.lifetimes, instances, level.capacity));
    } else {
      checkRule(instances === undefined, 'instances', `${this.description} holds triangles or boxes`);
      level.refit();
    }
  }

  /** Moves triangles or boxes into as little memory as the driver can. The structure stays in use meanwhile. */
  async compact(): Promise<void> {
    this.checkAlive('structure');
    if (this.#level instanceof BottomLevel) return this.#level.compact();
    throw new ValidationError('structure', `${this.description} holds instances; compact their structures instead`);
  }

  /** @internal */
  checkBindable(path: string): void {
    if (this.#level instanceof TopLevel) return;
    const remedy = 'bind createAccelerationStructure({ instances: [{ structure }] })';
    throw new ValidationError(path, `${this.description} holds triangles or boxes, not instances; ${remedy}`);
  }
}
