// Reads vk.xml into the little that the emitters need: what vulkan_core.h declares.
import { readFileSync } from 'node:fs';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { addToRegistry } from './image-processing3.js';

export interface Member {
  readonly name: string;
  readonly type: string;
  /** As C spells it. */
  readonly declaration: string;
  readonly pointers: number;
  readonly isConst: boolean;
  readonly isArray: boolean;
  readonly isBitField: boolean;
  /** The `len` attribute's first term. */
  readonly length: string | undefined;
}

export interface Struct {
  readonly name: string;
  readonly members: readonly Member[];
  readonly sType: string | undefined;
  readonly extends: readonly string[];
}

/** The member that follows a command's parameters, where it returns something other than a `VkResult`. */
export const RETURN_VALUE = 'returnValue';

export interface Command extends Struct {
  readonly returns: string;
  /** The names that it had in extensions, before it was promoted. */
  readonly aliases: readonly string[];
}

export interface Registry {
  readonly root: XmlElement;
  readonly structs: ReadonlyMap<string, Struct>;
  readonly commands: ReadonlyMap<string, Command>;
  /** The `VkObjectType` of each handle type. */
  readonly handles: ReadonlyMap<string, string>;
  /** The values of each enum and flags type, by name. */
  readonly enums: ReadonlyMap<string, ReadonlyMap<string, bigint>>;
  /** The C type under each enum, flags and base type. */
  readonly scalars: ReadonlyMap<string, string>;
  readonly extensions: readonly XmlElement[];
  readonly resolveAlias: (type: string) => string;
}

/** The elements at the end of a path of tags, less those that are only for Vulkan SC. */
export function select(element: XmlElement, tag: string, ...rest: string[]): XmlElement[] {
  const found = element.children
    .filter((child) => child instanceof XmlElement)
    .filter(({ name, attributes }) => name === tag && (attributes.api?.split(',').includes('vulkan') ?? true));
  return rest.length === 0 ? found : found.flatMap((child) => select(child, rest[0], ...rest.slice(1)));
}

export function nameOf(element: XmlElement): string {
  return element.attributes.name ?? select(element, 'name')[0]?.text ?? nameOf(select(element, 'proto')[0]);
}

function toMember(element: XmlElement, resolveAlias: (type: string) => string): Member {
  const declaration = element.text.replace(/\s+/g, ' ').trim();
  return {
    name: nameOf(element),
    type: resolveAlias(select(element, 'type')[0].text),
    declaration,
    pointers: declaration.split('*').length - 1,
    isConst: declaration.startsWith('const'),
    isArray: declaration.includes('['),
    isBitField: declaration.includes(':'),
    length: element.attributes.len?.split(',')[0],
  };
}

/** The value of an `<enum>`, unless it is only an alias. Each extension has a block of 1,000 values. */
function enumValue({ attributes }: XmlElement, extensionNumber?: string): bigint | undefined {
  if (attributes.bitpos) return 1n << BigInt(attributes.bitpos);
  if (attributes.value) return BigInt(Number(attributes.value));
  if (!attributes.offset) return undefined;
  const value = 1e9 + (Number(attributes.extnumber ?? extensionNumber) - 1) * 1000 + Number(attributes.offset);
  return BigInt(attributes.dir === '-' ? -value : value);
}

/** `providers` are the versions and extensions, which add values to the enums. */
function readEnums(groups: XmlElement[], providers: XmlElement[]): Map<string, Map<string, bigint>> {
  const enums = new Map(groups.map((group) => [nameOf(group), new Map<string, bigint>()]));
  const add = (group: string, element: XmlElement, extensionNumber?: string): void => {
    if (!enums.has(group) || element.attributes.protect) return;
    const value = enumValue(element, extensionNumber);
    if (value !== undefined) enums.get(group)?.set(nameOf(element), value);
  };
  for (const group of groups) for (const element of select(group, 'enum')) add(nameOf(group), element);
  for (const provider of providers) {
    for (const element of select(provider, 'require', 'enum')) {
      add(element.attributes.extends, element, provider.attributes.number);
    }
  }
  return enums;
}

export function readRegistry(path: string): Registry {
  // Without its <comment> elements, a member's text is its declaration in C.
  const xml = readFileSync(path, 'utf8').replace(/<comment>[^]*?<\/comment>/g, '');
  const root = parseXml(addToRegistry(xml)).root!;
  const extensions = select(root, 'extensions', 'extension').filter(
    ({ attributes }) => attributes.supported?.split(',').includes('vulkan') && !attributes.platform,
  );
  const providers = [...select(root, 'feature'), ...extensions];

  const types = select(root, 'types', 'type');
  const aliases = new Map(types.map((type) => [nameOf(type), type.attributes.alias]));
  const resolveAlias = (type: string): string => (aliases.get(type) ? resolveAlias(aliases.get(type)!) : type);
  const required = (tag: string): Set<string> =>
    new Set(providers.flatMap((provider) => select(provider, 'require', tag)).map((e) => resolveAlias(nameOf(e))));
  const ofCategory = (pattern: RegExp): XmlElement[] =>
    types.filter(({ attributes }) => !attributes.alias && pattern.test(attributes.category));

  const requiredCommands = required('command');
  const commands = new Map<string, Command>();
  const allCommands = select(root, 'commands', 'command');
  for (const command of allCommands) {
    const name = nameOf(command);
    if (command.attributes.alias || !requiredCommands.has(name)) continue;
    const members = select(command, 'param').map((param) => toMember(param, resolveAlias));
    const returns = select(command, 'proto', 'type')[0].text;
    if (returns !== 'void' && returns !== 'VkResult') {
      const returned = toMember(select(command, 'proto')[0], resolveAlias);
      members.push({ ...returned, name: RETURN_VALUE, declaration: `${returns} ${RETURN_VALUE}` });
    }
    const aliases = allCommands.filter(({ attributes }) => attributes.alias === name).map(nameOf);
    commands.set(name, { name, members, returns, aliases, sType: undefined, extends: [] });
  }

  const allStructs = new Map(ofCategory(/^(struct|union)$/).map((type) => [nameOf(type), type]));
  const structs = new Map<string, Struct>();
  const addStruct = (name: string): void => {
    const type = allStructs.get(name);
    if (!type || structs.has(name)) return;
    const members = select(type, 'member').map((member) => toMember(member, resolveAlias));
    const sType = select(type, 'member')[0].attributes.values;
    structs.set(name, { name, members, sType, extends: type.attributes.structextends?.split(',') ?? [] });
    for (const member of members) addStruct(member.type);
  };
  required('type').forEach(addStruct);
  for (const command of commands.values()) for (const member of command.members) addStruct(member.type);

  const groups = select(root, 'enums').filter(({ attributes }) => ['enum', 'bitmask'].includes(attributes.type));
  const enums = readEnums(groups, providers);
  const scalars = new Map<string, string>();
  for (const group of groups) {
    const flags = group.attributes.bitwidth === '64' ? 'VkFlags64' : 'VkFlags';
    scalars.set(nameOf(group), group.attributes.type === 'enum' ? 'int32_t' : flags);
  }
  for (const type of ofCategory(/^(bitmask|basetype)$/)) {
    const under = select(type, 'type').at(0)?.text;
    if (under && under !== 'void') scalars.set(nameOf(type), under);
    const bits = enums.get(type.attributes.bitvalues ?? type.attributes.requires);
    if (bits) enums.set(nameOf(type), bits);
  }
  const handles = new Map(ofCategory(/^handle$/).map((type) => [nameOf(type), type.attributes.objtypeenum]));
  return { root, structs, commands, handles, enums, scalars, extensions, resolveAlias };
}
