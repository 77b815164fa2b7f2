// npm's `prepare`: fills dist/ and prebuilds/ for `npm pack`, and for an install from a git URL.
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { hasDebianClient } from '../lib/runtime/fetch/debian.js';
import { buildBundle } from './build/bundle.js';
import { generateBindings } from './build/recipe.js';
import { ensureToolchain } from './build/toolchain.js';
import { copyLicences } from './package/licences.js';
import { prebuildForRelease, prebuildForThisMachine } from './package/prebuild.js';
import { main, mustRun, npmProgram, ROOT, USER_DIRECTORY } from './project.js';

const RELEASE_ARCHITECTURES = ['x64', 'arm64'];

main(async () => {
  const releasing = ['pack', 'publish'].includes(process.env.npm_command ?? '');
  // After `npm install` in a clone, `npm start` and `npm test` build what they need.
  if (!releasing && !relative(ROOT, USER_DIRECTORY).startsWith('..')) return;
  if (releasing && !hasDebianClient()) throw new Error("A release is built on Debian 12, from Debian's packages.");

  for (const name of ['dist', 'prebuilds']) await rm(join(ROOT, name), { recursive: true, force: true });
  await generateBindings(await ensureToolchain());
  await buildBundle();
  await mustRun([npmProgram('tsc'), '--project', 'tsconfig.types.json']);
  if (!releasing) return prebuildForThisMachine();
  for (const arch of RELEASE_ARCHITECTURES) await prebuildForRelease(arch);
  await copyLicences();
});
