// npm run script -- [--tier=<name>] [--sanitize] <file> [arguments]: runs JavaScript or TypeScript on a test tier.
import { main, run, TYPESCRIPT_ARGS, USER_DIRECTORY } from './project.js';
import { setUpForTiers } from './tiers/set-up.js';
import { prepareTier } from './tiers/tiers.js';

main(async () => {
  const { tiers, sanitize, rest } = await setUpForTiers();
  const launch = await prepareTier(tiers[0] ?? 'software', sanitize);
  if (typeof launch === 'string') throw new Error(`This tier cannot run: ${launch}.`);
  const loader = rest.some((arg) => /\.m?ts$/.test(arg)) ? TYPESCRIPT_ARGS : [];
  return run([...launch.node, ...loader, ...rest], { cwd: USER_DIRECTORY, env: launch.env });
});
