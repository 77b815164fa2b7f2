import { checkArray, checkInteger, checkOptions, expected, isRecord } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { Work } from './barriers.js';
import { Buffer, checkAligned, checkBuffer } from './buffer.js';
import type { Core } from './core.js';
import { type InputValues, unknownBinding } from './descriptor-sets.js';
import { type Bindings, type BufferRange, toBoundList } from './descriptor.js';
import type { PipelineLayout } from './pipeline-layout.js';
import { ComputePipeline } from './pipeline.js';
import type { PushValues } from './push.js';
import type { Recording } from './recording.js';
import { checkResource } from './resource.js';

/** The options of `cmd.dispatch`. Give `groups` or `indirect`. */
export interface DispatchOptions {
  /** Workgroups along x, y and z; those left out are 1. */
  groups?: number | readonly number[];
  /** Where three 32-bit words give the groups. */
  indirect?: Buffer | Omit<BufferRange, 'size'>;
  bind?: Bindings;
  push?: PushValues;
}

const OPTIONS = ['groups', 'indirect', 'bind', 'push'];
const GROUP_PATHS = ['groups[0]', 'groups[1]', 'groups[2]'];
const GROUP_VUIDS = ['X-00386', 'Y-00387', 'Z-00388'].map((rule) => `VUID-vkCmdDispatch-groupCount${rule}`);

function checkGroups({ limits }: Core, groups: DispatchOptions['groups']): number[] {
  const counts = typeof groups === 'number' ? [groups] : checkArray(groups, 'groups', 1, 3);
  for (let axis = 0; axis < counts.length; axis++) {
    checkInteger(counts[axis], GROUP_PATHS[axis], 0, limits.maxComputeWorkGroupCount[axis], GROUP_VUIDS[axis]);
  }
  return counts;
}

function checkIndirect(core: Core, { indirect, groups }: DispatchOptions): Required<Omit<BufferRange, 'size'>> {
  if (groups !== undefined) throw new ValidationError('groups', 'give either groups or indirect');
  const range =
    indirect instanceof Buffer ? { buffer: indirect } : checkOptions(indirect, 'indirect', ['buffer', 'offset']);
  const { buffer, offset = 0 } = range;
  checkBuffer(buffer, core, 'indirect', 'indirect').checkRange(offset, 12, 'indirect.offset', 'indirect');
  checkAligned(offset, 4, 'indirect.offset', 'VUID-vkCmdDispatchIndirect-offset-02710');
  return { buffer, offset };
}

function inputValues(core: Core, layout: PipelineLayout, bind: Bindings = {}): InputValues {
  if (!isRecord(bind)) throw expected('bind', 'an object', bind);
  const values: InputValues = [];
  for (const name in bind) {
    const input = layout.inputByName.get(name);
    if (input === undefined) throw unknownBinding(name, [layout]);
    const value = toBoundList(core, bind[name], name, true);
    if (input >= 0) values[input] = value;
  }
  return values;
}

export function recordDispatch(recording: Recording, pipeline: ComputePipeline, options: DispatchOptions): void {
  const { core, stream, dispatchPush: push } = recording;
  const { layout } = checkResource(pipeline, ComputePipeline, core, 'pipeline');
  checkOptions(options, '', OPTIONS);
  const size = options.indirect === undefined ? checkGroups(core, options.groups) : checkIndirect(core, options);
  const values = inputValues(core, layout, options.bind);
  push.reset();
  push.use(layout.push);
  if (options.push !== undefined) push.set(options.push);
  push.check();
  const sets = recording.sets.resolve(layout, values);

  recording.beginScope(Array.isArray(size) ? Work.Compute : Work.Compute | Work.Indirect);
  for (const { resource, write } of sets.uses) recording.use(resource, write);
  for (const result of sets.results) recording.writeResult(result);
  recording.bindPipeline(pipeline, vk.PIPELINE_BIND_POINT_COMPUTE);
  recording.sets.bind(layout, sets, values);
  if (push.dirty) push.record(stream);
  if (Array.isArray(size)) {
    const at = stream.op(Op.Dispatch, 3);
    for (let axis = 0; axis < 3; axis++) stream.words[at + axis] = axis < size.length ? size[axis] : 1;
  } else {
    recording.use(size.buffer, false);
    stream.opOnBuffer(Op.DispatchIndirect, size.buffer.handle, size.offset, 0);
  }
}
