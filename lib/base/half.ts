// IEEE 754 half precision, for which Node 20 has no array type.
const MAX_ROUNDED = 65520;
const MIN_NORMAL = 2 ** -14;
const scratch = new DataView(new ArrayBuffer(8));

function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 === 1 ? rounded - 1 : rounded;
}

// Indexed by the half's exponent field: the value of one step of the fraction.
const STEPS = Array.from({ length: 31 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** The bits of the nearest half, with ties to even. */
export function toHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  scratch.setFloat64(0, value);
  const top = scratch.getUint16(0);
  const sign = top & 0x8000;
  const magnitude = Math.abs(value);
  if (magnitude >= MAX_ROUNDED) return sign | 0x7c00;
  const exponent = magnitude < MIN_NORMAL ? 1 : ((top >> 4) & 0x7ff) - 1008;
  return sign | (((exponent - 1) << 10) + roundToEven(magnitude / STEPS[exponent]));
}

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction : fraction + 0x400) * STEPS[exponent];
}

export function toHalves(values: ArrayLike<number>): Uint16Array {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < halves.length; i++) halves[i] = toHalf(values[i]);
  return halves;
}

let floatOfHalf: Float32Array | undefined;

export function fromHalves(halves: Uint16Array, into: Float32Array): Float32Array {
  const table = (floatOfHalf ??= new Float32Array(0x10000).map((_, bits) => fromHalf(bits)));
  for (let i = 0; i < halves.length; i++) into[i] = table[halves[i]];
  return into;
}
