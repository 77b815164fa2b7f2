// Checks the options of `openDevice`, and starts the driver.
import { join } from 'node:path';
import type * as Assembly from './assembly.js';
import { checkArray, checkBoolean, checkOptions, checkString, expected } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { FeatureName, ValidationMessage } from './binding/index.js';
import { type AdapterSelector, chooseAdapter } from './core/adapter-choice.js';
import type { CoreOptions } from './core/core.js';
import { type Labelled, labelOf } from './core/resource.js';
import type { Device } from './device.js';
import type { ImageProcessingOptions } from './image-processing/types.js';
import { cacheDirectory } from './runtime/index.js';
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
  /** Device extensions to enable beyond scoria's own. */
  extensions?: readonly string[];
  /** Features to enable, with the extensions that they belong to. Those of Vulkan 1.3 itself are on by default. */
  features?: readonly FeatureName[];
  /** The folder for compiled pipelines, or false to keep none. Default: the user's cache. */
  pipelineCache?: string | false;
}

const OPTIONS = [
  ...['label', 'adapter', 'validation', 'onValidationMessage', 'extensions', 'features', 'pipelineCache'],
  ...['shadingRate', 'imageProcessing', 'phaseRule'],
];

function printMessage({ severity, id, text }: ValidationMessage): void {
  console.error(`Vulkan validation ${severity} ${id}: ${text}`);
}

function coreOptions(options: DeviceOptions): CoreOptions {
  const { validation = false, onValidationMessage = printMessage } = options;
  const { pipelineCache = join(cacheDirectory(), 'pipelines') } = options;
  if (typeof onValidationMessage !== 'function')
    throw expected('onValidationMessage', 'a function', onValidationMessage);
  return {
    onMessage: checkBoolean(validation, 'validation') ? onValidationMessage : undefined,
    cacheDirectory: pipelineCache === false ? undefined : checkString(pipelineCache, 'pipelineCache'),
  };
}

function checkNames(names: readonly string[] = [], path: string): string[] {
  return checkArray(names, path, 0, 1024).map((name, i) => checkString(name, `${path}[${i}]`));
}

async function loadAssembly(): Promise<typeof Assembly> {
  const assembly = await import('./assembly.js');
  assembly.warmUpCompiler();
  return assembly;
}

/**
 * Opens a GPU, or the software driver where there is none.
 * @example const gpu = await openDevice();
 */
export function openDevice(options: DeviceOptions = {}): Promise<Device> {
  return withCallerStack(async () => {
    checkOptions(options, '', OPTIONS);
    labelOf(options);
    const settings = coreOptions(options);
    const requested = {
      extensions: checkNames(options.extensions, 'extensions'),
      features: checkNames(options.features, 'features'),
    };
    // Most of the library loads while the driver starts.
    const [chosen, { assembleDevice }] = await Promise.all([
      chooseAdapter(options.adapter, settings.onMessage !== undefined),
      loadAssembly(),
    ]);
    try {
      return await assembleDevice(chosen, options, requested, settings);
    } catch (error) {
      await chosen.vulkan.close();
      throw error;
    }
  });
}
