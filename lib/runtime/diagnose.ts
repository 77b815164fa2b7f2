// Why a machine with a GPU shows no hardware adapter. The loader drops such a driver without a word.
import { basename, dirname, join, resolve } from 'node:path';
import { fs } from './fs.js';

const ON_LINUX = process.platform === 'linux';
const SDK = 'Install the Vulkan SDK.';
const DRIVER = process.platform === 'win32' ? "Install the newest driver from your GPU's maker." : SDK;
export const NO_LOADER_REMEDY = ON_LINUX
  ? "Run `npx scoria setup`, or install the system's loader (`apt install libvulkan1`)."
  : DRIVER;
export const NO_DRIVER_REMEDY = ON_LINUX
  ? "Run `npx scoria setup` for a software driver, or install your GPU's Vulkan driver."
  : DRIVER;
export const NO_LAYER_REMEDY = ON_LINUX ? 'Run `npx scoria setup --validation`, or install the Vulkan SDK.' : SDK;

type DriverFault = { missing: string; remedy: string };

/** Opens a library, and returns the error's text if it cannot. */
type TryLoad = (library: string) => string | undefined;

const MANIFEST_FOLDERS = ['etc', 'usr/local/share', 'usr/share'].map((base) => join(base, 'vulkan/icd.d'));

/** GPUs that Mesa drives, by kernel module, with the start of their manifest's name. */
const MESA_GPUS: Record<string, { vendor: string; manifest: string }> = {
  amdgpu: { vendor: 'AMD', manifest: 'radeon_icd' },
  i915: { vendor: 'Intel', manifest: 'intel_icd' },
  xe: { vendor: 'Intel', manifest: 'intel_icd' },
  msm: { vendor: 'Qualcomm', manifest: 'freedreno_icd' },
};

function list(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

/** The installed driver manifests whose names start with `prefix`. */
export function findDriverManifests(prefix: string, root = '/'): string[] {
  const manifests = MANIFEST_FOLDERS.flatMap((base) => list(join(root, base)).map((name) => join(root, base, name)));
  return manifests.filter((path) => basename(path).startsWith(prefix) && path.endsWith('.json'));
}

function loadManifest(manifest: string, tryLoad: TryLoad): string | undefined {
  try {
    const { ICD } = JSON.parse(fs.readFileSync(manifest, 'utf8')) as { ICD: { library_path: string } };
    const library = ICD.library_path;
    return tryLoad(library.includes('/') ? resolve(dirname(manifest), library) : library);
  } catch {
    return `${manifest} is not a readable driver manifest`;
  }
}

function checkDriver(vendor: string, manifests: string[], remedy: string, tryLoad: TryLoad): DriverFault | undefined {
  // A multi-arch system has a manifest per architecture, of which one loads.
  const errors = manifests.map((manifest) => loadManifest(manifest, tryLoad));
  if (errors.includes(undefined)) return undefined;
  const problem = errors.length === 0 ? 'is not installed' : `cannot load (${errors.join('; ')})`;
  return { missing: `This machine has a GPU from ${vendor}, but its Vulkan driver ${problem}.`, remedy };
}

function checkNvidia(tryLoad: TryLoad, root: string): DriverFault | undefined {
  if (!fs.existsSync(join(root, 'dev/nvidiactl'))) return undefined;
  if (tryLoad('libEGL.so.1') !== undefined) {
    return {
      missing: 'This machine has a GPU from NVIDIA, but its Vulkan driver needs libEGL.so.1, which cannot be loaded.',
      remedy: 'Install it: `apt install libegl1`, or `dnf install libglvnd-egl`.',
    };
  }
  const remedy = "Install NVIDIA's graphics libraries; start a container with NVIDIA_DRIVER_CAPABILITIES=all.";
  return checkDriver('NVIDIA', findDriverManifests('nvidia_icd', root), remedy, tryLoad);
}

function checkMesa(tryLoad: TryLoad, root: string): DriverFault | undefined {
  for (const node of list(join(root, 'dev/dri')).filter((name) => name.startsWith('renderD'))) {
    const uevent = join(root, 'sys/class/drm', node, 'device/uevent');
    const module = fs.existsSync(uevent) ? /^DRIVER=(\w+)/m.exec(fs.readFileSync(uevent, 'utf8'))?.[1] : undefined;
    const gpu = MESA_GPUS[module ?? ''];
    const manifests = gpu ? findDriverManifests(gpu.manifest, root) : [];
    // Many servers have such a GPU only for a console, and no driver by choice.
    if (manifests.length === 0) continue;
    const remedy = "Install Mesa's Vulkan drivers again: `apt install --reinstall mesa-vulkan-drivers`.";
    const fault = checkDriver(gpu.vendor, manifests, remedy, tryLoad);
    if (fault) return fault;
  }
  return undefined;
}

/** Finds a GPU whose driver cannot load. Call it when no hardware adapter was found. `root` is the file system's. */
export function diagnoseDrivers(tryLoad: TryLoad, root = '/'): DriverFault | undefined {
  const fault = checkNvidia(tryLoad, root) ?? checkMesa(tryLoad, root);
  return fault && { ...fault, remedy: `${fault.remedy} To do without the GPU, set SCORIA_ADAPTER=software.` };
}
