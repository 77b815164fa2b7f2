// The other Nodes that the package's tests run it on.
import { dirname, join } from 'node:path';
import { condaEntry, findConda } from '../../lib/runtime/fetch/conda.js';
import { debianEntry } from '../../lib/runtime/fetch/debian.js';
import { type Launch, onTurnip } from '../../tools/tiers/drm-shim.js';

async function arm64OnTurnip(): Promise<Launch> {
  const { node, env } = await onTurnip(740, 'arm64');
  if (process.arch === 'arm64') return { node, env };
  const qemu = await debianEntry('qemu', { suite: 'trixie', packages: ['qemu-user'] });
  // The command starts with the dynamic linker, in the lib/ of Debian's root for arm64.
  return { node: [join(qemu, 'usr/bin/qemu-aarch64'), '-L', dirname(dirname(node[0])), ...node], env };
}

export async function fetchNodes(): Promise<{ newest?: string; arm64: Launch }> {
  const newest = findConda() && join(await condaEntry('node-26', ['nodejs=26']), 'bin/node');
  return { newest, arm64: await arm64OnTurnip() };
}
