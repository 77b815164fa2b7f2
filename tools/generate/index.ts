// Turns vk.xml into the tables and types of both languages.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { emitFeatures } from './emit-features.js';
import { emitNativeHeader, emitNativeTables } from './emit-native.js';
import { emitConstants, emitTypes } from './emit-types.js';
import { readRegistry } from './registry.js';

/** Leaves a file whose content is current untouched, so that nothing rebuilds for it. */
export function generate(registryXmlPath: string, projectRoot: string): void {
  const registry = readRegistry(registryXmlPath);
  const outputs = {
    'native/generated/ids.h': emitNativeHeader(registry),
    'native/generated/tables.cpp': emitNativeTables(registry),
    'lib/binding/generated/constants.ts': emitConstants(registry),
    'lib/binding/generated/types.ts': emitTypes(registry),
    'lib/binding/generated/features.ts': emitFeatures(registry),
  };
  for (const [name, body] of Object.entries(outputs)) {
    const path = join(projectRoot, name);
    const content = `// Generated from vk.xml by tools/generate.\n${body}`;
    if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
