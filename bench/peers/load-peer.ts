import { createRequire } from 'node:module';

const require = createRequire(new URL('../packages/', import.meta.url));

/** The peers are installed apart, and only for a benchmark. */
export function peerPath(name: string): string {
  return require.resolve(name);
}

export function loadPeer(name: string): unknown {
  return require(name);
}
