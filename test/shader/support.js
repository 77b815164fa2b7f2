import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadShader } from '#shader';
import { useFolder } from '../support/folder.js';

export const glsl = (body) => `#version 450\n${body}\n`;

export const compute = (source, options) => loadShader(options ? { source, ...options } : source, 'compute', 'shader');

export const bindingNamed = (shader, name) => shader.reflection.bindings.find(({ names }) => names.includes(name));

/** Returns a function that writes a file for the current test, in a folder with an awkward name. */
export function useFiles() {
  const folder = useFolder();
  return (name, content) => {
    const path = join(folder.path, 'my shädérs: 2', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return { path, url: pathToFileURL(path), folder: dirname(path) };
  };
}

export function rejectsWith(promise, name, fields) {
  return assert.rejects(promise, { name, ...fields });
}
