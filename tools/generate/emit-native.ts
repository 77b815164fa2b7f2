// The `offsetof` tables that drive the marshaller, with each command's parameters laid out as one more struct.
import { Op } from '../../lib/binding/ops.js';
import { fieldsOf, isIndirect, isOutput } from './fields.js';
import { C_DECLARATIONS } from './image-processing3.js';
import { type Command, type Registry, RETURN_VALUE, type Struct } from './registry.js';

function sortedByName<T extends { name: string }>(items: Iterable<T>): T[] {
  return [...items].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function emitNativeHeader(registry: Registry): string {
  const commands = sortedByName(registry.commands.values()).map(({ name }) => name);
  const ops = Object.values(Op).filter((name) => typeof name === 'string');
  return `#pragma once
#include <cstdint>
namespace scoria {
enum class CommandId : uint16_t { ${commands.join(',\n')}, Count };
enum class Op : uint32_t { ${ops.join(',\n')} };
}
`;
}

/** The struct of a command's parameters, and a function that calls the command with them. */
function argumentsStruct({ name, members, returns }: Command): string {
  const declarations = members.map((m) => `${m.isArray ? m.declaration.replace(/^const /, '') : m.declaration};`);
  const parameters = members.filter((member) => member.name !== RETURN_VALUE).map((member) => `a.${member.name}`);
  const call = `reinterpret_cast<PFN_${name}>(f)(${parameters.join(', ')})`;
  const statement = returns === 'void' ? call : `a.${RETURN_VALUE} = ${call}`;
  const body = returns === 'VkResult' ? `return ${call};` : `${statement}; return VK_SUCCESS;`;
  return `struct ${name}_args { ${declarations.join(' ')} };
VkResult ${name}_call(PFN_vkVoidFunction f, void* p) { auto& a = *static_cast<${name}_args*>(p); ${body} }`;
}

/** Defines one of the spans that native/tables.h declares. */
function table(type: string, name: string, rows: string[]): string {
  return `constexpr ${type} ${name}Rows[] = {\n${rows.join(',\n')}};\nconst std::span<const ${type}> ${name} = ${name}Rows;`;
}

export function emitNativeTables(registry: Registry): string {
  const structs = sortedByName(registry.structs.values());
  const commands = sortedByName(registry.commands.values());
  const structIndex = new Map(structs.map(({ name }, index) => [name, index]));

  const fieldRows: string[] = [];
  /** Adds the rows of a struct's fields, and returns the struct's own row. `owner` is its type in C++. */
  const layout = (struct: Struct, owner: string): string => {
    const fields = fieldsOf(registry, struct);
    const span = `{allFields + ${fieldRows.length}, ${fields.length}}`;
    for (const field of fields) {
      const { name, kind, countField, countMember } = field;
      const size = ['Bytes', 'Opaque', 'Chain'].includes(kind) ? '1' : `sizeof(${field.type})`;
      const type = kind === 'Handle' ? registry.handles.get(field.type) : (structIndex.get(field.type) ?? 0);
      const fixedLength = field.isArray ? `sizeof(${owner}::${name}) / ${size}` : 0;
      const countOffset = countMember ? `offsetof(${fields[countField].type}, ${countMember})` : 0;
      const numbers = [`offsetof(${owner}, ${name})`, size, type, fixedLength, countField, countOffset];
      const flags = [field.pointers > 0, field.isList, owner !== struct.name && isOutput(field), isIndirect(field)];
      fieldRows.push(`{"${name}", ${numbers.join(', ')}, Kind::${kind}, ${flags.join(', ')}}`);
    }
    return `{"${struct.name}", sizeof(${owner}), ${struct.sType ?? '-1'}, ${span}}`;
  };
  const structRows = structs.map((struct) => layout(struct, struct.name));
  const commandRows = commands.map((command) => `{${layout(command, `${command.name}_args`)}, ${command.name}_call}`);

  const constants = new Map([...registry.enums.values()].flatMap((values) => [...values]));
  const constantNames = [...constants.keys()].sort();
  const constantRows = constantNames.map((name) => `{"${name}", ${BigInt.asUintN(64, constants.get(name)!)}ULL}`);
  const aliasRows = commands.flatMap(({ name, aliases }) => aliases.map((alias) => `{"${alias}", CommandId::${name}}`));
  const destroyerRows = commands.flatMap(({ name, members }) => {
    const type = name.startsWith('vkDestroy') && members.length === 3 && registry.handles.get(members[1].type);
    return type ? [`{static_cast<VkObjectType>(${type}), CommandId::${name}}`] : [];
  });

  return `#include "../tables.h"
#include <cstddef>
${C_DECLARATIONS}
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
namespace scoria {
namespace {
${commands.map(argumentsStruct).join('\n')}
constexpr Field allFields[] = {\n${fieldRows.join(',\n')}};
}
${table('Layout', 'structs', structRows)}
${table('Command', 'commands', commandRows)}
${table('Constant', 'constants', constantRows)}
${table('Alias', 'aliases', aliasRows)}
${table('Destroyer', 'destroyers', destroyerRows)}
}
`;
}
