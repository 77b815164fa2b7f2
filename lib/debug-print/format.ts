// Formats a record of the log as C's printf would, with GL_EXT_debug_printf's vectors, as in `%1.2v3f`.
import type { NumericType } from '../shader/index.js';

export interface Argument extends Pick<NumericType, 'kind' | 'bits'> {
  /** Its number of scalars. */
  readonly count: number;
}

export interface CallSite {
  readonly format: string;
  readonly args: readonly Argument[];
}

const SPECIFIER = /%%|%([-+ #0]*)(\d{0,3})(\.\d{0,2})?(?:v[2-4])?(?:ul|l{0,2}([aAdeEfFgGiopuxX]))/g;
const RADICES: Readonly<Partial<Record<string, number>>> = { o: 8, x: 16, p: 16 };

export function wordCount({ args }: CallSite): number {
  return args.reduce((sum, { bits, count }) => sum + (bits === 64 ? 2 : 1) * count, 0);
}

function scalarAt(view: DataView, at: number, { kind, bits }: Argument): number | bigint {
  if (kind === 'float') return bits === 64 ? view.getFloat64(at, true) : view.getFloat32(at, true);
  if (bits === 64) return kind === 'int' ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
  return BigInt(kind === 'int' ? view.getInt32(at, true) : view.getUint32(at, true));
}

/** Calls a method such as `toFixed`, which rounds an exact tie up, and rounds it to the even digit as C does. */
function rounded(magnitude: number, method: 'toFixed' | 'toExponential' | 'toPrecision', digits: number): string {
  // The methods give at most 100 digits, and those just short of that may only look like a tie.
  if (digits > 90) return magnitude[method](digits);
  const exact = magnitude[method](100).replace(/0*(e|$)/, '$1');
  const tie = /^([\d.]*[02468])\.?5(e.*|)$/.exec(exact);
  return tie && exact === magnitude[method](digits + 1) ? tie[1] + tie[2] : magnitude[method](digits);
}

function floatDigits(magnitude: number, conversion: string, precision = 6): string {
  if (!Number.isFinite(magnitude)) return Number.isNaN(magnitude) ? 'nan' : 'inf';
  const exponential = (digits: number): string =>
    rounded(magnitude, 'toExponential', digits).replace(
      /(e.)(\d)$/,
      (_, sign: string, digit: string) => `${sign}0${digit}`,
    );
  if (conversion === 'e') return exponential(precision);
  // From 1e21 on, toFixed gives an exponent.
  if (conversion === 'f' && magnitude >= 1e21) return `${BigInt(magnitude)}${(0).toFixed(precision).slice(1)}`;
  if (conversion === 'f') return rounded(magnitude, 'toFixed', precision);
  if (conversion !== 'g') return String(magnitude);
  const significant = Math.max(precision, 1);
  const exponent = Number(exponential(significant - 1).split('e')[1]);
  const text =
    exponent < -4 || exponent >= significant
      ? exponential(significant - 1)
      : rounded(magnitude, 'toPrecision', significant);
  return text.replace(/\.(\d*?)0*(e|$)/, (_, digits: string, end: string) => `${digits && `.${digits}`}${end}`);
}

/** A value is shown as what it is, even where the conversion is for another kind. */
function formatScalar(value: number | bigint, bits: number, [flags, width, places, letter]: readonly string[]): string {
  const conversion = letter.toLowerCase();
  const precision = places === '' ? undefined : Number(places.slice(1));
  const isUnsigned = typeof value === 'bigint' && 'opux'.includes(conversion);
  const shown = isUnsigned ? BigInt.asUintN(bits, value) : value;
  const isNegative = shown < 0 || Object.is(shown, -0);
  const magnitude = isNegative ? -shown : shown;
  const digits =
    typeof magnitude === 'bigint'
      ? magnitude.toString(RADICES[conversion]).padStart(precision ?? 0, '0')
      : floatDigits(magnitude, conversion, precision);
  const hasPrefix = conversion === 'p' || (conversion === 'x' && flags.includes('#'));
  const sign = (isNegative ? '-' : (/[+ ]/.exec(flags)?.[0] ?? '')) + (hasPrefix ? '0x' : '');
  const filled =
    flags.includes('0') && !flags.includes('-') ? digits.padStart(Number(width) - sign.length, '0') : digits;
  const text = letter === conversion ? sign + filled : (sign + filled).toUpperCase();
  return flags.includes('-') ? text.padEnd(Number(width)) : text.padStart(Number(width));
}

/** `words` are those of the arguments. A specifier with no argument stays as it is. */
export function formatRecord({ format, args }: CallSite, words: Uint32Array): string {
  const view = new DataView(words.buffer, words.byteOffset, words.byteLength);
  let [next, at] = [0, 0];
  return format.replace(
    SPECIFIER,
    (specifier, flags: string, width: string, places: string = '', letter: string = 'u') => {
      if (specifier === '%%') return '%';
      const argument = args.at(next++);
      if (!argument) return specifier;
      const scalars = Array.from({ length: argument.count }, () => {
        const value = scalarAt(view, at, argument);
        at += argument.bits === 64 ? 8 : 4;
        return formatScalar(value, argument.bits, [flags, width, places, letter]);
      });
      return scalars.join(', ');
    },
  );
}
