import { findEntry } from '../cache.js';
import { findConda } from './conda.js';
import { hasDebianClient } from './debian.js';
import { ensureEntry } from './entry.js';

type Route = 'conda' | 'debian';

/** One thing that can be fetched, by each route. */
export interface Fetchable {
  entries: Record<Route, string>;
  fill: Record<Route, (folder: string) => Promise<void>>;
  /** The system packages that would do instead, for the error. */
  installed: string;
}

/** Returns the folder of the first route that serves. */
export async function fetchByAnyRoute(thing: Fetchable): Promise<string> {
  const usable = { conda: findConda() !== undefined, debian: hasDebianClient() };
  const failures: string[] = [];
  for (const route of ['conda', 'debian'] as const) {
    if (!usable[route] && !findEntry(thing.entries[route])) continue;
    try {
      return await ensureEntry(thing.entries[route], thing.fill[route]);
    } catch (error) {
      failures.push(`${route}: ${(error as Error).message}`);
    }
  }
  const reason = failures.join('\n') || "There is neither a conda client (micromamba, mamba, conda) nor Debian's apt.";
  const remedy = `Put micromamba on PATH and try again, or run \`sudo apt install ${thing.installed}\` or the like.`;
  throw new Error(`Could not fetch ${thing.entries.conda}.\n${reason}\n${remedy}`);
}
