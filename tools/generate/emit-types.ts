// The registry in TypeScript: constants, struct shapes and command signatures.
import { type Field, fieldsOf, isIndirect, isOutput } from './fields.js';
import type { Registry, Struct } from './registry.js';

export function union(names: Iterable<string>): string {
  return [...names].map((name) => `'${name}'`).join(' | ') || 'never';
}

/** Without the `VK_` prefix, for use as `vk.FORMAT_R8_UINT`. Flags of 64 bits are bigints. */
export function emitConstants(registry: Registry): string {
  const lines = new Map<string, string>();
  for (const [type, values] of registry.enums) {
    const suffix = registry.scalars.get(type) === 'VkFlags64' ? 'n' : '';
    for (const [name, value] of values) lines.set(name, `export const ${name.slice(3)} = ${value}${suffix};\n`);
  }
  return [...lines.values()].join('');
}

function elementType(registry: Registry, { kind, type }: Field): string {
  const number = kind === 'BigInt' ? 'bigint' : 'number';
  if (registry.enums.has(type)) {
    return `${number} | ${type}${type.includes('Flags') ? ` | readonly ${type}[]` : ''}`;
  }
  const special: Partial<Record<Field['kind'], string>> = {
    Bool: 'boolean',
    Struct: type,
    Text: 'string',
    Chain: 'readonly ChainedStruct[]',
    Opaque: 'OpaquePointer',
  };
  return special[kind] ?? number;
}

function properties(registry: Registry, fields: readonly Field[]): string {
  const property = (field: Field): string => {
    const element = elementType(registry, field);
    if (field.kind === 'Bytes') return `${field.name}?: Uint8Array;`;
    if (isIndirect(field)) return `${field.name}?: readonly (readonly (${element})[])[];`;
    if (!field.isList) return `${field.name}?: ${element};`;
    return `${field.name}?: readonly (${element})[]${field.name === 'pCode' ? ' | Uint32Array' : ''};`;
  };
  return `{ ${fields.map(property).join(' ')} }`;
}

export function emitTypes(registry: Registry): string {
  const structs = [...registry.structs.values()];
  const commands = [...registry.commands.values()];
  const shape = (struct: Struct, keep: (field: Field) => boolean = () => true): string =>
    properties(registry, fieldsOf(registry, struct).filter(keep));
  const signatures = commands.map((c) => `${c.name}: { args: ${shape(c)}; outputs: ${shape(c, isOutput)} };`);
  const chainable = structs.filter((struct) => struct.extends.length > 0);
  const recorded = commands.filter(({ name }) => name.startsWith('vkCmd'));

  return `/* eslint-disable */
declare const opaque: unique symbol;
/** An address that only the addon can make. */
export interface OpaquePointer { readonly [opaque]: true }
${[...registry.enums].map(([type, values]) => `export type ${type} = ${union(values.keys())};`).join('\n')}
${structs.map((struct) => `export interface ${struct.name} ${shape(struct)}`).join('\n')}
/** A struct in a \`pNext\` chain: its name as \`sType\`, and its fields. Lengths follow from the arrays. */
export type ChainedStruct = ${chainable.map(({ name }) => `({ sType: '${name}' } & ${name})`).join(' | ')};
export interface Commands {\n${signatures.join('\n')}\n}
export interface RecordedCommands {\n${recorded.map(({ name }) => `${name}: Commands['${name}']['args'];`).join('\n')}\n}
`;
}
