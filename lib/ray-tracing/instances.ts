// Checks instances, and lays them out as `VkAccelerationStructureInstanceKHR`s.
import { checkBoolean, checkInteger, checkOptions, checkRule, expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import * as vk from '../binding/vk.js';
import type { BottomLevel } from './bottom-level.js';
import type { Instance } from './options.js';

export const INSTANCE_BYTES = 64;

export interface InstanceList {
  /** The structure of each instance. */
  readonly members: readonly BottomLevel[];
  /** The packed instances. `bytesOfInstances` fills in their structures' addresses, which compaction changes. */
  readonly memory: ArrayBuffer;
  /** One more than the last hit group that any ray can choose. */
  readonly hitGroupCount: number;
}

const WORDS = INSTANCE_BYTES / 4;
const OPTIONS = ['structure', 'transform', 'customIndex', 'mask', 'hitGroup', 'opaque'];
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const MAX_HIT_GROUP = 0xffff;
/** A ray's offset and stride in the binding table have four bits each. */
const MAX_RAY_STEP = 15;
/** An inverse that was worked out in floats is not exactly affine. */
const AFFINE_TOLERANCE = 1e-4;

function isInvertible(m: ArrayLike<number>): boolean {
  const minor = (a: number, b: number): number => m[4 + a] * m[8 + b] - m[4 + b] * m[8 + a];
  return Math.fround(m[0] * minor(1, 2) - m[1] * minor(0, 2) + m[2] * minor(0, 1)) !== 0;
}

function checkTransform(matrix: ArrayLike<number>): ArrayLike<number> {
  let isValid = (Array.isArray(matrix) || ArrayBuffer.isView(matrix)) && matrix.length === 16;
  for (let i = 0; isValid && i < 16; i++)
    isValid = typeof matrix[i] === 'number' && Number.isFinite(Math.fround(matrix[i]));
  if (!isValid) throw expected('transform', '16 finite numbers', matrix);
  let isAffine = true;
  for (let i = 3; i < 16; i += 4) isAffine &&= Math.abs(matrix[i] - IDENTITY[i]) < AFFINE_TOLERANCE;
  checkRule(
    isAffine,
    'transform',
    'its last row must be 0, 0, 0, 1; in column-major order, a translation is in 12 to 14',
  );
  return matrix;
}

function flagsOf(opaque: unknown): number {
  if (opaque === undefined) return 0;
  return checkBoolean(opaque, 'opaque')
    ? vk.GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR
    : vk.GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR;
}

/** `memberOf` checks an instance's `structure`. */
export function checkInstances(
  instances: readonly Instance[],
  memberOf: (value: unknown) => BottomLevel,
): InstanceList {
  const memory = new ArrayBuffer(instances.length * INSTANCE_BYTES);
  const [floats, words] = [new Float32Array(memory), new Uint32Array(memory)];
  let hitGroupCount = 0;
  const add = (instance: Instance, at: number): BottomLevel => {
    const { structure, transform = IDENTITY, customIndex = 0, mask = 0xff, hitGroup = 0, opaque } = instance;
    const member = memberOf(structure);
    // Vulkan demands an invertible transform, but scaling by zero is a usual way to hide an object: it gets the mask 0.
    const isVisible = isInvertible(checkTransform(transform));
    const matrix = isVisible ? transform : IDENTITY;
    // Vulkan's matrix is the top three rows, row by row.
    for (let i = 0; i < 12; i++) floats[at + i] = matrix[(i % 4) * 4 + (i >> 2)];
    checkInteger(mask, 'mask', 0, 0xff);
    words[at + 12] = checkInteger(customIndex, 'customIndex', 0, 0xff_ffff) | ((isVisible ? mask : 0) << 24);
    words[at + 13] = checkInteger(hitGroup, 'hitGroup', 0, MAX_HIT_GROUP) | (flagsOf(opaque) << 24);
    hitGroupCount = Math.max(hitGroupCount, hitGroup + member.geometryCount * MAX_RAY_STEP + 1);
    return member;
  };
  const members = instances.map((instance, i) => {
    const path = `instances[${i}]`;
    checkOptions(instance, path, OPTIONS);
    try {
      return add(instance, i * WORDS);
    } catch (error) {
      throw error instanceof ValidationError ? error.within(path) : error;
    }
  });
  return { members, memory, hitGroupCount };
}

/** The instances' bytes, with each structure's address as it is now. */
export function bytesOfInstances({ members, memory }: InstanceList): Uint8Array {
  const addresses = new BigUint64Array(memory);
  members.forEach(({ storage }, i) => (addresses[((i + 1) * INSTANCE_BYTES) / 8 - 1] = storage.address));
  return new Uint8Array(memory);
}
