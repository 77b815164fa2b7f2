import { fetchByAnyRoute } from '../../lib/runtime/fetch/routes.js';
import { VALIDATION_LAYER } from '../../lib/runtime/fetch/vulkan.js';
import { build } from '../build/index.js';
import { TIERS } from './tiers.js';

interface TierOptions {
  tiers: string[];
  sanitize: boolean;
  /** Every other argument, for mocha or the script. */
  rest: string[];
}

/** A name stands for each tier that it begins, as `adreno` does. */
function expand(name: string): string[] {
  const tiers = Object.keys(TIERS).filter((tier) => tier === name || tier.startsWith(`${name}-`));
  if (tiers.length === 0) throw new Error(`Unknown tier "${name}". The tiers are ${Object.keys(TIERS).join(', ')}.`);
  return tiers;
}

/** Takes `--tier=<names>` and `--sanitize` out of the command line, and builds and fetches what every tier needs. */
export async function setUpForTiers(): Promise<TierOptions> {
  const args = process.argv.slice(2);
  const isTier = (arg: string): boolean => arg.startsWith('--tier=');
  const tiers = args.filter(isTier).flatMap((arg) => arg.slice('--tier='.length).split(',').flatMap(expand));
  const sanitize = args.includes('--sanitize');
  await build({ sanitize });
  // An installed layer may yet serve, and the tests fail if none does.
  await fetchByAnyRoute(VALIDATION_LAYER).catch((error: Error) => console.error(error.message));
  return { tiers, sanitize, rest: args.filter((arg) => !isTier(arg) && arg !== '--sanitize') };
}
