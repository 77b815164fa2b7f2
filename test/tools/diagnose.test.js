import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { diagnoseDrivers } from '#runtime';

const manifest = (library) => JSON.stringify({ ICD: { library_path: library } });
const NVIDIA = { 'dev/nvidiactl': '', 'etc/vulkan/icd.d/nvidia_icd.json': manifest('libGLX_nvidia.so.0') };
const AMD = { 'dev/dri/renderD128': '', 'sys/class/drm/renderD128/device/uevent': 'DRIVER=amdgpu\n' };

/** Diagnoses a machine that has these files, and every library but the absent ones. */
function diagnose(files, ...absent) {
  const root = mkdtempSync(join(tmpdir(), 'scoria-machine-'));
  try {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), contents);
    }
    return diagnoseDrivers((library) => (absent.includes(library) ? `${library}: not found` : undefined), root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

describe('diagnoseDrivers', () => {
  it('finds no fault without a GPU, whatever is missing', () => {
    assert.equal(
      diagnose({ 'etc/vulkan/icd.d/nvidia_icd.json': manifest('gone.so') }, 'gone.so', 'libEGL.so.1'),
      undefined,
    );
  });

  it('finds no fault in a driver that loads', () => {
    assert.equal(diagnose(NVIDIA), undefined);
  });

  it("names libEGL.so.1 and its package when NVIDIA's driver lacks it", () => {
    const { missing, remedy } = diagnose(NVIDIA, 'libEGL.so.1');
    assert.match(missing, /NVIDIA.*libEGL\.so\.1/);
    assert.match(remedy, /apt install libegl1/);
  });

  it('quotes the reason that a driver does not load', () => {
    assert.match(diagnose(NVIDIA, 'libGLX_nvidia.so.0').missing, /libGLX_nvidia\.so\.0: not found/);
  });

  it('names a corrupt manifest', () => {
    assert.match(diagnose({ ...NVIDIA, 'etc/vulkan/icd.d/nvidia_icd.json': '{' }).missing, /nvidia_icd\.json is not/);
  });

  it("faults Mesa's driver only where it is installed", () => {
    assert.equal(diagnose(AMD), undefined);
    const driver = { 'usr/share/vulkan/icd.d/radeon_icd.json': manifest('radeon.so') };
    assert.match(diagnose({ ...AMD, ...driver }, 'radeon.so').missing, /AMD.*cannot load/);
  });

  it("reports a container that has NVIDIA's GPU without its graphics libraries", () => {
    assert.match(diagnose({ 'dev/nvidiactl': '' }).remedy, /NVIDIA_DRIVER_CAPABILITIES/);
  });

  it("accepts one driver that loads among several architectures'", () => {
    const drivers = {
      'usr/share/vulkan/icd.d/radeon_icd.i686.json': manifest('/lib32/radeon.so'),
      'usr/share/vulkan/icd.d/radeon_icd.x86_64.json': manifest('/lib64/radeon.so'),
    };
    assert.equal(diagnose({ ...AMD, ...drivers }, '/lib32/radeon.so'), undefined);
  });
});
