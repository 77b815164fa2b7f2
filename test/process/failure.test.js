import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listAdapters } from 'scoria';
import { useFolder } from '../support/folder.js';
import { needChoiceOfDriver, needLinux, skipUnless } from '../support/skip.js';
import { resultOf } from './support.js';

const OUT_OF_MEMORY = 'VulkanError VK_ERROR_OUT_OF_DEVICE_MEMORY';
const LOST = 'VulkanError VK_ERROR_DEVICE_LOST';

describe('a failing driver', () => {
  it('refuses more memory than there is, and goes on working', async () => {
    assert.deepEqual(await resultOf('failure.askTooMuch'), [OUT_OF_MEMORY, OUT_OF_MEMORY]);
  });

  it('that runs out of memory fails those calls alone, and changes nothing', async () => {
    assert.deepEqual(await resultOf('failure.runOutOfMemory'), {
      outcomes: Array(6).fill(OUT_OF_MEMORY),
      contents: [0],
      live: 2,
    });
  });

  for (const methods of [['submit'], ['completed'], ['wait'], ['submit', 'completed', 'wait', 'waitSync']]) {
    it(`settles every promise when the device is lost in ${methods.join(', ')}`, async () => {
      assert.deepEqual(await resultOf('failure.loseDevice', { argument: methods }), {
        outcomes: Array(9).fill(LOST),
        later: Array(7).fill(LOST),
        disposal: 'resolved',
      });
    });
  }
});

describe('a machine', () => {
  const folder = useFolder();
  const open = (argument, env) => resultOf('failure.openAndRender', { argument, env });
  const noDriver = () => ({ VK_DRIVER_FILES: join(folder.path, 'none.json'), SCORIA_ADAPTER: undefined });
  const NO_EGL = { nvidia: true, absentLibrary: 'libEGL' };

  const REMEDY =
    { win32: "driver from your GPU's maker", darwin: 'Vulkan SDK' }[process.platform] ?? 'npx scoria setup';

  it('with no loader gets the cause and the remedy', async () => {
    assert.match(await open({ absentLibrary: 'vulkan' }), RegExp(`^UnsupportedError No Vulkan loader.*${REMEDY}`));
  });

  it('with no driver gets the cause and the remedy', async function () {
    needChoiceOfDriver(this);
    assert.match(await open({}, noDriver()), RegExp(`^UnsupportedError No Vulkan driver.*${REMEDY}`));
  });

  it('with no display renders', async function () {
    needLinux(this);
    const env = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined, XDG_RUNTIME_DIR: undefined };
    assert.equal(await open({}, env), 'resolved');
  });

  it('whose NVIDIA driver lacks libEGL.so.1 is told so', async function () {
    needLinux(this);
    assert.match(await open(NO_EGL, noDriver()), /^UnsupportedError .*libEGL\.so\.1.*apt install libegl1/);
  });

  it('whose NVIDIA driver lacks libEGL.so.1 does not drop to the software driver, unless asked to', async function () {
    needLinux(this);
    const onlySoftware = (await listAdapters()).every(({ type }) => type === 'software');
    skipUnless(this, onlySoftware, 'a GPU works here');
    assert.match(await open(NO_EGL, { SCORIA_ADAPTER: undefined }), /^UnsupportedError .*libEGL\.so\.1/);
    assert.equal(await open(NO_EGL, { SCORIA_ADAPTER: 'software' }), 'resolved');
  });
});
