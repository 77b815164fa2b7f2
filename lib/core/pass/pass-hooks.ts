// How an extension takes part in a render pass.
import type { ChainedStruct, RecordedCommands } from '../../binding/index.js';
import type { Bindings } from '../bind/table.js';
import type { DispatchOptions } from '../command/dispatch.js';
import type { ComputePipeline, GraphicsPipeline } from '../pipeline/pipeline.js';
import type { Image, ImageView } from '../resource/image.js';
import type { AddsOptions } from '../resource/resource.js';
import type { RenderOptions, RenderTargets } from './attachments.js';
import type { ViewportAndScissor } from './dynamic-state.js';

/** What an extension may record while a pass is interrupted. */
export interface Interlude {
  dispatch(pipeline: ComputePipeline, options: DispatchOptions): void;
}

/** An extension's access to a render pass in progress. */
export interface PassControl {
  readonly targets: RenderTargets;
  /** As the caller set them, one for each of the current pipeline's viewports. */
  readonly viewports: readonly ViewportAndScissor[];
  /** The recording's segment. When it changes, the state that `call` has set is lost. */
  readonly segment: number;
  /** Records any `vkCmd…` call. Before the first draw, that is outside Vulkan's pass. */
  call<Name extends keyof RecordedCommands>(name: Name, args: RecordedCommands[Name]): void;
  /** Checks that the caller's value is a live image or view of this device, and notes that the recording needs it. */
  checkImage(value: unknown, path: string): Image | ImageView;
  /** A number that changes whenever a command of this recording writes the image. */
  versionOf(image: Image): number;
  /** Declares that the pass reads a view, for barriers and lifetime. */
  read(view: ImageView, path: string): void;
  /** Binds values that the caller's shaders do not declare. */
  bind(bindings: Bindings): void;
  /**
   * Runs `between` outside Vulkan's pass, and has that take `pNext` on its `VkRenderingInfo` from then on. Before the
   * first draw the pass has not begun, so this costs no store and load.
   */
  restart(between: (cmd: Interlude) => void, pNext: readonly ChainedStruct[]): void;
  /** Has `beforeDraw` run again before the next draw. */
  invalidate(): void;
}

export interface PassHooks {
  /** Runs before the first draw, and after the pipeline, the segment, a viewport or a scissor changes. */
  beforeDraw(pipeline: GraphicsPipeline): void;
  /** Runs after each `beforeDraw`, and inside Vulkan's pass. Returning true has it run before the next draw too. */
  insidePass?(pipeline: GraphicsPipeline): boolean;
  /** These become methods of the `RenderPass`. */
  readonly commands?: Readonly<Record<string, (...args: never[]) => void>>;
}

export interface RenderHooks extends AddsOptions<'render'> {
  /** Runs before the pass's callback. */
  render?(control: PassControl, options: RenderOptions): PassHooks | undefined;
}
