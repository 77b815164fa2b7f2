// Gathers the licences of everything that a release's binaries contain.
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fetchByRoute } from '../../lib/runtime/fetch/routes.js';
import { DEBIAN_COMPILER, DEBIAN_HEADERS, TOOLCHAIN } from '../build/toolchain.js';
import { ROOT } from '../project.js';
import { fetchLoader } from './prebuild.js';

export async function copyLicences(): Promise<void> {
  const copyright = (root: string, name: string): [string, string] => [
    name,
    join(root, 'usr/share/doc', name, 'copyright'),
  ];
  const toolchain = await fetchByRoute(TOOLCHAIN, 'debian');
  const licences = [
    ...[...DEBIAN_HEADERS, ...DEBIAN_COMPILER].map((name) => copyright(toolchain, name)),
    copyright(await fetchLoader(process.arch), 'libvulkan1'),
    ['node-addon-api', join(ROOT, 'node_modules/node-addon-api/LICENSE.md')],
    // Debian's copyright files cite these in place of quoting them.
    ...['Apache-2.0', 'GPL-3'].map((name) => [name, join('/usr/share/common-licenses', name)]),
  ];
  const folder = join(ROOT, 'prebuilds/licences');
  await mkdir(folder, { recursive: true });
  for (const [name, source] of licences) await copyFile(source, join(folder, `${name}.txt`));
}
