export interface TierOptions {
  tiers: string[];
  sanitize: boolean;
  /** Every other argument, for mocha or the script. */
  rest: string[];
}

/** Takes `--tier=<names>` and `--sanitize` out of a command line that belongs to another program. */
export function readTierOptions(args: string[]): TierOptions {
  const isTier = (arg: string): boolean => arg.startsWith('--tier=');
  return {
    tiers: args.filter(isTier).flatMap((arg) => arg.slice('--tier='.length).split(',')),
    sanitize: args.includes('--sanitize'),
    rest: args.filter((arg) => !isTier(arg) && arg !== '--sanitize'),
  };
}
