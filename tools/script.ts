// npm run script -- [--tier=<name>] [--sanitize] <file> [arguments]: runs JavaScript or TypeScript on a test tier.
import { build } from './build/index.js';
import { main, run, TYPESCRIPT_ARGS, TYPESCRIPT_ENV, USER_DIRECTORY } from './project.js';
import { readTierOptions } from './tiers/options.js';
import { prepareTier } from './tiers/tiers.js';

main(async () => {
  const { tiers, sanitize, rest } = readTierOptions(process.argv.slice(2));
  await build({ sanitize });
  const { node, env } = await prepareTier(tiers[0] ?? 'software', sanitize);
  return run([...node, '--expose-gc', ...TYPESCRIPT_ARGS, ...rest], {
    cwd: USER_DIRECTORY,
    env: { ...env, ...TYPESCRIPT_ENV },
  });
});
