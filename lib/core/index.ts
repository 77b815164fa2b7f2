// All that an extension may import of the core: the hooks, and the types and pure checks that go with them.
export { type Adapter, formatHas, type Limits } from './adapter.js';
export type { RenderOptions } from './attachments.js';
export type { Buffer, BufferOptions } from './buffer.js';
export type { Bindings, BindingValue, Descriptor } from './descriptor.js';
export type { Rectangle, Viewport, ViewportAndScissor } from './dynamic-state.js';
export type { CommandEncoder } from './encoder.js';
export type {
  BoundDescriptors,
  DeviceRequirements,
  Extension,
  ExtensionHost,
  GraphicsDraft,
  PassControl,
  PassHooks,
  PipelineDraft,
  SamplerDraft,
  ViewDraft,
} from './extension.js';
export { type Format, FORMATS } from './formats.js';
export type { GraphicsPipelineOptions } from './graphics-state.js';
export type { ImageOptions, ImageShape, ImageUsage, ImageUsages } from './image-shape.js';
export { checkViewRange, ImageView, type ViewDimension, type ViewOptions } from './image-view.js';
export { Image } from './image.js';
export { checkImageOrView } from './host.js';
export { slotKey } from './pipeline-layout.js';
export type { ComputePipeline, ComputePipelineOptions, GraphicsPipeline } from './pipeline.js';
export type { Quirks } from './quirks.js';
export { type Labelled, labelOf, type Resource } from './resource.js';
export type { RenderPass } from './render-pass.js';
export type { Sampler, SamplerOptions } from './sampler.js';
export type { Recorder } from './submitter.js';
