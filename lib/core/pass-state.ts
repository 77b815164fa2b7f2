// A render pass in progress. Setters only note what changed; the next draw checks and records it.
import { ValidationError } from '../base/errors.js';
import { type ChainedStruct, Op, type RecordedCommands } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import { checkTargets, recordBeginRendering, type RenderOptions, type RenderTargets } from './attachments.js';
import { Work } from './barriers.js';
import type { Buffer } from './buffer.js';
import type { ResourceUse, WrittenSets } from './descriptor-sets.js';
import { type Bindings, checkImageOrView } from './descriptor.js';
import { DynamicState, recordWindows, type ViewportAndScissor } from './dynamic-state.js';
import type { CommandEncoder } from './encoder.js';
import type { PassControl, PassHooks } from './extension.js';
import { ImageView } from './image-view.js';
import type { Image } from './image.js';
import { writesDepthOrStencil } from './output-state.js';
import { PassBindings } from './pass-bindings.js';
import { GraphicsPipeline } from './pipeline.js';
import type { Recording } from './recording.js';
import { checkResource, type Resource } from './resource.js';
import { VertexState } from './vertex-state.js';

export const Changed = {
  Pipeline: 1,
  Windows: 2,
  Hooks: 4,
  Bindings: 8,
  Vertices: 16,
  Constants: 32,
  All: 63,
} as const;

export class PassState implements PassControl {
  changed: number = Changed.All;
  readonly targets: RenderTargets;
  readonly dynamic: DynamicState;
  readonly vertices: VertexState;
  readonly bindings: PassBindings;
  readonly hooks: PassHooks[] = [];
  #pipeline: GraphicsPipeline | undefined;
  #sets: WrittenSets | undefined;
  #pNext: readonly ChainedStruct[] = [];
  /** What extensions have the pass read. */
  readonly #extraReads: Resource[] = [];
  /** Whether a shader has written to a resource since the pass last started. */
  #shadersWrote = false;
  #windowsReplaced = false;
  #begun = false;
  /** Whether it has been restarted, and so must not clear again. */
  #restarted = false;
  /** The index of its latest `VkRenderingFlags` in the stream. */
  #flags = 0;

  constructor(
    readonly recording: Recording,
    options: RenderOptions,
    private readonly outside: (record: (cmd: CommandEncoder) => void) => void,
  ) {
    const { core } = recording;
    this.targets = checkTargets(core, options);
    this.dynamic = new DynamicState(core.limits, this.targets);
    this.vertices = new VertexState(recording);
    this.bindings = new PassBindings(core);
    recording.passPush.reset();
    for (const extension of core.extensions) {
      const hooks = extension.render?.(this, options);
      if (hooks) this.hooks.push(hooks);
    }
    this.#begin();
  }

  #begin(): void {
    const { recording } = this;
    recording.beginScope(Work.Draw);
    for (const view of this.targets.views) recording.use(view.image, true);
    if (this.targets.readOnly) recording.use(this.targets.readOnly.image, false);
    for (const resource of this.#extraReads) recording.use(resource, false);
    this.#restarted = this.#begun;
    this.#beginRendering(0);
    this.#begun = true;
  }

  #beginRendering(flags: number): void {
    this.#flags = recordBeginRendering(this.recording.stream, flags, this.targets, this.#restarted, this.#pNext);
  }

  end(): void {
    this.bindings.checkNames();
    this.recording.stream.op(Op.EndRendering, 0);
  }

  setPipeline(value: GraphicsPipeline): void {
    const pipeline = checkResource(value, GraphicsPipeline, this.recording.core, 'pipeline');
    if (pipeline === this.#pipeline) return;
    const { signature, viewports } = pipeline.state;
    if (signature !== this.targets.signature) {
      const problem = `${pipeline.description} is for ${signature}, but the pass has ${this.targets.signature}`;
      throw new ValidationError('pipeline', problem);
    }
    if (this.targets.readOnly && writesDepthOrStencil(pipeline.state.info.pDepthStencilState)) {
      const remedy = 'give it depthWriteEnabled: false, and stencil operations that keep';
      throw new ValidationError('pipeline', `${pipeline.description} writes to a read-only attachment; ${remedy}`);
    }
    if (viewports !== this.#pipeline?.state.viewports) this.changed |= Changed.Windows;
    this.changed |= Changed.Pipeline | Changed.Hooks | Changed.Bindings | Changed.Vertices;
    this.#pipeline = pipeline;
    this.recording.passPush.use(pipeline.layout.push);
    this.bindings.use(pipeline.layout);
  }

  /** Brings the GPU's state up to date for a draw. */
  prepare(indirect?: Buffer): void {
    const pipeline = this.#pipeline;
    if (!pipeline) throw new ValidationError('pipeline', 'call setPipeline before drawing');
    const { recording } = this;
    const { layout, state } = pipeline;
    if (recording.needsSplit) this.#continueInNextPart(pipeline);
    if (this.changed & Changed.Vertices) this.vertices.fit(state.vertexLayout.slots);
    if (this.changed & (Changed.Windows | Changed.Hooks)) this.#runHooks(pipeline);
    if (this.changed & Changed.Bindings) this.#resolveSets(pipeline);
    const sets = this.#sets as WrittenSets;
    if (this.#shadersWrote && recording.core.quirks.dropsCoveredStores) this.restart();
    if ((this.#shadersWrote || layout.writes) && this.#dependsOnEarlierDraw(sets.uses, indirect)) this.restart();

    if (this.changed & Changed.Pipeline) recording.bindPipeline(pipeline, vk.PIPELINE_BIND_POINT_GRAPHICS);
    if (this.changed & Changed.Constants) this.dynamic.recordConstants(recording.stream);
    if (this.changed & Changed.Bindings) {
      for (const { resource, write } of sets.uses) recording.use(resource, write);
      recording.sets.bind(layout, sets, this.bindings.values);
    }
    if (indirect) recording.use(indirect, false);
    this.#shadersWrote ||= layout.writes;
    // A draw that writes is followed by one that may depend on it, so that one must come through here too.
    this.changed = layout.writes ? Changed.Bindings : 0;
  }

  #continueInNextPart({ layout }: GraphicsPipeline): void {
    const { recording } = this;
    if (recording.sets.fillBatch) {
      this.restart(() => {
        recording.split();
      });
    } else {
      // Within a batch, Vulkan can suspend a pass, which stores and resolves nothing.
      recording.stream.words[this.#flags] |= vk.RENDERING_SUSPENDING_BIT;
      recording.stream.op(Op.EndRendering, 0);
      recording.split();
      this.#beginRendering(vk.RENDERING_RESUMING_BIT);
      recording.passPush.use(layout.push);
    }
    this.vertices.recordAgain();
    this.dynamic.forgetConstants();
    this.changed = Changed.All;
  }

  #runHooks(pipeline: GraphicsPipeline): void {
    let replaced: readonly ViewportAndScissor[] | undefined;
    for (const hooks of this.hooks) replaced = hooks.beforeDraw(pipeline) ?? replaced;
    if (replaced || this.#windowsReplaced || this.changed & Changed.Windows) {
      recordWindows(this.recording.stream, replaced ?? this.windows);
    }
    this.#windowsReplaced = replaced !== undefined;
  }

  #resolveSets({ layout }: GraphicsPipeline): void {
    const { values } = this.bindings;
    for (let i = 0; i < layout.inputs.length; i++) if (!values[i]) this.bindings.checkNames();
    const sets = this.recording.sets.resolve(layout, values);
    for (const { view, resource, path } of sets.uses) {
      if (view && resource.lastWrite === this.recording.scope) this.#checkNoFeedback(view, path);
    }
    this.#sets = sets;
  }

  #checkNoFeedback(view: ImageView, path: string): void {
    if (!this.targets.views.some((target) => target.overlaps(view))) return;
    const problem = `${view.image.description} is also being rendered to; use a copy, or a view of another level or layer`;
    throw new ValidationError(path, problem);
  }

  #dependsOnEarlierDraw(uses: readonly ResourceUse[], indirect: Buffer | undefined): boolean {
    const { recording } = this;
    const reads = [...this.vertices.buffers(), ...this.#extraReads, ...(indirect ? [indirect] : [])];
    return (
      uses.some(({ resource, write }) => recording.conflictsInScope(resource, write)) ||
      reads.some((resource) => recording.conflictsInScope(resource, false))
    );
  }

  get part(): number {
    return this.recording.part;
  }

  get windows(): ViewportAndScissor[] {
    return this.dynamic.windows(this.#pipeline?.state.viewports ?? 1);
  }

  call<Name extends keyof RecordedCommands>(name: Name, args: RecordedCommands[Name]): void {
    this.recording.stream.call(name, args);
  }

  checkImage(value: unknown, path: string): Image | ImageView {
    const given = checkImageOrView(value, this.recording.core, path);
    if (given instanceof ImageView) this.recording.keep(given);
    return given;
  }

  versionOf(image: Image): number {
    return image.lastWrite;
  }

  read(view: ImageView, path: string): void {
    view.checkUsable(this.recording.core, path);
    this.#checkNoFeedback(view, path);
    this.recording.keep(view);
    if (!this.#extraReads.includes(view.image)) this.#extraReads.push(view.image);
    if (this.#begun) this.recording.use(view.image, false);
  }

  bind(bindings: Bindings): void {
    this.bindings.bind(bindings, true);
    this.changed |= Changed.Bindings;
  }

  /** Vulkan has no barrier inside a pass, so one that needs it ends and resumes. */
  restart(between?: (cmd: CommandEncoder) => void, pNext = this.#pNext): void {
    const { recording } = this;
    if (this.#begun) recording.stream.op(Op.EndRendering, 0);
    if (between) this.outside(between);
    this.#pNext = pNext;
    if (!this.#begun) return;
    this.#begin();
    recording.fence();
    for (const buffer of this.vertices.buffers()) recording.use(buffer, false);
    this.#shadersWrote = false;
    this.changed |= Changed.Pipeline | Changed.Bindings;
    if (this.#pipeline) recording.passPush.use(this.#pipeline.layout.push);
  }

  invalidate(): void {
    this.changed |= Changed.Hooks;
  }
}
