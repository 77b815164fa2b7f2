// scoria: headless Vulkan for Node.
export type { Bytes } from './base/bytes.js';
export { ScoriaError, ShaderError, UnsupportedError, ValidationError, VulkanError } from './base/errors.js';
export type { ChainedStruct, FeatureName, ValidationMessage } from './binding/index.js';
export { type AdapterSelector, listAdapters } from './core/adapter/adapter-choice.js';
export type { Adapter, FormatSupport, Limits, Properties } from './core/adapter/adapter.js';
export type { ColorAttachment, DepthAttachment, RenderOptions } from './core/pass/attachments.js';
export type { BufferImageRegion, CopyBufferOptions, FillBufferOptions } from './core/command/buffer-commands.js';
export { Buffer, type BufferOptions, type BufferReadOptions, type BufferUsage } from './core/resource/buffer.js';
export { BufferView, type BufferViewOptions } from './core/resource/buffer-view.js';
export type { Color, DepthStencilValue } from './core/format/clear-value.js';
export type { CommandList } from './core/command/command-list.js';
export { type Bindings, type BindingValue, Table, type TableOptions } from './core/bind/table.js';
export type { BindingResource, BufferRange, CombinedSampler } from './core/pipeline/binding-rules.js';
export type { DispatchOptions, TypedDispatchOptions } from './core/command/dispatch.js';
export type { Rectangle, Viewport } from './core/pass/dynamic-state.js';
export type { CommandEncoder } from './core/encoder.js';
export type { Format, PixelArray, PixelArrayOf } from './core/format/formats.js';
export type { GraphicsPipelineOptions, PrimitiveState, Topology } from './core/pipeline/graphics-state.js';
export type { BlitOptions, ClearOptions, CopyImageOptions } from './core/command/image-commands.js';
export type { ImageOptions, ImageUsage } from './core/resource/image-shape.js';
export type { ViewDimension, ViewOptions } from './core/resource/view-range.js';
export { Image, type ImageReadOptions, ImageView } from './core/resource/image.js';
export type {
  BlendComponent,
  ColorTarget,
  DepthStencilState,
  LogicOp,
  StencilFace,
} from './core/pipeline/output-state.js';
export type { BlockValue, BlockValues } from './core/format/block-plan.js';
export type { ComputePipelineOptions } from './core/pipeline/create-pipeline.js';
export type { ComputePipeline, GraphicsPipeline } from './core/pipeline/pipeline.js';
export type { Pixels } from './core/format/pixels.js';
export type { PushValues } from './core/pipeline/push.js';
export type { Aspect, Region } from './core/format/region.js';
export type { RenderPass, TypedPass } from './core/pass/render-pass.js';
export type { Resource } from './core/resource/resource.js';
export {
  type AddressMode,
  type CompareFunction,
  type FilterMode,
  Sampler,
  type SamplerOptions,
} from './core/resource/sampler.js';
export type { Recorder, SubmitResult } from './core/submitter.js';
export type { Count, Counts } from './core/command/counts.js';
export type { DrawCount, IndirectCount } from './core/pass/indirect-draws.js';
export type { Timings } from './core/command/timings.js';
export type { VertexAttribute, VertexBufferLayout, VertexFormat } from './core/pipeline/vertex-layout.js';
export type { IndexFormat } from './core/pass/vertex-state.js';
export type { MatrixShape } from './cooperative-matrix/shapes.js';
export { Device } from './device.js';
export * from './image-processing/public.js';
export type { InputAttachment } from './input-attachments/index.js';
export type { DeviceOptions } from './device-options.js';
export { openDevice } from './open.js';
export type * from './ray-tracing/public.js';
export { reflectShader } from './reflect-shader.js';
export type { BindingReflection, PipelineReflection } from './core/pipeline/reflection.js';
export type {
  List,
  Matrix,
  PipelineTypes,
  ReadBlock,
  ShaderTypes,
  TypedShader,
  Vector,
  WrittenBlock,
} from './core/pipeline/typed.js';
export type {
  ArrayType,
  DataType,
  InterfaceSlot,
  NumericType,
  SpecializationConstant,
  StructMember,
  StructType,
} from './shader/index.js';
export type { ShaderInput, ShaderOptions, ShaderSource, ShaderStage } from './shader/index.js';
export * from './shading-rate/public.js';
