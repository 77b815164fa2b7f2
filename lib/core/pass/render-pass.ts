import type { Bytes } from '../../base/bytes.js';
import { checkInteger, checkString } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { Op } from '../../binding/index.js';
import { runCallback } from '../command/callback.js';
import type { Buffer } from '../resource/buffer.js';
import type { Color } from '../format/clear-value.js';
import type { Bindings } from '../bind/table.js';
import type { Rectangle, Viewport } from './dynamic-state.js';
import { type DrawCount, drawIndirect, INDIRECT_DRAWS } from './indirect-draws.js';
import { drawMeshTasks } from './mesh-draws.js';
import { Changed, type PassState } from './pass-state.js';
import type { GraphicsPipeline } from '../pipeline/pipeline.js';
import type { PushValues } from '../pipeline/push.js';
import type { ByAnyName, Exactly, PipelineTypes } from '../pipeline/typed.js';
import type { IndexFormat } from './vertex-state.js';

const PLURALS = { vertex: 'vertices', index: 'indices', instance: 'instances' };

// A draw's checks come down to comparisons; its errors are built apart, so that all of it can be inlined.
function isCount(value: unknown): value is number {
  return typeof value === 'number' && value >>> 0 === value;
}

function fits(first: unknown, count: unknown, limit: number): boolean {
  return isCount(first) && isCount(count) && (first + count <= limit || count === 0);
}

function misfit(what: keyof typeof PLURALS, first: number, count: number, limit: number): ValidationError {
  checkInteger(count, `${what}Count`);
  checkInteger(first, `first${what[0].toUpperCase()}${what.slice(1)}`);
  const problem = `the draw reads ${PLURALS[what]} ${first} to ${first + count - 1}, but the bound buffers hold ${limit}`;
  return new ValidationError(`${what}Count`, problem);
}

function prepareDirectDraw(state: PassState, instanceCount: number, firstInstance: number): void {
  const { stream, segmentEnd } = state.recording;
  if (state.changed !== 0 || stream.length >= segmentEnd) state.prepare();
  const limit = state.vertices.instanceLimit;
  if (!fits(firstInstance, instanceCount, limit)) throw misfit('instance', firstInstance, instanceCount, limit);
  if (state.push.dirty) state.push.record(stream);
}

function ended(): never {
  throw new ValidationError('pass', 'the pass has ended; use it only inside its callback');
}

/** A pass whose `bind` and `push` the compiler checks against one pipeline. */
export interface TypedPass<T extends PipelineTypes> extends Omit<RenderPass, 'bind' | 'push'> {
  /** As `RenderPass.bind`. Calls merge, so each may give any of the bindings. */
  bind(bindings: Exactly<ByAnyName<T, T['bind']>>): void;
  /** As `RenderPass.push`. Calls merge, so each may give any of the members. */
  push(values: Exactly<Partial<T['push']>> | Bytes): void;
}

/** Records draws, inside the callback of `cmd.render`. State lasts until the pass ends. */
export class RenderPass {
  #open: PassState | undefined;

  /** @internal */
  constructor(state: PassState) {
    this.#open = state;
    for (const { commands = {} } of state.hooks) {
      for (const name in commands) {
        (this as Record<string, unknown>)[name] = (...args: never[]): void =>
          this.#open ? commands[name](...args) : ended();
      }
    }
  }

  // Not a getter: V8 calls into its runtime for a private one, even from optimized code.
  #state(): PassState {
    return this.#open ?? ended();
  }

  /** @internal */
  end(): void {
    this.#open = undefined;
  }

  /**
   * Its targets and sample count must be those of the pass. It returns the same pass, with the types of the pipeline's
   * shaders where they come from `scoria types`.
   * @example pass.setPipeline(pipeline).bind({ camera });
   */
  setPipeline<T extends PipelineTypes>(pipeline: GraphicsPipeline<T>): TypedPass<T>;
  setPipeline(pipeline: GraphicsPipeline): TypedPass<PipelineTypes> {
    this.#state().setPipeline(pipeline);
    return this;
  }

  /** Binds by the names in the shaders. Calls merge, and their values survive `setPipeline`. */
  bind(bindings: Bindings): void {
    const state = this.#state();
    state.changed |= Changed.Bindings;
    state.bindings.bind(bindings, false);
  }

  /** Sets push constants. Calls merge, and a member survives `setPipeline` if the next shader declares it alike. */
  push(values: PushValues): void {
    this.#state().push.set(values);
  }

  /** Fills a slot of the pipeline's `vertexBuffers`. The offset and size are in bytes. */
  setVertexBuffer(slot: number, buffer: Buffer, offset = 0, size?: number): void {
    const state = this.#state();
    state.vertices.setVertexBuffer(slot, buffer, offset, size);
    state.changed |= Changed.Vertices;
  }

  /** The offset and size are in bytes. */
  setIndexBuffer(buffer: Buffer, format: IndexFormat, offset = 0, size?: number): void {
    const state = this.#state();
    state.vertices.setIndexBuffer(buffer, format, offset, size);
    state.changed |= Changed.Vertices;
  }

  /** Default: the whole target. It takes WebGPU's arguments, or an object and the viewport's index. */
  setViewport(viewport: Viewport, index?: number): void;
  setViewport(x: number, y: number, width: number, height: number, minDepth?: number, maxDepth?: number): void;
  setViewport(first: Viewport | number, second = 0, ...rest: (number | undefined)[]): void {
    const state = this.#state();
    const [width, height, minDepth, maxDepth] = rest as number[];
    if (typeof first === 'number')
      state.dynamic.setViewport({ x: first, y: second, width, height, minDepth, maxDepth }, 0);
    else state.dynamic.setViewport(first, second);
    state.changed |= Changed.Viewports;
  }

  /** Default: the whole target. It takes WebGPU's arguments, or an object and the viewport's index. */
  setScissorRect(scissor: Rectangle, index?: number): void;
  setScissorRect(x: number, y: number, width: number, height: number): void;
  setScissorRect(first: Rectangle | number, second = 0, ...[width, height]: number[]): void {
    const state = this.#state();
    if (typeof first === 'number') state.dynamic.setScissor({ x: first, y: second, width, height }, 0);
    else state.dynamic.setScissor(first, second);
    state.changed |= Changed.Viewports;
  }

  /** The value that the stencil test compares with and `'replace'` writes. Default: 0. */
  setStencilReference(reference: number): void {
    const state = this.#state();
    state.dynamic.setStencilReference(reference);
    state.changed |= Changed.Constants;
  }

  /** The colour of the `'constant'` blend factors. Default: zero. */
  setBlendConstant(color: Color): void {
    const state = this.#state();
    state.dynamic.setBlendConstant(color);
    state.changed |= Changed.Constants;
  }

  /** For pipelines with `depthBias: 'dynamic'`; the others keep their own. Default: zero. */
  setDepthBias(bias: number, slopeScale = 0, clamp = 0): void {
    const state = this.#state();
    if (clamp) state.recording.device.requireFeature('depthBiasClamp', 'A clamp of the depth bias');
    state.dynamic.setDepthBias(bias, slopeScale, clamp);
    state.changed |= Changed.Constants;
  }

  /** Counts what the draws of `record` do. The submit's result has that under `counts[label]`. */
  count(label: string, record: (pass: RenderPass) => void): void {
    this.#state().count(checkString(label, 'label'), () => runCallback(record, this));
  }

  /** Draws vertices in order. */
  draw(vertexCount: number, instanceCount = 1, firstVertex = 0, firstInstance = 0): void {
    const state = this.#state();
    prepareDirectDraw(state, instanceCount, firstInstance);
    const { vertices, recording } = state;
    const limit = vertices.vertexLimit();
    if (!fits(firstVertex, vertexCount, limit)) throw misfit('vertex', firstVertex, vertexCount, limit);
    const at = recording.stream.op(Op.Draw, 4);
    const { words } = recording.stream;
    words[at] = vertexCount;
    words[at + 1] = instanceCount;
    words[at + 2] = firstVertex;
    words[at + 3] = firstInstance;
  }

  /** Draws the vertices that the index buffer names. */
  drawIndexed(indexCount: number, instanceCount = 1, firstIndex = 0, baseVertex = 0, firstInstance = 0): void {
    const state = this.#state();
    if (baseVertex !== 0) checkInteger(baseVertex, 'baseVertex', -0x8000_0000, 0x7fff_ffff);
    state.vertices.checkHasIndices();
    prepareDirectDraw(state, instanceCount, firstInstance);
    const { vertices, recording } = state;
    const limit = vertices.indexLimit;
    if (!fits(firstIndex, indexCount, limit)) throw misfit('index', firstIndex, indexCount, limit);
    const at = recording.stream.op(Op.DrawIndexed, 5);
    const { words } = recording.stream;
    words[at] = indexCount;
    words[at + 1] = instanceCount;
    words[at + 2] = firstIndex;
    words[at + 3] = baseVertex;
    words[at + 4] = firstInstance;
  }

  /** Makes `count` draws, each from four 32-bit words of `buffer`: the arguments of `draw`. */
  drawIndirect(buffer: Buffer, offset = 0, count: DrawCount = 1): void {
    drawIndirect(this.#state(), INDIRECT_DRAWS.vertices, buffer, offset, count);
  }

  /** Makes `count` draws, each from five 32-bit words of `buffer`: the arguments of `drawIndexed`. */
  drawIndexedIndirect(buffer: Buffer, offset = 0, count: DrawCount = 1): void {
    this.#state().vertices.checkHasIndices();
    drawIndirect(this.#state(), INDIRECT_DRAWS.indices, buffer, offset, count);
  }

  /** Launches workgroups of the pipeline's task shader, or of its mesh shader if it has none. */
  drawMeshTasks(x: number, y = 1, z = 1): void {
    drawMeshTasks(this.#state(), [x, y, z]);
  }

  /** Makes `count` draws, each from three 32-bit words of `buffer`: the arguments of `drawMeshTasks`. */
  drawMeshTasksIndirect(buffer: Buffer, offset = 0, count: DrawCount = 1): void {
    drawIndirect(this.#state(), INDIRECT_DRAWS.meshes, buffer, offset, count);
  }
}
