import { checkString } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op } from '../binding/index.js';
import { RENDER_OPTIONS, type RenderOptions } from './pass/attachments.js';
import {
  type BufferImageRegion,
  copyBuffer,
  type CopyBufferOptions,
  copyWithImage,
  fillBuffer,
  type FillBufferOptions,
} from './command/buffer-commands.js';
import { runCallback } from './command/callback.js';
import type { Buffer } from './resource/buffer.js';
import type { Color, DepthStencilValue } from './format/clear-value.js';
import { type DispatchOptions, type TypedDispatchOptions, recordDispatch } from './command/dispatch.js';
import {
  blit,
  type BlitOptions,
  clearImage,
  type ClearOptions,
  copyImage,
  type CopyImageOptions,
  generateMipmaps,
  resolveImage,
} from './command/image-commands.js';
import type { Image } from './resource/image.js';
import { PassState } from './pass/pass-state.js';
import type { ComputePipeline } from './pipeline/pipeline.js';
import type { PipelineTypes } from './pipeline/typed.js';
import type { Recording } from './command/recording.js';
import { RenderPass } from './pass/render-pass.js';
import type { RenderHooks } from './pass/pass-hooks.js';
import type { BlockPlans } from './pipeline/block-plans.js';
import { labelOf, optionChecker } from './resource/resource.js';
import { recordTimed } from './command/timings.js';

export interface CommandHooks {
  /** These become methods of the `CommandEncoder`, outside passes. */
  readonly commands?: Readonly<Record<string, (recording: Recording, ...args: never[]) => void>>;
}

/** What the encoders of a device share. */
export interface EncoderContext {
  readonly plans: BlockPlans;
  readonly extensions: readonly (RenderHooks & CommandHooks)[];
}

const checkRenderOptions = optionChecker('render', RENDER_OPTIONS);
const IN_PASS = "a render pass is open; use `cmd` outside the pass's callback";
const IN_DISPATCH = 'a dispatch is reading its options; record nothing from a getter among them';

/** Unlike an extension's dispatch, the caller's is counted. */
function recordOwnDispatch(recording: Recording, pipeline: ComputePipeline, options: DispatchOptions): void {
  recording.counter?.resume('compute');
  recordDispatch(recording, pipeline, options);
}

/** Records commands, inside the callback of `gpu.submit`. Each sees the results of those before it. */
export class CommandEncoder {
  #open: Recording | undefined;
  /** Why it takes no command just now. */
  #busy: string | undefined;
  readonly #context: EncoderContext;

  /** @internal */
  constructor(recording: Recording, context: EncoderContext) {
    this.#open = recording;
    this.#context = context;
    for (const { commands } of context.extensions) {
      for (const name in commands) {
        (this as Record<string, unknown>)[name] = (...args: never[]): void => this.#launch(commands[name], ...args);
      }
    }
  }

  #recording(): Recording {
    if (!this.#open) throw new ValidationError('cmd', 'the recording has ended; use it only inside its callback');
    if (this.#busy !== undefined) throw new ValidationError('cmd', this.#busy);
    return this.#open;
  }

  /** @internal */
  end(): void {
    this.#open = undefined;
  }

  /** Runs a render pass. With no callback, it only clears and resolves. */
  render(options: RenderOptions, record: (pass: RenderPass) => void = () => undefined): void {
    const recording = this.#recording();
    const { plans, extensions } = this.#context;
    checkRenderOptions(extensions, options);
    this.#group(labelOf(options), () => {
      const state = new PassState(recording, options, plans, extensions);
      const pass = new RenderPass(state);
      this.#busy = IN_PASS;
      try {
        runCallback(record, pass);
        state.end();
      } finally {
        pass.end();
        this.#busy = undefined;
      }
    });
  }

  /**
   * Runs a compute pipeline. Nothing carries over from one dispatch to the next.
   * @signature dispatch(pipeline: ComputePipeline, options: DispatchOptions): void
   */
  dispatch<T extends PipelineTypes, Names extends keyof T['bind'] | keyof T['aliases'] = never>(
    pipeline: ComputePipeline<T>,
    options: TypedDispatchOptions<NoInfer<T>, Names>,
  ): void;
  dispatch(pipeline: ComputePipeline, options: DispatchOptions): void {
    this.#launch(recordOwnDispatch, pipeline, options);
  }

  /** Measures the commands that `record` adds. The submit's result has the time under `timings[label]`. */
  time(label: string, record: (cmd: CommandEncoder) => void): void {
    const recording = this.#recording();
    this.#group(checkString(label, 'label'), () => {
      recordTimed(recording, label, () => {
        runCallback(record, this);
      });
    });
  }

  /** Counts what the draws and dispatches of `record` do. The submit's result has that under `counts[label]`. */
  count(label: string, record: (cmd: CommandEncoder) => void): void {
    const recording = this.#recording();
    this.#group(checkString(label, 'label'), () => recording.count(label, () => runCallback(record, this)));
  }

  /** Copies bytes between buffers, or between two parts of one. */
  copyBuffer(source: Buffer, target: Buffer, options: CopyBufferOptions = {}): void {
    copyBuffer(this.#recording(), source, target, options);
  }

  /** Fills a buffer with a 32-bit word. */
  fillBuffer(buffer: Buffer, word = 0, options: FillBufferOptions = {}): void {
    fillBuffer(this.#recording(), buffer, word, options);
  }

  /** Copies tight rows of raw texels into an image. */
  copyBufferToImage(buffer: Buffer, image: Image, region: BufferImageRegion = {}): void {
    copyWithImage(this.#recording(), Op.CopyBufferToImage, buffer, image, region);
  }

  /** Copies raw texels out of an image, in tight rows. */
  copyImageToBuffer(image: Image, buffer: Buffer, region: BufferImageRegion = {}): void {
    copyWithImage(this.#recording(), Op.CopyImageToBuffer, buffer, image, region);
  }

  /** Copies texels bit for bit, between formats whose texels, or compressed blocks, have one size. */
  copyImage(source: Image, target: Image, options: CopyImageOptions = {}): void {
    copyImage(this.#recording(), source, target, options);
  }

  /** Copies with scaling, mirroring and a change of format. */
  blit(source: Image, target: Image, options: BlitOptions = {}): void {
    blit(this.#recording(), source, target, options);
  }

  /** Reduces a multisampled colour image to one sample, outside a pass. */
  resolve(source: Image, target: Image, options: CopyImageOptions = {}): void {
    resolveImage(this.#recording(), source, target, options);
  }

  /** Sets every texel to a colour, or to a depth and a stencil value. */
  clearImage(image: Image, value: Color | DepthStencilValue, options: ClearOptions = {}): void {
    clearImage(this.#recording(), image, value, options);
  }

  /** Fills each mip level after the first by halving the one before. */
  generateMipmaps(image: Image): void {
    generateMipmaps(this.#recording(), image);
  }

  /** Records a command that binds all its own state. */
  #launch<Args extends unknown[]>(record: (recording: Recording, ...args: Args) => void, ...args: Args): void {
    const recording = this.#recording();
    if (recording.needsSplit) recording.split();
    this.#busy = IN_DISPATCH;
    try {
      record(recording, ...args);
    } finally {
      this.#busy = undefined;
    }
  }

  #group(label: string | undefined, record: () => void): void {
    const recording = this.#recording();
    const named = recording.device.validation && label !== undefined;
    recording.atomically(() => {
      if (named) recording.stream.call('vkCmdBeginDebugUtilsLabelEXT', { pLabelInfo: { pLabelName: label } });
      record();
      if (named) recording.stream.call('vkCmdEndDebugUtilsLabelEXT', {});
    });
  }
}
