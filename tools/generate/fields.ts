// How each member crosses between JavaScript and C; the C++ tables and the TypeScript types both follow it.
import { type Member, type Registry, RETURN_VALUE, type Struct } from './registry.js';

/** The names of `scoria::Kind` in native/tables.h. */
export type Kind =
  'Unsigned' | 'Signed' | 'Float' | 'Bool' | 'BigInt' | 'Handle' | 'Struct' | 'Text' | 'Bytes' | 'Chain' | 'Opaque';

export interface Field extends Member {
  readonly kind: Kind;
  readonly isList: boolean;
  /** The index of the field that holds this list's length, or -1. */
  readonly countField: number;
  /** Where that field points to a struct: the member that holds the length. */
  readonly countMember: string | undefined;
}

function scalarKind(registry: Registry, type: string): Kind {
  if (type === 'VkBool32') return 'Bool';
  if (type === 'VkFlags64' || type === 'VkDeviceAddress') return 'BigInt';
  if (/^(uint\d+_t|size_t)$/.test(type)) return 'Unsigned';
  if (/^int(\d+_t)?$/.test(type)) return 'Signed';
  if (/^(float|double)$/.test(type)) return 'Float';
  const under = registry.scalars.get(type);
  return under ? scalarKind(registry, under) : 'Opaque';
}

function kindOf(registry: Registry, member: Member): Kind {
  if (member.name === 'pNext') return 'Chain';
  if (member.type === 'char') return 'Text';
  if (member.pointers > 1 && (member.type === 'void' || !member.isConst)) return 'Opaque';
  if (member.type === 'void') return member.length ? 'Bytes' : 'Opaque';
  if (registry.handles.has(member.type)) return 'Handle';
  if (registry.structs.has(member.type)) return 'Struct';
  return scalarKind(registry, member.type);
}

/** Leaves out bit fields, which have no offset, and `sType`, which the marshaller fills. */
export function fieldsOf(registry: Registry, struct: Struct): Field[] {
  const members = struct.members.filter((member) => !member.isBitField && member.name !== 'sType');
  return members.map((member) => {
    const kind = kindOf(registry, member);
    const isList =
      kind === 'Text' ? member.pointers > 1 : kind !== 'Opaque' && (member.isArray || member.length !== undefined);
    const [counter, countMember] = member.length?.split('->') ?? [];
    return { ...member, kind, isList, countField: members.findIndex(({ name }) => name === counter), countMember };
  });
}

export function isOutput(parameter: Member): boolean {
  return parameter.name === RETURN_VALUE || (parameter.pointers > 0 && !parameter.isConst);
}

/** Whether it is a list of pointers, each to one element or to several. JavaScript gives an array of arrays. */
export function isIndirect({ pointers, kind, isList }: Field): boolean {
  return pointers > 1 && isList && kind !== 'Text';
}
