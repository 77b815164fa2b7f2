// A render pass in progress. Setters only note what changed; the next draw checks and records it.
//
// Vulkan's own pass begins at the first draw. It may be ended and begun again, unseen, where something has to come in
// between: a barrier after a draw's stores, an extension's dispatch, or the end of a segment.
import { ValidationError } from '../../base/errors.js';
import { type ChainedStruct, Op, type RecordedCommands } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Binder } from '../bind/binder.js';
import type { Bindings } from '../bind/table.js';
import { checkHasAddresses, keepUsedBuffers } from '../command/addresses.js';
import { recordDispatch } from '../command/dispatch.js';
import type { Recording } from '../command/recording.js';
import type { BlockPlans } from '../pipeline/block-plans.js';
import type { PipelineLayout } from '../pipeline/pipeline-layout.js';
import { GraphicsPipeline } from '../pipeline/pipeline.js';
import type { PushState } from '../pipeline/push.js';
import { Work } from '../queue/barriers.js';
import type { Claim } from '../queue/lifetimes.js';
import { checkImageOrView, type Image, type ImageView } from '../resource/image.js';
import { checkResource, CLAIM } from '../resource/resource.js';
import { checkTargets, type RenderOptions, type RenderTargets } from './attachments.js';
import { recordBeginRendering } from './begin-rendering.js';
import { noteIfOverwritten, recordDiscards } from './discarding.js';
import { DynamicState, recordViewports, type ViewportAndScissor } from './dynamic-state.js';
import { PassBindings } from './pass-bindings.js';
import { PassHazards } from './pass-hazards.js';
import type { Interlude, PassControl, PassHooks, RenderHooks } from './pass-hooks.js';
import { checkPipelineFits } from './pipeline-fit.js';
import { VertexState } from './vertex-state.js';

/** What the next draw has to bring up to date, as bits. */
export enum Changed {
  Pipeline = 1,
  Viewports = 2,
  Hooks = 4,
  Bindings = 8,
  Vertices = 16,
  Constants = 32,
  /** Nothing in particular, but the next draw must not take the quick way. */
  Other = 64,
  All = 127,
}

/** What sets a draw apart from a plain one. */
export interface SpecialDraw {
  /** The buffers that hold its arguments. */
  readonly buffers: readonly Claim[];
  readonly ofMeshes: boolean;
}

export class PassState implements PassControl {
  changed: number = Changed.All;
  readonly targets: RenderTargets;
  readonly dynamic: DynamicState;
  readonly vertices: VertexState;
  readonly bindings: PassBindings;
  readonly push: PushState;
  readonly hooks: PassHooks[] = [];
  readonly #binder: Binder;
  readonly #hazards: PassHazards;
  #pipeline: GraphicsPipeline | undefined;
  #pNext: readonly ChainedStruct[] = [];
  /** Whether Vulkan's pass is open, whether it ever has been, and whether it has been opened again, with no clear. */
  #isOpen = false;
  #hasBegun = false;
  #restarted = false;
  /** Where Vulkan's pass begins in the stream, and where it resumes; each is the index of a `VkRenderingFlags`. */
  #starts: number[] = [];
  readonly #discards: boolean;

  constructor(
    readonly recording: Recording,
    options: RenderOptions,
    plans: BlockPlans,
    extensions: readonly RenderHooks[],
  ) {
    this.targets = checkTargets(recording, options);
    keepUsedBuffers(recording, options.uses);
    this.#discards = this.targets.slots.some((target) => target?.discard);
    recording.discards.isActive ||= this.#discards;
    this.dynamic = new DynamicState(recording.device.limits, this.targets);
    this.vertices = new VertexState(recording, this.targets.viewCount > 0);
    this.#binder = recording.graphics.binder;
    this.#hazards = new PassHazards(recording, this.targets);
    this.bindings = new PassBindings(recording, this.#binder, plans);
    this.push = recording.graphics.push;
    this.push.reset();
    for (const extension of extensions) {
      const hooks = extension.render?.(this, options);
      if (hooks) this.hooks.push(hooks);
    }
  }

  get pipeline(): GraphicsPipeline | undefined {
    return this.#pipeline;
  }

  end(): void {
    this.bindings.checkNames();
    // A pass with no draw still clears and resolves.
    if (!this.#hasBegun) this.#open();
    this.#close();
    if (this.#discards) recordDiscards(this.recording, this.targets, this.#starts);
  }

  setPipeline(value: GraphicsPipeline): void {
    const pipeline = checkResource<GraphicsPipeline>(value, GraphicsPipeline, this.recording.lifetimes, 'pipeline');
    if (pipeline === this.#pipeline) return;
    if (!this.bindings.hasSeen(pipeline.layout)) checkPipelineFits(pipeline, this.targets);
    if (pipeline.state.viewports !== this.#pipeline?.state.viewports) this.changed |= Changed.Viewports;
    this.changed |= Changed.Pipeline | Changed.Hooks | Changed.Bindings | Changed.Vertices;
    this.#pipeline = pipeline;
    this.vertices.use(pipeline.state.vertexLayout.slots);
    this.push.use(pipeline.layout.push);
    this.bindings.use(pipeline.layout);
  }

  /** Brings the GPU's state up to date for a draw. */
  prepare(special?: SpecialDraw): void {
    const pipeline = this.#pipeline;
    if (!pipeline) throw new ValidationError('pipeline', 'call setPipeline before drawing');
    if (!this.vertices.isChecked) this.vertices.check();
    // Most draws only change their buffers and bindings, in a pass that is open, and store nothing.
    const isUsual =
      (this.changed & ~(Changed.Bindings | Changed.Vertices)) === 0 &&
      !this.#hazards.shadersWrote &&
      !this.recording.needsSplit &&
      pipeline.layout.variants.find === undefined;
    if (!isUsual) this.#prepareState(pipeline, special);
    else if (this.changed & Changed.Bindings) this.#binder.resolve();
    if (this.changed & Changed.Vertices) this.vertices.record();
    const suspects = this.changed & Changed.Bindings ? this.#binder.record() : 0;
    if (suspects !== 0) this.#hazards.checkSets(suspects);
    if (special) for (const buffer of special.buffers) this.recording.uses.use(buffer, false);
    this.changed = 0;
    if (!isUsual) this.#finishState(pipeline);
  }

  /** `prepare`, for an indirect or a mesh draw. It also records the push constants. */
  prepareSpecial(special: SpecialDraw): void {
    if (special.ofMeshes) this.changed |= Changed.Other;
    this.prepare(special);
    if (this.push.dirty) this.push.record(this.recording.stream);
  }

  /** The last step before a draw that did not take the quick way. It decides whether the next one may. */
  #finishState(pipeline: GraphicsPipeline): void {
    const { layout, state, hidesGeometry } = pipeline;
    // With a mesh pipeline, a plain draw has to come here to be refused.
    if (state.drawsMeshes) this.changed |= Changed.Other;
    for (const hooks of this.hooks) if (hooks.insidePass?.(pipeline)) this.changed |= Changed.Other;
    if (layout.writes) {
      // A draw that writes is followed by one that may depend on it, so that one must come through here too.
      this.#hazards.shadersWrote = true;
      this.changed |= Changed.Bindings;
    }
    const { counter } = this.recording;
    if (!counter) return;
    const { changed } = this;
    // Until the count runs, as resuming it may be refused.
    this.changed |= Changed.Other;
    const work = state.drawsMeshes ? 'meshes' : hidesGeometry ? 'hidden-geometry' : 'vertices';
    counter.resume(work, this.targets.viewCount);
    this.changed = changed;
  }

  count(label: string, record: () => void): void {
    this.changed |= Changed.Other;
    try {
      this.recording.count(label, record);
    } finally {
      this.changed |= Changed.Other;
    }
  }

  #prepareState(pipeline: GraphicsPipeline, special: SpecialDraw | undefined): void {
    const { recording } = this;
    const { layout, state } = pipeline;
    if (state.drawsMeshes !== (special?.ofMeshes ?? false)) {
      const problem = state.drawsMeshes ? 'has a mesh shader, so use drawMeshTasks' : 'has no mesh shader';
      throw new ValidationError('pipeline', `${pipeline.description} ${problem}`);
    }
    if (recording.needsSplit) this.#split();
    if (this.changed & (Changed.Viewports | Changed.Hooks)) {
      for (const hooks of this.hooks) hooks.beforeDraw(pipeline);
    }
    if (this.changed & Changed.Bindings) this.#resolveSets(layout);
    if (this.#isOpen && (this.#hazards.shadersWrote || layout.writes)) {
      const buffers = [...this.vertices.buffers(), ...(special?.buffers ?? [])];
      if (this.#hazards.dependsOnEarlierDraw(layout, buffers)) this.#close();
    }
    if (!this.#isOpen) this.#open();
    const { changed } = this;
    recording.bindPipeline(pipeline, vk.PIPELINE_BIND_POINT_GRAPHICS);
    if (changed & Changed.Pipeline) {
      checkHasAddresses(recording, layout);
      this.#hazards.declareAddresses(layout);
    }
    if (changed & Changed.Viewports) recordViewports(recording.stream, this.viewports);
    if (changed & Changed.Constants) this.dynamic.recordConstants(recording.stream);
    if (state.hasDynamicBias && changed & (Changed.Pipeline | Changed.Constants))
      this.dynamic.recordDepthBias(recording.stream);
  }

  /** Begins Vulkan's pass in a new scope, which has to declare again all that is bound. */
  #open(): void {
    const { recording, targets } = this;
    const { uses } = recording;
    this.#restarted = this.#hasBegun;
    recording.beginScope(Work.Draw, this.#restarted);
    for (const view of targets.written) {
      if (recording.discards.isActive && !this.#restarted) noteIfOverwritten(recording, targets, view);
      uses.use(view.image[CLAIM], true);
    }
    if (targets.readOnly) uses.use(targets.readOnly.image[CLAIM], false);
    this.#hazards.begin();
    this.#starts = [];
    this.#beginRendering(0);
    this.#isOpen = this.#hasBegun = true;
  }

  #beginRendering(flags: number): void {
    this.#starts.push(recordBeginRendering(this.recording.stream, flags, this.targets, this.#restarted, this.#pNext));
    this.changed |= Changed.Pipeline | Changed.Bindings | Changed.Vertices;
    this.#binder.bindAgain();
    this.vertices.bindAgain();
    if (this.#pipeline) this.push.use(this.#pipeline.layout.push);
  }

  #close(): void {
    this.recording.counter?.pause();
    if (this.#isOpen) this.recording.stream.op(Op.EndRendering, 0);
    this.#isOpen = false;
  }

  #split(): void {
    const { recording } = this;
    // Within a batch, Vulkan can suspend a pass, which stores and resolves nothing, and stays in its scope.
    const suspends = this.#isOpen && !recording.fillsBatch;
    if (suspends) recording.stream.words[this.#starts[this.#starts.length - 1]] |= vk.RENDERING_SUSPENDING_BIT;
    this.#close();
    recording.split();
    if (suspends) this.#beginRendering(vk.RENDERING_RESUMING_BIT);
    this.#isOpen = suspends;
    this.dynamic.forgetConstants();
    this.changed = Changed.All;
  }

  #resolveSets({ namedCount }: PipelineLayout): void {
    const binder = this.#binder;
    // A misspelt name is the likelier cause of a missing value.
    if (this.changed & Changed.Pipeline)
      for (let i = 0; i < namedCount; i++) if (!binder.values[i]) this.bindings.checkNames();
    binder.resolve();
  }

  get segment(): number {
    return this.recording.segment;
  }

  get viewports(): ViewportAndScissor[] {
    return this.dynamic.viewports(this.#pipeline?.state.viewports ?? 1);
  }

  call<Name extends keyof RecordedCommands>(name: Name, args: RecordedCommands[Name]): void {
    this.recording.stream.call(name, args);
  }

  checkImage(value: unknown, path: string): Image | ImageView {
    const given = checkImageOrView(value, this.recording.lifetimes, path);
    this.recording.keep(given);
    return given;
  }

  versionOf(image: Image): number {
    return image[CLAIM].writeScope;
  }

  read(view: ImageView, path: string): void {
    this.checkImage(view, path);
    this.#hazards.addRead(view, path);
    if (this.#isOpen) this.recording.uses.use(view.image[CLAIM], false);
  }

  bind(bindings: Bindings): void {
    this.changed |= Changed.Bindings;
    this.bindings.bind(bindings, true);
  }

  restart(between: (cmd: Interlude) => void, pNext: readonly ChainedStruct[]): void {
    this.#close();
    this.changed |= Changed.Pipeline;
    between({ dispatch: (pipeline, options) => recordDispatch(this.recording, pipeline, options) });
    this.#pNext = pNext;
  }

  invalidate(): void {
    this.changed |= Changed.Hooks;
  }
}
