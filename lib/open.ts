// Checks the options of `openDevice`, and starts the driver.
import { join } from 'node:path';
import type * as Assembly from './assembly.js';
import { checkArray, checkBoolean, checkOptions, checkString, expected } from './base/check.js';
import { withCallerStack } from './base/errors.js';
import type { ValidationMessage } from './binding/index.js';
import { chooseAdapter } from './core/adapter/adapter-choice.js';
import type { CoreOptions } from './core/core.js';
import { labelOf } from './core/resource/resource.js';
import type { Device } from './device.js';
import type { DeviceOptions } from './device-options.js';
import { cacheDirectory } from './runtime/index.js';

// prettier-ignore
const OPTIONS = [
  'label', 'adapter', 'validation', 'onValidationMessage', 'onPrint', 'extensions', 'features', 'pipelineCache',
  'shadingRate', 'imageProcessing', 'phaseRule',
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
    async function open(probeFailure?: string): Promise<Device> {
      // Most of the library loads while the driver starts.
      const [chosen, { assembleDevice, ProbeFailure }] = await Promise.all([
        chooseAdapter(options.adapter, settings.onMessage !== undefined),
        loadAssembly(),
      ]);
      try {
        return await assembleDevice(chosen, options, requested, settings, probeFailure);
      } catch (error) {
        // The probe may have lost the device, which is now closed. The second attempt does without the probe.
        if (error instanceof ProbeFailure) return open(error.message);
        await chosen.vulkan.close();
        throw error;
      }
    }
    return open();
  });
}
