import { types } from 'node:util';
import { checkString, expected } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op } from '../binding/index.js';
import { RENDER_OPTIONS, type RenderOptions } from './attachments.js';
import {
  type BufferImageRegion,
  copyBuffer,
  type CopyBufferOptions,
  copyWithImage,
  fillBuffer,
  type FillBufferOptions,
} from './buffer-commands.js';
import type { Buffer } from './buffer.js';
import type { Color, DepthStencilValue } from './clear-value.js';
import { type DispatchOptions, recordDispatch } from './dispatch.js';
import {
  blit,
  type BlitOptions,
  clearImage,
  type ClearOptions,
  copyImage,
  type CopyImageOptions,
  generateMipmaps,
  resolveImage,
} from './image-commands.js';
import type { Image } from './image.js';
import { PassState } from './pass-state.js';
import type { ComputePipeline } from './pipeline.js';
import type { Recording } from './recording.js';
import { RenderPass } from './render-pass.js';
import { labelOf } from './resource.js';
import { recordTimed } from './timings.js';

export function runCallback<T>(callback: (recorder: T) => unknown, recorder: T): void {
  if (typeof callback !== 'function') throw expected('callback', 'a function', callback);
  const result = callback(recorder);
  if (result === undefined || !types.isPromise(result)) return;
  // It goes on to fail on a recorder that has ended, which would say less than this does.
  result.catch(() => undefined);
  throw new ValidationError('callback', 'it must record its commands before it returns, so it cannot be async');
}

/** Records commands, inside the callback of `gpu.submit`. Each sees the results of those before it. */
export class CommandEncoder {
  #open: Recording | undefined;
  #inPass = false;
  readonly #interruptsPass: boolean;

  /** @internal One that interrupts a pass must not split the recording, as the pass would lose its state. */
  constructor(recording: Recording, interruptsPass = false) {
    this.#open = recording;
    this.#interruptsPass = interruptsPass;
  }

  /** @internal */
  get recording(): Recording {
    if (!this.#open) throw new ValidationError('cmd', 'the recording has ended; use it only inside its callback');
    if (this.#inPass) throw new ValidationError('cmd', "a render pass is open; use `cmd` outside the pass's callback");
    return this.#open;
  }

  /** @internal */
  end(): void {
    this.#open = undefined;
  }

  /** Runs a render pass. With no callback, it only clears and resolves. */
  render(options: RenderOptions, record: (pass: RenderPass) => void = () => undefined): void {
    const { recording } = this;
    recording.core.checkOptions('render', options, RENDER_OPTIONS);
    this.#group(labelOf(options), () => {
      const state = new PassState(recording, options, (between) => {
        between(new CommandEncoder(recording, true));
      });
      const pass = new RenderPass(state);
      this.#inPass = true;
      try {
        runCallback(record, pass);
        state.end();
      } finally {
        pass.end();
        this.#inPass = false;
      }
    });
  }

  /** Runs a compute pipeline. Nothing carries over from one dispatch to the next. */
  dispatch(pipeline: ComputePipeline, options: DispatchOptions): void {
    const { recording } = this;
    if (recording.needsSplit && !this.#interruptsPass) recording.split();
    recordDispatch(recording, pipeline, options);
  }

  /** Measures the commands that `record` adds. The submit's result has the time under `timings[label]`. */
  time(label: string, record: (cmd: CommandEncoder) => void): void {
    const { recording } = this;
    this.#group(checkString(label, 'label'), () => {
      recordTimed(recording, label, () => {
        runCallback(record, this);
      });
    });
  }

  /** Copies bytes between buffers, or between two parts of one. */
  copyBuffer(source: Buffer, target: Buffer, options: CopyBufferOptions = {}): void {
    copyBuffer(this.recording, source, target, options);
  }

  /** Fills a buffer with a 32-bit word. */
  fillBuffer(buffer: Buffer, word = 0, options: FillBufferOptions = {}): void {
    fillBuffer(this.recording, buffer, word, options);
  }

  /** Copies tight rows of raw texels into an image. */
  copyBufferToImage(buffer: Buffer, image: Image, region: BufferImageRegion = {}): void {
    copyWithImage(this.recording, Op.CopyBufferToImage, buffer, image, region);
  }

  /** Copies raw texels out of an image, in tight rows. */
  copyImageToBuffer(image: Image, buffer: Buffer, region: BufferImageRegion = {}): void {
    copyWithImage(this.recording, Op.CopyImageToBuffer, buffer, image, region);
  }

  /** Copies texels bit for bit, between formats of one texel size. */
  copyImage(source: Image, target: Image, options: CopyImageOptions = {}): void {
    copyImage(this.recording, source, target, options);
  }

  /** Copies with scaling and a change of format. */
  blit(source: Image, target: Image, options: BlitOptions = {}): void {
    blit(this.recording, source, target, options);
  }

  /** Reduces a multisampled colour image to one sample, outside a pass. */
  resolve(source: Image, target: Image, options: CopyImageOptions = {}): void {
    resolveImage(this.recording, source, target, options);
  }

  /** Sets every texel to a colour, or to a depth and a stencil value. */
  clearImage(image: Image, value: Color | DepthStencilValue, options: ClearOptions = {}): void {
    clearImage(this.recording, image, value, options);
  }

  /** Fills each mip level after the first by halving the one before. */
  generateMipmaps(image: Image): void {
    generateMipmaps(this.recording, image);
  }

  #group(label: string | undefined, record: () => void): void {
    const { recording } = this;
    const named = recording.core.validation && label !== undefined;
    recording.atomically(() => {
      if (named) recording.stream.call('vkCmdBeginDebugUtilsLabelEXT', { pLabelInfo: { pLabelName: label } });
      record();
      if (named) recording.stream.call('vkCmdEndDebugUtilsLabelEXT', {});
    });
  }
}
