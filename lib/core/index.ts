// All that an extension may import of the core: the hooks, and the types and pure checks that go with them.
export { type Adapter, formatHas, type Limits } from './adapter/adapter.js';
export type { DeviceRequirements } from './adapter/device-features.js';
export type { Quirks } from './adapter/quirks.js';
export type { Bindings } from './bind/table.js';
export { bindArguments, readArguments, type ShaderArguments, type TypedArguments } from './command/dispatch.js';
export type { Recording } from './command/recording.js';
export type { CommandEncoder } from './encoder.js';
export type { Extension, ExtensionHost } from './extension.js';
export * from './image-checks.js';
export { BlockMemory, BlockPlan, type BlockValues } from './format/block-plan.js';
export { snapshot } from './format/snapshot.js';
export { type Format, FORMATS } from './format/formats.js';
export type { RenderOptions } from './pass/attachments.js';
export type { Rectangle, Viewport, ViewportAndScissor } from './pass/dynamic-state.js';
export type { PassControl, PassHooks } from './pass/pass-hooks.js';
export type { RenderPass } from './pass/render-pass.js';
export type { BindingElements, BoundDescriptors, BufferRange, Descriptor } from './pipeline/binding-rules.js';
export type { ComputePipelineOptions, GraphicsDraft, PipelineDraft } from './pipeline/create-pipeline.js';
export type { GraphicsPipelineOptions } from './pipeline/graphics-state.js';
/** @internal */
export type { Compiled } from './pipeline/pipeline.js';
export { type ComputePipeline, type GraphicsPipeline, Pipeline } from './pipeline/pipeline.js';
export { writesDepthOrStencil } from './pipeline/output-state.js';
export { slotKey } from './pipeline/slots.js';
export type { PipelineTypes, ShaderTypes, StageInput } from './pipeline/typed.js';
export { STAGES } from './pipeline/stages.js';
export { Work } from './queue/barriers.js';
export { Claim } from './queue/lifetimes.js';
export { addressOf, Buffer, type BufferOptions } from './resource/buffer.js';
export type { ImageOptions, ImageShape, ImageUsage, ImageUsages } from './resource/image-shape.js';
export { OpaqueResource } from './resource/opaque-resource.js';
/** @internal */
export { CLAIM } from './resource/resource.js';
export type { Sampler, SamplerDraft, SamplerOptions } from './resource/sampler.js';
export { checkNotRecorded } from './resource/storage.js';
export type { Recorder } from './submitter.js';
