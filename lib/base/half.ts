// IEEE 754 half precision, which Node 20 has no array for.
const MAX_HALF = 65504;
const INFINITY_BITS = 0x7c00;
const NAN_BITS = 0x7e00;
const SIGN_BIT = 0x8000;
const MIN_EXPONENT = -14;
const STEPS = 1024;
// Adding this and taking it away again rounds a smaller number to an integer, with ties to even.
const ROUNDER = 2 ** 52;

/** The bits of the nearest half, with ties to even. */
export function toHalf(value: number): number {
  if (Number.isNaN(value)) return NAN_BITS;
  const sign = value < 0 || Object.is(value, -0) ? SIGN_BIT : 0;
  const size = Math.abs(value);
  if (size > 2 * MAX_HALF) return sign | INFINITY_BITS;
  const exponent = Math.max(Math.floor(Math.log2(size)), MIN_EXPONENT);
  const steps = (size / 2 ** exponent) * STEPS + ROUNDER - ROUNDER;
  return sign | Math.min((exponent - MIN_EXPONENT) * STEPS + steps, INFINITY_BITS);
}

export function fromHalf(bits: number): number {
  const [exponent, steps] = [(bits & INFINITY_BITS) >> 10, bits % STEPS];
  const sign = bits & SIGN_BIT ? -1 : 1;
  if ((bits & INFINITY_BITS) === INFINITY_BITS) return steps === 0 ? sign * Infinity : NaN;
  return (sign * (exponent === 0 ? steps : steps + STEPS) * 2 ** (Math.max(exponent, 1) - 1 + MIN_EXPONENT)) / STEPS;
}
