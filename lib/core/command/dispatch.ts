import type { Bytes } from '../../base/bytes.js';
import { checkAligned, checkArray, checkInteger, checkOptions, expected, isRecord } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { Op } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Limits } from '../adapter/adapter.js';
import { Binding } from '../bind/binding.js';
import type { Bindings } from '../bind/table.js';
import type { BufferRange } from '../pipeline/binding-rules.js';
import { type PipelineLayout, unknownBinding } from '../pipeline/pipeline-layout.js';
import { ComputePipeline, type Pipeline } from '../pipeline/pipeline.js';
import type { PushValues } from '../pipeline/push.js';
import type { ByAnyName, Exactly, PipelineTypes } from '../pipeline/typed.js';
import { Work } from '../queue/barriers.js';
import type { Lifetimes } from '../queue/lifetimes.js';
import { Buffer, checkBuffer } from '../resource/buffer.js';
import { checkResource, CLAIM } from '../resource/resource.js';
import { checkHasAddresses, declareAddressUse, keepUsedBuffers, type UsesBuffers } from './addresses.js';
import type { Recording } from './recording.js';

/** What the shaders of one command are given. */
export interface ShaderArguments extends UsesBuffers {
  /** Resources and blocks, by their names in the shaders. */
  bind?: Bindings;
  /** The push constants. */
  push?: PushValues;
}

/** The options of `cmd.dispatch`. Give `groups` or `indirect`. */
export interface DispatchOptions extends ShaderArguments {
  /** Workgroups along x, y and z; those left out are 1. */
  groups?: number | readonly number[];
  /** Where three 32-bit words give the groups. */
  indirect?: Buffer | Omit<BufferRange, 'size'>;
}

/** An option that may be left out only if it needs no member. */
type Needing<Name extends string, Needed, Value> = object extends Needed
  ? Partial<Record<Name, Value>>
  : Record<Name, Value>;

/** The bindings that are still needed once `Names` are bound, some of which may be aliases. */
type Unbound<T extends PipelineTypes, Names> = {
  [Name in keyof T['bind'] as Exclude<Name, T['aliases'][Names & keyof T['aliases']]>]: T['bind'][Name];
};

/** A command's `Options`, with `bind` and `push` for shaders with types. The compiler infers `Names`, the keys of `bind`. */
export type TypedArguments<Options extends ShaderArguments, T extends PipelineTypes, Names extends PropertyKey> = {
  bind?: Partial<Record<Names, unknown>>;
} & (string extends keyof T['bind']
  ? Options
  : Omit<Options, 'bind' | 'push'> &
      Needing<'bind', T['bind'], Exactly<ByAnyName<T, T['bind']> & Unbound<T, Names>>> &
      Needing<'push', T['push'], Exactly<T['push']> | Bytes>);

/** `DispatchOptions` for a shader with types. */
export type TypedDispatchOptions<T extends PipelineTypes, Names extends PropertyKey> = TypedArguments<
  DispatchOptions,
  T,
  Names
>;

const OPTIONS = ['groups', 'indirect', 'bind', 'push', 'uses'];
const GROUP_PATHS = ['groups[0]', 'groups[1]', 'groups[2]'];
const GROUP_VUIDS = ['X-00386', 'Y-00387', 'Z-00388'].map((rule) => `VUID-vkCmdDispatch-groupCount${rule}`);

function checkGroups(limits: Limits, groups: DispatchOptions['groups']): number[] {
  const counts = typeof groups === 'number' ? [groups] : checkArray(groups, 'groups', 1, 3);
  for (let axis = 0; axis < counts.length; axis++) {
    checkInteger(counts[axis], GROUP_PATHS[axis], 0, limits.maxComputeWorkGroupCount[axis], GROUP_VUIDS[axis]);
  }
  return counts;
}

function checkIndirect(
  lifetimes: Lifetimes,
  { indirect, groups }: DispatchOptions,
): Required<Omit<BufferRange, 'size'>> {
  if (groups !== undefined) throw new ValidationError('groups', 'give either groups or indirect');
  const range =
    indirect instanceof Buffer ? { buffer: indirect } : checkOptions(indirect, 'indirect', ['buffer', 'offset']);
  const { buffer, offset = 0 } = range;
  checkBuffer(buffer, lifetimes, 'indirect', 'indirect').checkRange(offset, 12, 'indirect.offset', 'indirect');
  checkAligned(offset, 4, 'indirect.offset', 'VUID-vkCmdDispatchIndirect-offset-02710');
  return { buffer, offset };
}

function readBindings(recording: Recording, layout: PipelineLayout, direct: boolean, bind: Bindings = {}): void {
  if (!isRecord(bind)) throw expected('bind', 'an object', bind);
  const {
    compute: { binder },
    recentArguments: recent,
  } = recording;
  const { values } = binder;
  binder.use(layout);
  for (let i = 0; i < layout.namedCount; i++) values[i] = undefined;
  let position = 0;
  for (const name in bind) {
    const input = layout.inputByName.get(name);
    if (input === undefined) throw unknownBinding(name, [layout]);
    const alias = input ? undefined : layout.aliases.get(name);
    if (position === recent.length || recent[position].name !== name) recent[position] = new Binding(name);
    const binding = recent[position++];
    binding.packsBy = (input ?? alias)?.plan;
    binding.read(bind[name], recording, direct && (input ?? alias)?.written === true);
    if (input) values[input.index] = binding;
    else if (alias) values[alias.index] ??= binding;
  }
}

/** Checks what a command outside a pass gives its shaders. It records nothing. */
export function readArguments(recording: Recording, pipeline: Pipeline, given: ShaderArguments): void {
  const { layout } = pipeline;
  const { binder, push } = recording.compute;
  const { bind, push: pushed, uses } = given;
  keepUsedBuffers(recording, uses);
  readBindings(recording, layout, pipeline instanceof ComputePipeline, bind);
  push.reset();
  push.use(layout.push);
  if (pushed !== undefined) push.set(pushed);
  push.check();
  binder.resolve();
  checkHasAddresses(recording, layout);
}

/** After `readArguments`: starts the command's scope, and binds the pipeline and its arguments. */
export function bindArguments(recording: Recording, pipeline: Pipeline, bindPoint: number, work: number): void {
  const { binder, push } = recording.compute;
  recording.beginScope(work);
  recording.bindPipeline(pipeline, bindPoint);
  binder.record();
  declareAddressUse(recording, pipeline.layout);
  if (push.dirty) push.record(recording.stream);
}

function record(recording: Recording, pipeline: ComputePipeline, options: DispatchOptions): void {
  const { device, lifetimes, stream } = recording;
  checkResource(pipeline, ComputePipeline, lifetimes, 'pipeline');
  const { indirect, groups } = checkOptions(options, '', OPTIONS);
  const size =
    indirect === undefined ? checkGroups(device.limits, groups) : checkIndirect(lifetimes, { indirect, groups });
  readArguments(recording, pipeline, options);
  const work = Array.isArray(size) ? Work.Compute : Work.Compute | Work.Indirect;
  bindArguments(recording, pipeline, vk.PIPELINE_BIND_POINT_COMPUTE, work);
  if (Array.isArray(size)) {
    const at = stream.op(Op.Dispatch, 3);
    for (let axis = 0; axis < 3; axis++) stream.words[at + axis] = axis < size.length ? size[axis] : 1;
  } else {
    recording.uses.use(size.buffer[CLAIM], false);
    stream.opOnBuffer(Op.DispatchIndirect, size.buffer.handle, size.offset, 0);
  }
}

export function recordDispatch(recording: Recording, pipeline: ComputePipeline, options: DispatchOptions): void {
  let wasRecorded = false;
  try {
    record(recording, pipeline, options);
    wasRecorded = true;
  } finally {
    recording.direct.endDispatch(wasRecorded);
  }
}
