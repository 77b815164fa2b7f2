// Mesa's hardware drivers on its no-op DRM shims, which stand in for the kernel. They are newer than the machine's
// glibc, so Node runs on Debian 13's.
import { join } from 'node:path';
import { debianEntry, LIBRARIES, onLibrariesOf } from '../../lib/runtime/fetch/debian.js';

/** `node` is the command that stands for Node. */
export type Launch = { node: string[]; env: NodeJS.ProcessEnv };

/** For another architecture, Debian's Node comes along, and the caller supplies the emulator. */
async function onShim(driver: string, shim: string, env: NodeJS.ProcessEnv, arch: string): Promise<Launch> {
  const foreign = arch !== process.arch;
  const packages = ['mesa-vulkan-drivers', 'mesa-drm-shim', 'libvulkan1', ...(foreign ? ['nodejs'] : [])];
  const dependencies = foreign ? /./ : LIBRARIES;
  const root = await debianEntry(`turnip-${arch}`, { suite: 'trixie-backports', packages, dependencies, arch });
  const node = foreign ? join(root, 'usr/bin/node') : process.execPath;
  // Debian's manifests name their libraries with no folder, so the linker's path finds them.
  const manifest = join(root, `usr/share/vulkan/icd.d/${driver}_icd.json`);
  const command = [...onLibrariesOf(root, arch), '--preload', `lib${shim}_noop_drm_shim.so`, node];
  return { node: command, env: { ...env, VK_DRIVER_FILES: manifest, SCORIA_ADAPTER: undefined } };
}

export function onTurnip(model: number, arch: string = process.arch): Promise<Launch> {
  return onShim('freedreno', 'freedreno', { FD_GPU_ID: String(model) }, arch);
}

export function onRadv(chip: string): Promise<Launch> {
  return onShim('radeon', 'amdgpu', { AMDGPU_GPU_ID: chip }, process.arch);
}
