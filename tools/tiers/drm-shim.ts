// Mesa's hardware drivers on its no-op DRM shims, which stand in for the kernel. They are newer than the machine's
// glibc, so Node runs on Debian 13's.
import { join } from 'node:path';
import { gatherLibraries, LIBRARIES, unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import type { Launch } from './tiers.js';

const DYNAMIC_LINKERS: Record<string, string> = { x64: 'ld-linux-x86-64.so.2', arm64: 'ld-linux-aarch64.so.1' };

export type ShimLaunch = Launch & { root: string };

/** For another architecture, Debian's Node comes along, and the caller supplies the emulator. */
async function onShim(driver: string, shim: string, env: NodeJS.ProcessEnv, arch: string): Promise<ShimLaunch> {
  const foreign = arch !== process.arch;
  const root = await ensureEntry(`turnip-${arch}`, async (folder) => {
    const packages = ['mesa-vulkan-drivers', 'mesa-drm-shim', 'libvulkan1', ...(foreign ? ['nodejs'] : [])];
    const dependencies = foreign ? /./ : LIBRARIES;
    await unpackDebian(folder, { suite: 'trixie-backports', packages, dependencies, arch });
    await gatherLibraries(folder, arch);
  });
  const lib = join(root, 'lib');
  const linker = [join(lib, DYNAMIC_LINKERS[arch]), '--library-path', lib];
  const node = foreign ? join(root, 'usr/bin/node') : process.execPath;
  // Debian's manifests name their libraries with no folder, so the linker's path finds them.
  const manifest = join(root, `usr/share/vulkan/icd.d/${driver}_icd.json`);
  return {
    root,
    node: [...linker, '--preload', `lib${shim}_noop_drm_shim.so`, node],
    env: { ...env, VK_DRIVER_FILES: manifest, SCORIA_ADAPTER: undefined },
  };
}

export function onTurnip(model: number, arch: string = process.arch): Promise<ShimLaunch> {
  return onShim('freedreno', 'freedreno', { FD_GPU_ID: String(model) }, arch);
}

export function onRadv(chip: string): Promise<ShimLaunch> {
  return onShim('radeon', 'amdgpu', { AMDGPU_GPU_ID: chip }, process.arch);
}
