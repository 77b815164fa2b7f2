// A step that the caller writes.
import {
  checkArray,
  checkInteger,
  checkNumber,
  checkOptions,
  checkString,
  expected,
  isRecord,
} from '../../base/check.js';
import callerCode from '../glsl/caller.glsl';
import { underKernel } from '../graph.js';
import { FILTER_LIMITS } from '../limits.js';
import { perPixel, perPixelKernel } from '../passes/per-pixel.js';
import type { Step } from './step.js';

/** The options of `glsl`. */
export interface GlslOptions {
  /**
   * Defines `vec4 apply(ivec2 position)`, which returns one pixel. It may call `vec4 source(ivec2 position)` and read
   * `ivec2 sourceSize`. Colours are as the other steps see them: linear light, premultiplied.
   */
  code: string;
  /** How far from `position` it reads; reads beyond are clamped. It lets large pictures go in strips. Default: any. */
  radius?: number;
  /** Declared for the code: a number as a `float`, and two to four as a vector. New values need no new pipeline. */
  uniforms?: Readonly<Record<string, number | readonly number[]>>;
}

// What the code costs is unknown, so it is taken to read all that its radius allows, up to this.
const MAX_ASSUMED_TAPS = 4096;

function checkUniforms(uniforms: unknown): [string, number | number[]][] {
  if (!isRecord(uniforms)) throw expected('uniforms', 'an object', uniforms);
  return Object.entries(uniforms).map(([name, value]) => {
    const path = `uniforms.${name}`;
    if (!/^[A-Za-z]\w*$/.test(name)) throw expected(path, 'an identifier as the name of a uniform', name);
    if (!Array.isArray(value)) return [name, checkNumber(value, path)];
    return [name, checkArray(value, path, 2, 4).map((each, i) => checkNumber(each, `${path}[${i}]`))];
  });
}

export function glsl(options: GlslOptions): Step {
  const {
    code,
    radius = FILTER_LIMITS.side,
    uniforms = {},
  } = checkOptions(options, '', ['code', 'radius', 'uniforms']);
  const side = 2 * checkInteger(radius, 'radius', 0, FILTER_LIMITS.side) + 1;
  const entries = checkUniforms(uniforms);
  const members = entries.map(([name, value]) => `${Array.isArray(value) ? `vec${value.length}` : 'float'} ${name};`);
  const block = entries.length > 0 ? `layout(binding = 3) uniform Uniforms { ${members.join(' ')} };` : '';
  const text = `#line 1 "uniforms"\n${block}\n#line 1 "code"\n${checkString(code, 'code').replace(/^\uFEFF/, '')}\n`;
  const kernel = { ...perPixelKernel(text, callerCode + text), untrusted: true };
  const bindings = entries.length > 0 ? { Uniforms: Object.fromEntries(entries) } : undefined;
  return {
    key: `glsl ${radius} ${JSON.stringify(entries)} ${text}`,
    mixes: true,
    unbounded: true,
    apply: (input) =>
      perPixel(input, {
        inputs: [input],
        kernel,
        integers: [input.width, input.height, radius, 0],
        taps: Math.min(side * side, MAX_ASSUMED_TAPS),
        needs: (region) => underKernel(region, { width: side, height: side }),
        bind: () => bindings ?? {},
      }),
  };
}
