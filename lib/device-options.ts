import type { FeatureName, ValidationMessage } from './binding/index.js';
import type { AdapterSelector } from './core/adapter/adapter-choice.js';
import type { Labelled } from './core/resource/resource.js';
import type { ImageProcessingOptions } from './image-processing/types.js';
import type { ShadingRatePath } from './shading-rate/index.js';

/** The options of `openDevice`. */
export interface DeviceOptions extends Labelled, ImageProcessingOptions {
  /** Default: the variable `SCORIA_ADAPTER`, or else the best adapter. */
  adapter?: AdapterSelector;
  /** Loads Khronos' layer, with its synchronization checks, and rejects if that cannot be done. Default: false. */
  validation?: boolean;
  /** Forces a path; one that the adapter lacks rejects. Default: `'auto'`, the best that it has. */
  shadingRate?: ShadingRatePath | 'auto';
  /** Receives the layer's messages. Default: print them. */
  onValidationMessage?: (message: ValidationMessage) => void;
  /** Receives the text of each `debugPrintfEXT`, before its submit resolves. Default: `console.log`. */
  onPrint?: (text: string) => void;
  /** Device extensions to enable beyond scoria's own. */
  extensions?: readonly string[];
  /** Features to enable, with the extensions that they belong to. Those of Vulkan 1.3 itself are on by default. */
  features?: readonly FeatureName[];
  /** The folder for compiled pipelines, or false to keep none. Default: the user's cache. */
  pipelineCache?: string | false;
}
