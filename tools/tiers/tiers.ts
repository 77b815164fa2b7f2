// A tier is a driver to test on, as the command and the environment that put Node on it.
import { driverManifest, fetchLayer, fetchSoftwareDriver } from '../../lib/runtime/fetch/vulkan.js';
import { capture } from '../../lib/runtime/fetch/programs.js';
import { SANITIZED_ROOT } from '../build/addon.js';

export interface Launch {
  /** Stands for `node`. */
  node: string[];
  env: NodeJS.ProcessEnv;
}

async function software(): Promise<Launch> {
  return { node: [process.execPath], env: { VK_DRIVER_FILES: driverManifest(await fetchSoftwareDriver()) } };
}

async function sanitizerEnvironment(): Promise<NodeJS.ProcessEnv> {
  const runtimes = ['libasan.so', 'libstdc++.so'].map((name) => capture('c++', [`-print-file-name=${name}`]));
  return {
    SCORIA_PREBUILD: SANITIZED_ROOT,
    LD_PRELOAD: (await Promise.all(runtimes)).map((path) => path.trim()).join(':'),
    // Node frees little at exit, and tests ask for impossible sizes on purpose.
    ASAN_OPTIONS: process.env.ASAN_OPTIONS ?? 'detect_leaks=0:allocator_may_return_null=1',
  };
}

/** Fetches what a tier needs. */
export async function prepareTier(name: string, sanitize: boolean): Promise<Launch> {
  await fetchLayer();
  const { node, env } = await software();
  return { node, env: { ...env, ...(sanitize && (await sanitizerEnvironment())), SCORIA_TEST_TIER: name } };
}
