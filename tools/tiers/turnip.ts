// Mesa's Adreno driver on its no-op DRM shim. It is newer than the machine's glibc, so Node runs on Debian 13's.
import { join } from 'node:path';
import { gatherLibraries, LIBRARIES, unpackDebian } from '../../lib/runtime/fetch/debian.js';
import { ensureEntry } from '../../lib/runtime/fetch/entry.js';
import { writeManifest } from '../../lib/runtime/fetch/vulkan.js';
import type { Launch } from './tiers.js';

const MANIFEST = 'manifests/freedreno_icd.json';
const DYNAMIC_LINKERS: Record<string, string> = { x64: 'ld-linux-x86-64.so.2', arm64: 'ld-linux-aarch64.so.1' };

/** For another architecture, Debian's Node comes along, and the caller supplies the emulator. */
export async function onTurnip(model: number, arch: string = process.arch): Promise<Launch & { root: string }> {
  const foreign = arch !== process.arch;
  const root = await ensureEntry(`turnip-${arch}`, async (folder) => {
    const packages = ['mesa-vulkan-drivers', 'mesa-drm-shim', 'libvulkan1', ...(foreign ? ['nodejs'] : [])];
    const dependencies = foreign ? /./ : LIBRARIES;
    await unpackDebian(folder, { suite: 'trixie-backports', packages, dependencies, arch });
    await gatherLibraries(folder, arch);
    await writeManifest(folder, 'usr/share/vulkan/icd.d/freedreno_icd', 'libvulkan_freedreno.so', MANIFEST);
  });
  const lib = join(root, 'lib');
  const linker = [join(lib, DYNAMIC_LINKERS[arch]), '--library-path', lib];
  const node = foreign ? join(root, 'usr/bin/node') : process.execPath;
  return {
    root,
    node: [...linker, '--preload', 'libfreedreno_noop_drm_shim.so', node],
    env: { FD_GPU_ID: String(model), VK_DRIVER_FILES: join(root, MANIFEST), SCORIA_ADAPTER: undefined },
  };
}
