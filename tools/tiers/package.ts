// The other Nodes that the package's tests run it on.
import { join } from 'node:path';
import { findConda, installConda } from '../../lib/runtime/fetch/conda.js';
import { unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import type { Launch } from './tiers.js';
import { onTurnip } from './drm-shim.js';

async function newestNode(): Promise<string | undefined> {
  if (!findConda()) return undefined;
  return join(await ensureEntry('node-26', (folder) => installConda(folder, ['nodejs=26'])), 'bin/node');
}

async function arm64OnTurnip(): Promise<Launch> {
  const { node, env, root } = await onTurnip(740, 'arm64');
  if (process.arch === 'arm64') return { node, env };
  const qemu = await ensureEntry('qemu', (folder) =>
    unpackDebian(folder, { suite: 'trixie', packages: ['qemu-user'] }),
  );
  return { node: [join(qemu, 'usr/bin/qemu-aarch64'), '-L', root, ...node], env };
}

export async function forPackage(): Promise<Launch> {
  const nodes = { newest: await newestNode(), arm64: await arm64OnTurnip() };
  return { node: [process.execPath], env: { SCORIA_TEST_NODES: JSON.stringify(nodes) } };
}
