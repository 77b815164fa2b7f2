// The `offsetof` tables that drive the marshaller, with each command's parameters laid out as one more struct.
import { Op } from '../../lib/binding/ops.js';
import { type Field, fieldsOf, isIndirect, isOutput } from './fields.js';
import { NEWER_DECLARATIONS } from './newer-registry.js';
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

function argumentsStruct({ name, members, returns }: Command): string {
  const parameters = members.filter((member) => member.name !== RETURN_VALUE);
  const keep = parameters.length < members.length ? `a.${RETURN_VALUE} = ` : '';
  const call = `${keep}reinterpret_cast<PFN_${name}>(f)(${parameters.map((member) => `a.${member.name}`).join(', ')})`;
  const declarations = members.map((m) => `${m.isArray ? m.declaration.replace(/^const /, '') : m.declaration};`);
  return `struct ${name}_args { ${declarations.join(' ')} };
VkResult ${name}_call(PFN_vkVoidFunction f, void* p) { auto& a = *static_cast<${name}_args*>(p); ${
    returns === 'VkResult' ? `return ${call};` : `${call}; return VK_SUCCESS;`
  } }`;
}

export function emitNativeTables(registry: Registry): string {
  const structs = sortedByName(registry.structs.values());
  const commands = sortedByName(registry.commands.values());
  const structIndex = new Map(structs.map(({ name }, index) => [name, index]));

  const fieldRow = (owner: string, field: Field, isParameter: boolean, fields: readonly Field[]): string => {
    const isPointerSized = field.kind === 'Opaque' || field.kind === 'Chain';
    const size = field.kind === 'Bytes' || isPointerSized ? '1' : `sizeof(${field.type})`;
    const type = field.kind === 'Handle' ? registry.handles.get(field.type) : (structIndex.get(field.type) ?? 0);
    const fixed = field.isArray ? `sizeof(${owner}::${field.name}) / ${size}` : '0';
    const flags = [field.pointers > 0, field.isList, isParameter && isOutput(field), isIndirect(field)];
    const countOffset = field.countMember ? `offsetof(${fields[field.countField].type}, ${field.countMember})` : 0;
    return `{"${field.name}", offsetof(${owner}, ${field.name}), ${size}, ${type}, ${fixed}, ${field.countField}, ${countOffset}, Kind::${field.kind}, ${flags.join(', ')}}`;
  };
  const rows: string[] = [];
  const layout = (struct: Struct, owner: string): string => {
    const fields = fieldsOf(registry, struct).map((field, _, all) =>
      fieldRow(owner, field, owner !== struct.name, all),
    );
    const span = `{allFields + ${rows.length}, ${fields.length}}`;
    rows.push(...fields);
    return `{"${struct.name}", sizeof(${owner}), ${struct.sType ?? '-1'}, ${span}}`;
  };
  const structRows = structs.map((struct) => layout(struct, struct.name));
  const commandRows = commands.map((command) => `{${layout(command, `${command.name}_args`)}, ${command.name}_call}`);

  const constants = [...new Map([...registry.enums.values()].flatMap((values) => [...values]))];
  const constantRows = sortedByName(constants.map(([name, value]) => ({ name, value }))).map(
    ({ name, value }) => `{"${name}", ${BigInt.asUintN(64, value)}ULL}`,
  );
  const aliasRows = commands.flatMap(({ name, aliases }) => aliases.map((alias) => `{"${alias}", CommandId::${name}}`));
  const destroyerRows = commands
    .filter(({ name, members }) => name.startsWith('vkDestroy') && members.length === 3)
    .filter(({ members }) => registry.handles.has(members[1].type))
    .map(
      ({ name, members }) =>
        `{static_cast<VkObjectType>(${registry.handles.get(members[1].type)}), CommandId::${name}}`,
    );

  return `#include "../tables.h"
#include <cstddef>
${NEWER_DECLARATIONS}
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
namespace scoria {
namespace {
${commands.map(argumentsStruct).join('\n')}
constexpr Field allFields[] = {\n${rows.join(',\n')}};
constexpr Layout allStructs[] = {\n${structRows.join(',\n')}};
constexpr Command allCommands[] = {\n${commandRows.join(',\n')}};
constexpr Constant allConstants[] = {\n${constantRows.join(',\n')}};
constexpr Alias allAliases[] = {\n${aliasRows.join(',\n')}};
constexpr Destroyer allDestroyers[] = {\n${destroyerRows.join(',\n')}};
}
const std::span<const Layout> structs = allStructs;
const std::span<const Command> commands = allCommands;
const std::span<const Constant> constants = allConstants;
const std::span<const Alias> aliases = allAliases;
const std::span<const Destroyer> destroyers = allDestroyers;
}
`;
}
