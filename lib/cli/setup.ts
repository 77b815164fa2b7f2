import type { Command } from 'commander';
import { listAdapters, UnsupportedError } from '../index.js';
import { loadAddon } from '../runtime/index.js';
import { withDevice } from './with-device.js';

interface SetupOptions {
  software?: boolean;
  validation?: boolean;
}

/** Whether `attempt` gives a true value. Lacking something counts as no; any other error is thrown. */
function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(Boolean, (error) => (error instanceof UnsupportedError ? false : Promise.reject(error as Error)));
}

function openAndClose({ software, validation = false }: SetupOptions): Promise<string> {
  return withDevice({ adapter: software ? 'software' : undefined, validation }, (gpu) => gpu.adapter.name);
}

async function setUp(options: SetupOptions): Promise<void> {
  const [{ fetchByAnyRoute }, { SOFTWARE_DRIVER, VALIDATION_LAYER }] = await Promise.all([
    import('../runtime/fetch/routes.js'),
    import('../runtime/fetch/vulkan.js'),
  ]);
  // Fetching cannot mend a missing addon, so that fault comes first.
  loadAddon();
  const hasAdapter = await succeeds(listAdapters().then((adapters) => adapters.length));
  if (options.software || !hasAdapter) await fetchByAnyRoute(SOFTWARE_DRIVER);
  if (options.validation && !(await succeeds(openAndClose(options)))) await fetchByAnyRoute(VALIDATION_LAYER);
  console.log(`Ready: ${await openAndClose(options)}${options.validation ? ', with the validation layer' : ''}`);
}

export function addSetupCommand(program: Command): void {
  program
    .command('setup')
    .description('fetch a Vulkan loader and a software driver, if this machine has none')
    .option('--software', 'fetch the software driver even so, to reproduce CI')
    .option('--validation', "also fetch Khronos' validation layer, if this machine has none")
    .action(setUp);
}
