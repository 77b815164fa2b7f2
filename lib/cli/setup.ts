// `scoria setup`: fetches what a Linux machine lacks to run Vulkan, and checks that a device opens.
import type { Command } from 'commander';
import { listAdapters, UnsupportedError } from '../index.js';
import { isOutdatedLavapipe, loadAddon } from '../runtime/index.js';
import { withDevice } from './with-device.js';

interface SetupOptions {
  software?: boolean;
  validation?: boolean;
}

/** A rejection handler that turns the lack of something into undefined, and throws any other error. */
function ifLacking(error: Error): undefined {
  if (!(error instanceof UnsupportedError)) throw error;
}

function openAndClose({ software, validation = false }: SetupOptions): Promise<string> {
  return withDevice({ adapter: software ? 'software' : undefined, validation }, (gpu) => gpu.adapter.name);
}

async function fetchMissing(options: SetupOptions): Promise<void> {
  const [{ fetchByAnyRoute }, { SOFTWARE_DRIVER, VALIDATION_LAYER }] = await Promise.all([
    import('../runtime/fetch/routes.js'),
    import('../runtime/fetch/vulkan.js'),
  ]);
  // Fetching cannot mend a missing addon, so that fault comes first.
  loadAddon();
  const adapters = (await listAdapters().catch(ifLacking)) ?? [];
  if (options.software || adapters.length === 0) await fetchByAnyRoute(SOFTWARE_DRIVER);
  else if (adapters.every(isOutdatedLavapipe)) {
    await fetchByAnyRoute(SOFTWARE_DRIVER).catch((error: Error) => {
      console.error(`Keeping ${adapters[0].driver}, which may not finish very long loops. ${error.message}`);
    });
  }
  if (options.validation && !(await openAndClose(options).catch(ifLacking))) await fetchByAnyRoute(VALIDATION_LAYER);
}

async function setUp(options: SetupOptions): Promise<void> {
  // Elsewhere nothing can be fetched, and the error from opening a device says what to install.
  if (process.platform === 'linux') await fetchMissing(options);
  console.log(`Ready: ${await openAndClose(options)}${options.validation ? ', with the validation layer' : ''}`);
}

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description(
      'check for Vulkan; on Linux, fetch a loader and a software driver in place of missing or outdated ones',
    )
    .option('--software', 'fetch the software driver even so, to reproduce CI')
    .option('--validation', "also fetch Khronos' validation layer, if this machine has none")
    .action(setUp);
}
