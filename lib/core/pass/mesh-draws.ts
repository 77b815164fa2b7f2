import { checkInteger, checkLimit } from '../../base/check.js';
import { Op } from '../../binding/index.js';
import type { PassState, SpecialDraw } from './pass-state.js';

const DIRECT: SpecialDraw = { buffers: [], ofMeshes: true };
const AXES = ['x', 'y', 'z'];

export function drawMeshTasks(state: PassState, groups: readonly number[]): void {
  const { device, stream } = state.recording;
  const { properties } = device.adapter;
  device.requireFeature('meshShader', 'drawMeshTasks');
  const [maxCounts = [], maxTotal = 0] = state.pipeline?.state.hasTaskStage
    ? [properties.maxTaskWorkGroupCount, properties.maxTaskWorkGroupTotalCount]
    : [properties.maxMeshWorkGroupCount, properties.maxMeshWorkGroupTotalCount];
  groups.forEach((count, axis) => checkInteger(count, AXES[axis], 0, maxCounts[axis]));
  checkLimit('x', 'the number of workgroups', groups[0] * groups[1] * groups[2], maxTotal);
  state.prepareSpecial(DIRECT);
  const at = stream.op(Op.DrawMeshTasks, 3);
  stream.words.set(groups, at);
}
