// A tier is a driver to test on, as the command and the environment that put Node on it.
import { join } from 'node:path';
import { findDriverManifests } from '../../lib/runtime/diagnose.js';
import { hasDebianClient } from '../../lib/runtime/fetch/debian.js';
import { capture, findProgram } from '../../lib/runtime/fetch/programs.js';
import { fetchByAnyRoute } from '../../lib/runtime/fetch/routes.js';
import { fetchOldestDriver, SOFTWARE_DRIVER, VALIDATION_LAYER } from '../../lib/runtime/fetch/vulkan.js';
import { DRIVER_MANIFEST } from '../../lib/runtime/locate.js';
import { SANITIZED_ROOT } from '../build/addon.js';
import { ROOT, TYPESCRIPT_ARGS } from '../project.js';
import { type Launch, onRadv, onTurnip } from './drm-shim.js';

interface Tier {
  title: string;
  files: RegExp;
  needsApt?: true;
  /** How many files run at once, if several. */
  jobs?: number;
  /** Fetches what the tier needs. A string says why this machine cannot run it. */
  prepare(): Promise<Partial<Launch> | string>;
}

const SUITE = /\.test\.js$/;
/** Less the tests of types, of tools and of test runners, which give the same on every driver. */
const OF_DRIVER = /(?<!\/(types|runners|tools\/\w+))\.test\.js$/;
/** Wine is slow, so it leaves out the suites that ask nothing new of the platform or of its shader compiler. */
const ON_WINE =
  /\/(cli|core|filters|image-processing|process|shader|shading-rate|testing|textures|windows)\/.*\.(test|wine)\.js$/;

function onDriver(manifests: string): Partial<Launch> {
  return { env: { VK_DRIVER_FILES: manifests, SCORIA_ADAPTER: 'software' } };
}

/** The fetched lavapipe makes runs alike on every machine. An installed one serves only where none can be fetched. */
async function software(): Promise<Partial<Launch> | string> {
  if (process.platform !== 'linux') return 'lavapipe is fetched only on Linux';
  const installed = findDriverManifests('lvp_icd').join(':');
  const fetched = fetchByAnyRoute(SOFTWARE_DRIVER).then((entry) => join(entry, DRIVER_MANIFEST));
  return onDriver(await (installed ? fetched.catch(() => installed) : fetched));
}

async function hardware(): Promise<Partial<Launch> | string> {
  const adapters = await (await import('scoria')).listAdapters().catch((error: Error) => error.message);
  if (typeof adapters === 'string') return adapters;
  const adapter = adapters.find(({ type }) => type !== 'software');
  if (!adapter) return 'this machine has no GPU with a Vulkan 1.3 driver';
  return { env: { SCORIA_ADAPTER: process.env.SCORIA_ADAPTER ?? adapter.name } };
}

async function windows(): Promise<Partial<Launch> | string> {
  if (!findProgram('wine') || !findProgram('xvfb-run')) return 'it needs `apt install wine wine64 xvfb xauth`';
  const node = [process.execPath, ...TYPESCRIPT_ARGS, join(ROOT, 'test/windows/wine.ts')];
  return { ...((await software()) as Partial<Launch>), node };
}

function withoutPixels(gpu: string, files: RegExp, prepare: Tier['prepare']): Tier {
  return { title: `Mesa's driver for the ${gpu}, which compiles but gives no pixels`, files, needsApt: true, prepare };
}

const adreno = (model: number): Tier => withoutPixels(`Adreno ${model}`, /\.(adreno|shim)\.js$/, () => onTurnip(model));
const oldest = async (): Promise<Partial<Launch>> => onDriver(join(await fetchOldestDriver(), DRIVER_MANIFEST));

export const TIERS: Record<string, Tier> = {
  software: { title: 'lavapipe', files: SUITE, jobs: 2, prepare: software },
  hardware: { title: "this machine's GPU", files: SUITE, prepare: hardware },
  oldest: { title: "Debian 12's lavapipe 22.3", files: OF_DRIVER, jobs: 2, needsApt: true, prepare: oldest },
  'adreno-740': adreno(740),
  'adreno-830': adreno(830),
  'adreno-730': adreno(730),
  rdna2: withoutPixels('Radeon RX 6800', /\.shim\.js$/, () => onRadv('navi21')),
  package: { title: 'the tarball and a git URL', files: /\.package\.js$/, needsApt: true, prepare: async () => ({}) },
  windows: { title: 'the tarball under Wine', files: ON_WINE, needsApt: true, prepare: windows },
};

/** A name stands for each tier that it begins, as `adreno` does. */
export function tiersNamed(name: string): string[] {
  const tiers = Object.keys(TIERS).filter((tier) => tier === name || tier.startsWith(`${name}-`));
  if (tiers.length === 0) throw new Error(`Unknown tier "${name}". The tiers are ${Object.keys(TIERS).join(', ')}.`);
  return tiers;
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

export async function prepareTier(name: string, sanitize: boolean): Promise<Launch | string> {
  if (TIERS[name].needsApt && !hasDebianClient()) return "it needs Debian's apt, which this machine lacks";
  const launch = await TIERS[name].prepare();
  if (typeof launch === 'string') return launch;
  // An installed layer may yet serve, and the tests fail if none does.
  const fetches = process.platform === 'linux' && !process.env.SCORIA_SKIP_BUILD;
  if (fetches) await fetchByAnyRoute(VALIDATION_LAYER).catch((error: Error) => console.error(error.message));
  const env = { ...launch.env, ...(sanitize && (await sanitizerEnvironment())), SCORIA_TEST_TIER: name };
  return { node: [...(launch.node ?? [process.execPath]), '--expose-gc', '--enable-source-maps'], env };
}
