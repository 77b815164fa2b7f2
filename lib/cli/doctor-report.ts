// Gathers what `scoria doctor` says. Every failure becomes a line of the report, with what to do about it.
import { type Adapter, type Device, listAdapters, UnsupportedError } from '../index.js';
import { cacheDirectory, isOutdatedLavapipe, packageVersion } from '../runtime/index.js';
import { selfTest } from './doctor-self-test.js';
import { withDevice } from './with-device.js';

export interface Problem {
  problem: string;
  remedy: string;
}

export interface AdapterReport extends Pick<
  Adapter,
  'name' | 'type' | 'driver' | 'vulkanVersion' | 'memoryBytes' | 'limits'
> {
  /** Whether `openDevice()` picks it. */
  default: boolean;
  shadingRate?: Device['shadingRate'];
  imageProcessing?: Device['imageProcessing'];
  selfTest: 'passed' | 'failed';
}

export interface Report {
  ok: boolean;
  version: string;
  node: string;
  platform: string;
  cache: string;
  adapters: AdapterReport[];
  validationLayer: boolean;
  /** What stops scoria from working. */
  problems: Problem[];
  /** What scoria works without. */
  notes: Problem[];
}

/** A rejection handler that adds its error to `problems`, once. */
function noteIn(problems: Problem[], subject = ''): (error: Error) => undefined {
  return (error) => {
    const [problem, remedy] =
      error instanceof UnsupportedError
        ? [error.missing, error.remedy]
        : [error.message, "Update this adapter's driver."];
    const isKnown = problems.some((known) => known.problem === subject + problem);
    if (!isKnown) problems.push({ problem: subject + problem, remedy });
    return undefined;
  };
}

async function examine(adapter: Adapter, chosen: Adapter | undefined, problems: Problem[]): Promise<AdapterReport> {
  const { name, type, driver, vulkanVersion, memoryBytes, limits, uuid } = adapter;
  const isDefault = chosen?.uuid === uuid && chosen.driver === driver;
  const report: AdapterReport = {
    name,
    type,
    driver,
    vulkanVersion,
    memoryBytes,
    default: isDefault,
    selfTest: 'failed',
    limits,
  };
  await withDevice({ adapter, pipelineCache: false }, async (gpu) => {
    report.shadingRate = gpu.shadingRate;
    report.imageProcessing = gpu.imageProcessing;
    await selfTest(gpu);
    report.selfTest = 'passed';
  }).catch(noteIn(problems, `${name}: `));
  return report;
}

export async function makeReport(): Promise<Report> {
  const problems: Problem[] = [];
  const notes: Problem[] = [];
  const chosen = await withDevice({}, (gpu) => gpu.adapter).catch(noteIn(problems));
  const listed = (await listAdapters().catch(noteIn(problems))) ?? [];
  const adapters: AdapterReport[] = [];
  for (const adapter of listed) adapters.push(await examine(adapter, chosen, problems));
  const validationLayer = chosen && (await withDevice({ validation: true }, () => true).catch(noteIn(notes)));
  if (listed.length > 0 && problems.length === 0 && listed.every(({ type }) => type === 'software')) {
    notes.push({
      problem: 'There is only a software driver.',
      remedy: 'If this machine has a GPU, install its Vulkan driver.',
    });
  }
  if (chosen && isOutdatedLavapipe(chosen)) {
    const remedy = process.platform === 'linux' ? 'Run `npx scoria setup`.' : 'Install lavapipe 25.0 or later.';
    notes.push({ problem: `${chosen.driver} may not finish very long loops.`, remedy });
  }
  return {
    ok: problems.length === 0,
    version: packageVersion(),
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    cache: cacheDirectory(),
    adapters,
    validationLayer: validationLayer ?? false,
    problems,
    notes,
  };
}
