// npm test [-- --tier=<names> --sanitize <files or mocha's arguments>]
import { build } from './build/index.js';
import { listFiles, main, npmProgram, run } from './project.js';
import { readTierOptions } from './tiers/options.js';
import { prepareTier } from './tiers/tiers.js';

main(async () => {
  const { sanitize, rest } = readTierOptions(process.argv.slice(2));
  await build({ sanitize });
  const { node, env } = await prepareTier('software', sanitize);
  const files = rest.some((arg) => /(^|\/)test\//.test(arg)) ? [] : listFiles('test', /\.test\.js$/);
  return run([...node, '--expose-gc', '--enable-source-maps', npmProgram('mocha'), ...rest, ...files], { env });
});
