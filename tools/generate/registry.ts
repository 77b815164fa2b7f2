// Reads vk.xml into the little that the emitters need: what vulkan_core.h declares.
import { readFileSync } from 'node:fs';
import { XMLParser } from 'fast-xml-parser';
import { withNewerExtensions } from './newer-registry.js';

export interface Element {
  readonly tag: string;
  readonly attributes: Readonly<Partial<Record<string, string>>>;
  readonly children: readonly Element[];
  readonly text: string;
}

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
  readonly root: Element;
  readonly structs: ReadonlyMap<string, Struct>;
  readonly commands: ReadonlyMap<string, Command>;
  /** The `VkObjectType` of each handle type. */
  readonly handles: ReadonlyMap<string, string>;
  /** The values of each enum and flags type, by name. */
  readonly enums: ReadonlyMap<string, ReadonlyMap<string, bigint>>;
  /** The C type under each enum, flags and base type. */
  readonly scalars: ReadonlyMap<string, string>;
  readonly extensions: readonly Element[];
  readonly versions: readonly Element[];
  readonly resolveAlias: (type: string) => string;
}

type ParsedNode = Record<string, unknown> & { ':@'?: Record<string, string>; '#text'?: string };

function toElement(node: ParsedNode): Element {
  const tag = Object.keys(node).find((key) => key !== ':@') ?? '';
  if (tag === '#text') return { tag, attributes: {}, children: [], text: node['#text'] ?? '' };
  const children = (node[tag] as ParsedNode[])
    .map(toElement)
    .filter(({ tag, attributes }) => tag !== 'comment' && (attributes.api?.split(',').includes('vulkan') ?? true));
  return { tag, attributes: node[':@'] ?? {}, children, text: children.map((child) => child.text).join('') };
}

/** The elements at the end of a path of tags. */
export function select(element: Element, ...tags: string[]): Element[] {
  return tags.reduce((found, tag) => found.flatMap((e) => e.children.filter((child) => child.tag === tag)), [element]);
}

export function nameOf(element: Element): string {
  return element.attributes.name ?? select(element, 'name')[0]?.text ?? nameOf(select(element, 'proto')[0]);
}

function toMember(element: Element, resolveAlias: (type: string) => string): Member {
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

function enumValue({ attributes }: Element, extension?: string): bigint | undefined {
  if (attributes.bitpos) return 1n << BigInt(attributes.bitpos);
  if (attributes.value) return BigInt(Number(attributes.value));
  if (!attributes.offset) return undefined;
  const value = 1e9 + (Number(attributes.extnumber ?? extension) - 1) * 1000 + Number(attributes.offset);
  return BigInt(attributes.dir === '-' ? -value : value);
}

function readEnums(root: Element, providers: readonly Element[]): Map<string, Map<string, bigint>> {
  const enums = new Map<string, Map<string, bigint>>();
  const add = (group: string | undefined, element: Element, extension?: string): void => {
    const value = group === undefined || element.attributes.protect ? undefined : enumValue(element, extension);
    if (value !== undefined) enums.get(group as string)?.set(nameOf(element), value);
  };
  for (const group of select(root, 'enums').filter((e) => /^(enum|bitmask)$/.test(e.attributes.type ?? ''))) {
    enums.set(nameOf(group), new Map());
    for (const element of select(group, 'enum')) add(nameOf(group), element);
  }
  for (const provider of providers) {
    for (const element of select(provider, 'require', 'enum')) {
      add(element.attributes.extends, element, provider.attributes.number);
    }
  }
  return enums;
}

export function readRegistry(path: string): Registry {
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: '',
    trimValues: false,
    parseTagValue: false,
  });
  const [root] = (parser.parse(withNewerExtensions(readFileSync(path, 'utf8'))) as ParsedNode[])
    .filter((node) => 'registry' in node)
    .map(toElement);
  const versions = select(root, 'feature');
  const extensions = select(root, 'extensions', 'extension').filter(
    ({ attributes }) => attributes.supported?.split(',').includes('vulkan') && !attributes.platform,
  );
  const providers = [...versions, ...extensions];

  const types = select(root, 'types', 'type');
  const aliases = new Map(types.map((type) => [nameOf(type), type.attributes.alias]));
  const resolveAlias = (type: string): string => (aliases.get(type) ? resolveAlias(aliases.get(type) as string) : type);
  const required = (tag: string): Set<string> =>
    new Set(providers.flatMap((provider) => select(provider, 'require', tag)).map((e) => resolveAlias(nameOf(e))));
  const ofCategory = (pattern: RegExp): Element[] =>
    types.filter(({ attributes }) => !attributes.alias && pattern.test(attributes.category ?? ''));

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

  const enums = readEnums(root, providers);
  const scalars = new Map<string, string>();
  for (const group of select(root, 'enums').filter((e) => enums.has(nameOf(e)))) {
    const flags = group.attributes.bitwidth === '64' ? 'VkFlags64' : 'VkFlags';
    scalars.set(nameOf(group), group.attributes.type === 'enum' ? 'int32_t' : flags);
  }
  for (const type of ofCategory(/^(bitmask|basetype)$/)) {
    const under = select(type, 'type').at(0)?.text;
    if (under && under !== 'void') scalars.set(nameOf(type), under);
    const bits = enums.get(type.attributes.bitvalues ?? type.attributes.requires ?? '');
    if (bits) enums.set(nameOf(type), bits);
  }
  const handles = new Map(ofCategory(/^handle$/).map((type) => [nameOf(type), type.attributes.objtypeenum ?? '']));
  return { root, structs, commands, handles, enums, scalars, extensions, versions, resolveAlias };
}
