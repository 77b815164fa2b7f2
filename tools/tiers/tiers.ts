// A tier is a driver to test on, as the command and the environment that put Node on it.
import { join } from 'node:path';
import { findDriverManifests } from '../../lib/runtime/diagnose.js';
import { findConda } from '../../lib/runtime/fetch/conda.js';
import { hasDebianClient } from '../../lib/runtime/fetch/debian.js';
import { capture } from '../../lib/runtime/fetch/programs.js';
import { fetchByAnyRoute } from '../../lib/runtime/fetch/routes.js';
import { fetchOldestDriver, SOFTWARE_DRIVER } from '../../lib/runtime/fetch/vulkan.js';
import { DRIVER_MANIFEST } from '../../lib/runtime/locate.js';
import { SANITIZED_ROOT } from '../build/addon.js';
import { forPackage } from './package.js';
import { onRadv, onTurnip } from './drm-shim.js';

export interface Launch {
  /** Stands for `node`. */
  node: string[];
  env: NodeJS.ProcessEnv;
}

interface Tier {
  title: string;
  files: RegExp;
  /** Fetches what the tier needs. A string says why this machine cannot run it. */
  prepare(): Promise<Launch | string>;
}

const SUITE = /\.test\.js$/;
const NEEDS_APT = "what it needs is fetched with Debian's apt, which this machine lacks";

function onDriver(manifests: string): Launch {
  return { node: [process.execPath], env: { VK_DRIVER_FILES: manifests, SCORIA_ADAPTER: 'software' } };
}

async function software(): Promise<Launch> {
  const installed = findDriverManifests('lvp_icd');
  // conda-forge's pinned build makes runs alike on every machine. Debian 12's is no newer than any installed one.
  if (installed.length > 0 && !findConda()) return onDriver(installed.join(':'));
  return onDriver(join(await fetchByAnyRoute(SOFTWARE_DRIVER), DRIVER_MANIFEST));
}

async function oldest(): Promise<Launch | string> {
  if (!hasDebianClient()) return NEEDS_APT;
  return onDriver(join(await fetchOldestDriver(), DRIVER_MANIFEST));
}

async function hardware(): Promise<Launch | string> {
  const adapters = await import('scoria')
    .then((scoria) => scoria.listAdapters())
    .catch((error: Error) => error.message);
  if (typeof adapters === 'string') return adapters;
  const adapter = adapters.find(({ type }) => type !== 'software');
  if (!adapter) return 'this machine has no GPU with a Vulkan 1.3 driver';
  return { node: [process.execPath], env: { SCORIA_ADAPTER: process.env.SCORIA_ADAPTER ?? adapter.name } };
}

function adreno(model: number): Tier {
  return {
    title: `Turnip as an Adreno ${model}, which checks and compiles but gives no pixels`,
    files: /\.(adreno|shim)\.js$/,
    prepare: async () => (hasDebianClient() ? onTurnip(model) : NEEDS_APT),
  };
}

export const TIERS: Record<string, Tier> = {
  software: { title: 'lavapipe', files: SUITE, prepare: software },
  hardware: { title: "this machine's GPU", files: SUITE, prepare: hardware },
  oldest: { title: "Debian 12's lavapipe 22.3", files: SUITE, prepare: oldest },
  'adreno-740': adreno(740),
  'adreno-830': adreno(830),
  'adreno-730': adreno(730),
  rdna2: {
    title: 'RADV as a Radeon RX 6800, which checks and compiles but gives no pixels',
    files: /\.shim\.js$/,
    prepare: async () => (hasDebianClient() ? onRadv('navi21') : NEEDS_APT),
  },
  package: {
    title: 'the tarball and a git URL, installed as users do',
    files: /\.package\.js$/,
    prepare: async () => (hasDebianClient() ? forPackage() : NEEDS_APT),
  },
};

async function sanitizerEnvironment(): Promise<NodeJS.ProcessEnv> {
  const runtimes = ['libasan.so', 'libstdc++.so'].map((name) => capture('c++', [`-print-file-name=${name}`]));
  return {
    SCORIA_PREBUILD: SANITIZED_ROOT,
    LD_PRELOAD: (await Promise.all(runtimes)).map((path) => path.trim()).join(':'),
    // Node frees little at exit, and tests ask for impossible sizes on purpose.
    ASAN_OPTIONS: process.env.ASAN_OPTIONS ?? 'detect_leaks=0:allocator_may_return_null=1',
  };
}

export async function prepareTier(name: string, sanitize: boolean): Promise<Launch | string> {
  const launch = await TIERS[name].prepare();
  if (typeof launch === 'string') return launch;
  const env = { ...launch.env, ...(sanitize && (await sanitizerEnvironment())), SCORIA_TEST_TIER: name };
  return { node: [...launch.node, '--expose-gc', '--enable-source-maps'], env };
}
