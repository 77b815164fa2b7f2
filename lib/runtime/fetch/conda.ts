import { ensureEntry } from './entry.js';
import { capture, findProgram } from './programs.js';

export function findConda(): string | undefined {
  return findProgram('micromamba', 'mamba', 'conda');
}

/** Installs conda-forge packages, with their dependencies, into a new folder. */
export async function installConda(folder: string, packages: string[]): Promise<void> {
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge', '--prefix', folder];
  await capture(findConda() ?? 'micromamba', ['create', ...options, ...packages]);
}

export function condaEntry(name: string, packages: string[]): Promise<string> {
  return ensureEntry(name, (folder) => installConda(folder, packages));
}
