// scoria: headless Vulkan for Node.
export type { Bytes } from './base/bytes.js';
export { ScoriaError, ShaderError, UnsupportedError, ValidationError, VulkanError } from './base/errors.js';
export type { ChainedStruct, FeatureName, ValidationMessage } from './binding/index.js';
export { type AdapterSelector, listAdapters } from './core/adapter-choice.js';
export type { Adapter, FormatSupport, Limits, Properties } from './core/adapter.js';
export type { ColorAttachment, DepthAttachment, RenderOptions } from './core/attachments.js';
export type { BufferImageRegion, CopyBufferOptions, FillBufferOptions } from './core/buffer-commands.js';
export { Buffer, type BufferOptions, type BufferReadOptions, type BufferUsage } from './core/buffer.js';
export type { Color, DepthStencilValue } from './core/clear-value.js';
export type { CommandList } from './core/command-list.js';
export type { Bindings, BindingValue, BufferRange, CombinedSampler } from './core/descriptor.js';
export type { DispatchOptions } from './core/dispatch.js';
export type { Rectangle, Viewport } from './core/dynamic-state.js';
export type { CommandEncoder } from './core/encoder.js';
export type { Format, PixelArray } from './core/formats.js';
export type { GraphicsPipelineOptions, PrimitiveState, Topology } from './core/graphics-state.js';
export type { BlitOptions, ClearOptions, CopyImageOptions } from './core/image-commands.js';
export type { ImageOptions, ImageUsage } from './core/image-shape.js';
export { ImageView, type ViewDimension, type ViewOptions } from './core/image-view.js';
export { Image, type ImageReadOptions } from './core/image.js';
export type { BlendComponent, ColorTarget, DepthStencilState, StencilFace } from './core/output-state.js';
export type { BlockValue, BlockValues } from './core/pack.js';
export type { ComputePipeline, ComputePipelineOptions, GraphicsPipeline } from './core/pipeline.js';
export type { Pixels } from './core/pixels.js';
export type { PushValues } from './core/push.js';
export type { Aspect, Region } from './core/region.js';
export type { RenderPass } from './core/render-pass.js';
export type { Resource } from './core/resource.js';
export {
  type AddressMode,
  type CompareFunction,
  type FilterMode,
  Sampler,
  type SamplerOptions,
} from './core/sampler.js';
export type { Recorder, SubmitResult } from './core/submitter.js';
export type { Timings } from './core/timings.js';
export type { VertexAttribute, VertexBufferLayout, VertexFormat } from './core/vertex-layout.js';
export type { IndexFormat } from './core/vertex-state.js';
export { Device } from './device.js';
export * from './image-processing/public.js';
export { type DeviceOptions, openDevice } from './open.js';
export type { ShaderInput, ShaderOptions, ShaderSource } from './shader/index.js';
export * from './shading-rate/public.js';
