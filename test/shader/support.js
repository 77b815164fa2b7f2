import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadShader } from '#shader';

export const glsl = (body) => `#version 450\n${body}\n`;

export const compute = (source, options) => loadShader(options ? { source, ...options } : source, 'compute', 'shader');

export const bindingNamed = (shader, name) => shader.reflection.bindings.find(({ names }) => names.includes(name));

/** Gives each test a folder with an awkward name, and returns a function that writes a file there. */
export function useFolder() {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'scoria shädér: '))));
  afterEach(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return { path, url: pathToFileURL(path), folder: dirname(path) };
  };
}

export function rejectsWith(promise, name, fields) {
  return assert.rejects(promise, { name, ...fields });
}
