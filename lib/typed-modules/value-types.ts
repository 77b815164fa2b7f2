// The TypeScript type of what each binding and each member of a block takes.
import type { BindingReflection, DataType, NumericType, StructType } from '../index.js';

/** Names come from the user's files, and SPIR-V's may hold any text. */
function propertyName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);
}

export function indent(lines: readonly string[], open: string, close: string): string {
  return [open, ...lines.map((line) => `  ${line.replaceAll('\n', '\n  ')}`), close].join(lines.length > 0 ? '\n' : '');
}

export function objectType(properties: readonly (readonly [name: string, type: string, required?: boolean])[]): string {
  const lines = properties.map(
    ([name, type, required = true]) => `${propertyName(name)}${required ? '' : '?'}: ${type};`,
  );
  return indent(lines, '{', '}');
}

/** In a block, GLSL's `bool` is a `uint`, and a pointer is a `uint64_t`. */
function scalarType({ kind, bits }: NumericType): string {
  if (kind === 'uint') return bits === 64 ? 'number | bigint | scoria.Buffer' : 'number | boolean';
  return kind === 'int' && bits === 64 ? 'number | bigint' : 'number';
}

function numericType(type: NumericType): string {
  const { rows, columns } = type;
  const scalar = scalarType(type);
  if (columns > 1) return `scoria.Matrix<${columns}, ${rows}, ${columns * rows}>`;
  return rows > 1 ? `scoria.Vector<${rows}${scalar === 'number' ? '' : `, ${scalar}`}>` : scalar;
}

/** `knowsLengths` is false where specialization constants may change them. */
function dataType(type: DataType, knowsLengths: boolean): string {
  if (type.kind === 'struct') return structType(type, knowsLengths);
  if (type.kind !== 'array') return numericType(type);
  const { element, length } = type;
  const list = (of: string, count: number): string =>
    count > 0 && knowsLengths ? `scoria.List<${of}, ${count}>` : `scoria.List<${of}, number>`;
  const nested = list(dataType(element, knowsLengths), length);
  const mayBeFlat = 'rows' in element && element.rows > 1;
  return mayBeFlat ? `${nested} | ${list(scalarType(element), length * element.rows * element.columns)}` : nested;
}

/** A member that the shader never reads may be left out. */
export function structType({ members }: StructType, knowsLengths: boolean): string {
  const byName = new Map(members.map((member) => [member.name, member]));
  return objectType([...byName.values()].map(({ name, type, used }) => [name, dataType(type, knowsLengths), used]));
}

function elementType({ name, kind, written }: BindingReflection): string {
  switch (kind) {
    case 'uniform-buffer':
    case 'storage-buffer':
      return written ? 'scoria.WrittenBlock' : `scoria.ReadBlock<Blocks[${JSON.stringify(name)}]>`;
    case 'acceleration-structure':
      return 'scoria.AccelerationStructure';
    case 'sampler':
      return 'scoria.Sampler';
    case 'combined-image-sampler':
      return 'scoria.CombinedSampler';
    case 'uniform-texel-buffer':
    case 'storage-texel-buffer':
      return 'scoria.BufferView';
    case 'input-attachment':
    case 'sampled-image':
    case 'storage-image':
      return 'scoria.Image | scoria.ImageView';
  }
}

export function bindingType(binding: BindingReflection): string {
  const element = elementType(binding);
  return binding.length === undefined ? element : `readonly (${element})[] | scoria.Table`;
}
