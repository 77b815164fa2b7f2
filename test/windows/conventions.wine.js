// What Windows does in its own way. The project is on drive Z, and temporary folders are on drive C.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, copyFileSync, mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cacheDirectory } from '#runtime';
import { filter } from 'scoria/filters';
import { scoria } from '../cli/support.js';
import { useValidatedDevice } from '../support/device.js';
import { useFolder } from '../support/folder.js';

const PREBUILDS = join(import.meta.dirname, '../../prebuilds');
const SYSTEM_LIBRARY = /^(kernel32|ntdll|advapi32|api-ms-win-[\w-]+)\.dll$/i;

/** The libraries in a PE file's import table. */
function importsOf(file) {
  const bytes = readFileSync(file);
  const header = bytes.readUInt32LE(0x3c);
  const table = header + 24 + bytes.readUInt16LE(header + 20);
  const sections = Array.from({ length: bytes.readUInt16LE(header + 6) }, (_, i) => bytes.subarray(table + 40 * i));
  const at = (address) => {
    const section = sections.findLast((each) => each.readUInt32LE(12) <= address);
    return bytes.subarray(address - section.readUInt32LE(12) + section.readUInt32LE(20));
  };
  const names = [];
  for (let entry = at(bytes.readUInt32LE(header + 144)); entry.readUInt32LE(12) !== 0; entry = entry.subarray(20)) {
    const name = at(entry.readUInt32LE(12));
    names.push(name.toString('latin1', 0, name.indexOf(0)));
  }
  return names;
}

describe('on Windows', () => {
  const t = useValidatedDevice();
  const folder = useFolder();
  const grey = (value) => filter(t.gpu, { width: 1, height: 1, channels: 1, data: Uint8Array.of(value) });
  const valueIn = async (file) => (await filter(t.gpu, file).toPixels()).data[0];

  for (const target of readdirSync(PREBUILDS).filter((name) => name.startsWith('win32-'))) {
    it(`the binary for ${target} imports only Windows' own libraries`, () => {
      const imports = importsOf(join(PREBUILDS, target, 'scoria.node'));
      assert.ok(imports.includes('KERNEL32.dll'), imports.join());
      for (const name of imports) assert.match(name, SYSTEM_LIBRARY);
    });
  }

  it('the addon loads in a host that is not named node.exe', () => {
    const host = join(folder.path, 'Some App.exe');
    copyFileSync(process.execPath, host);
    const { stdout, stderr } = spawnSync(host, ['dist/cli/main.js', 'setup'], { encoding: 'utf8' });
    assert.match(stdout, /^Ready: llvmpipe/, stderr);
  });

  it('the cache is among the local application data', () => {
    assert.equal(cacheDirectory(), join(process.env.LOCALAPPDATA, 'scoria'));
  });

  it('setup checks for the layer, and says where to get it', () => {
    const { status, stderr } = scoria(['setup', '--validation']);
    assert.equal(status, 1);
    assert.match(stderr, /validation layer.*Install the Vulkan SDK\.\s*$/);
  });

  it('an include may have a drive, backslashes, accents or another case, and is still one file', async () => {
    const library = join(folder.path, 'Bibliothèque 日本');
    mkdirSync(library);
    writeFileSync(join(library, 'Value.glsl'), '#pragma once\r\nconst uint value = 7;\r\n');
    const names = [join(library, 'Value.glsl'), 'Bibliothèque 日本\\Value.glsl', 'bibliothèque 日本/VALUE.glsl'];
    const source = `#version 450\r\n${names.map((name) => `#include "${name}"\r\n`).join('')}
      layout(binding = 0) buffer Out { uint result; };
      void main() { result = value; }`;
    writeFileSync(join(folder.path, 'main.comp'), source);
    const shader = pathToFileURL(join(folder.path, 'main.comp'));
    const kernel = t.own(await t.gpu.createComputePipeline({ shader }));
    const Out = t.own(t.gpu.createBuffer({ size: 4 }));
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { Out } }));
    assert.equal(Buffer.from(await Out.read()).readUInt32LE(0), 7);
  });

  it('a file that is open for a moment is replaced once it is closed', async () => {
    const file = join(folder.path, 'été.png');
    await grey(10).toFile(file);
    const reader = openSync(file);
    setTimeout(closeSync, 300, reader);
    await grey(20).toFile(file);
    assert.equal(await valueIn(file), 20);
  });

  it('a file that stays open is kept as it was, and the error says why', async () => {
    const file = join(folder.path, 'été.png');
    await grey(10).toFile(file);
    const reader = openSync(file);
    await assert
      .rejects(grey(20).toFile(file), /été\.png: another program has it open/)
      .finally(() => closeSync(reader));
    assert.deepEqual(readdirSync(folder.path), ['été.png']);
    assert.equal(await valueIn(file), 10);
  });
});
