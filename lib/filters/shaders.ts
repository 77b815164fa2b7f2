// Joins a kernel to the code that loads its inputs and stores its result, so that no conversion is a pass of its own.
import { ShaderError } from '../base/errors.js';
import type { ComputePipeline, Device, Format, ShaderOptions } from '../index.js';
import commonCode from './glsl/common.glsl';
import loadCode from './glsl/load.glsl';
import storeCode from './glsl/store.glsl';
import { type ColorSpace, hasAlpha, type Layout, ORDERS, storageFormat, type Transfer } from './layout.js';

export interface Kernel {
  /** Stands for `code` in the keys of pipelines, so kernels with different code need different names. */
  readonly name: string;
  readonly code: string;
  readonly defines?: Readonly<Record<string, string | number | boolean>>;
  /** Whether its indices need clamping, as those of a caller's code do. */
  readonly untrusted?: boolean;
}

/** How a kernel reads or writes some pixels: their layout, and whether they are in an image or a buffer. */
export interface Access {
  readonly layout: Layout;
  readonly isImage: boolean;
}

/** All that decides a pipeline. */
export interface Variant {
  readonly kernel: Kernel;
  readonly working: ColorSpace;
  readonly inputs: readonly Access[];
  readonly target: Access;
  /** From `variantKey`. */
  readonly key: string;
}

type Defines = Record<string, string | number | boolean>;

export const INPUT_NAMES = ['source', 'other'];

function accessKey({ layout, isImage }: Access): string {
  return `${layout.order} ${layout.bits} ${layout.transfer} ${layout.premultiplied} ${isImage && layout.format}`;
}

export function variantKey({ kernel, working, inputs, target }: Omit<Variant, 'key'>): string {
  const accesses = [...inputs, target].map(accessKey).join();
  return `${working.transfer} ${working.premultiplied} ${accesses} ${JSON.stringify(kernel.defines)} ${kernel.name}`;
}

/** The name of the GLSL function that converts colours; `vec3` leaves them as they are. */
function conversion(from: Transfer, to: Transfer): string {
  if (from === to || from === 'none' || to === 'none') return 'vec3';
  return from === 'srgb' ? 'srgbToLinear' : 'linearToSrgb';
}

function sharedDefines({ layout, isImage }: Access, working: ColorSpace): Defines {
  const STRAIGHT = hasAlpha(layout) && working.premultiplied && !layout.premultiplied;
  return { IMAGE: isImage, BITS: layout.bits, CHANNELS: layout.order.length, STRAIGHT };
}

function inputDefines({ adapter }: Device, input: Access, working: ColorSpace, index: number): Defines {
  const { transfer, order, bits } = input.layout;
  const exact = conversion(transfer, working.transfer);
  const TRANSFER = exact === 'srgbToLinear' && bits === 8 && adapter.type === 'software' ? 'srgbLevelToLinear' : exact;
  return { ...sharedDefines(input, working), BINDING: index + 1, TO_RGBA: ORDERS[order][0], TRANSFER };
}

function targetDefines({ features }: Device, target: Access, working: ColorSpace): Defines {
  const { bits, order, transfer, format } = target.layout;
  const defines: Defines = sharedDefines(target, working);
  defines.TRANSFER = conversion(working.transfer, transfer);
  defines.FROM_RGBA = ORDERS[order][1];
  if (target.isImage) defines.QUALIFIER = storageFormat(format as Format).replace(/unorm|loat/, '');
  else if (bits === 32) defines.ELEMENT = 'float';
  else if (features.has(`storageBuffer${bits}BitAccess`)) defines.ELEMENT = `uint${bits}_t`;
  return defines;
}

function prefixed(name: string, defines: Defines): Defines {
  return Object.fromEntries(Object.entries(defines).map(([key, value]) => [`${name.toUpperCase()}_${key}`, value]));
}

function shaderFor(gpu: Device, { kernel, working, inputs, target }: Variant): ShaderOptions {
  const defines = {
    ...kernel.defines,
    ...prefixed('target', targetDefines(gpu, target, working)),
  };
  const loaders = inputs.map((input, index) => {
    const name = INPUT_NAMES[index];
    Object.assign(defines, prefixed(name, inputDefines(gpu, input, working, index)));
    return loadCode.replaceAll('source', name).replaceAll('SOURCE', name.toUpperCase());
  });
  const source = ['#version 450', commonCode, ...loaders, storeCode, kernel.code].join('\n');
  return { source, defines, uncheckedIndices: !kernel.untrusted };
}

export async function compileVariant(gpu: Device, variant: Variant): Promise<ComputePipeline> {
  try {
    return await gpu.createComputePipeline({ shader: shaderFor(gpu, variant) });
  } catch (cause) {
    // The linker blames the line of ours that calls the function, which the caller has never seen.
    if (!(cause instanceof ShaderError && /No function definition[^]*\bapply\(/.test(cause.log))) throw cause;
    throw new ShaderError('code', undefined, 'a glsl step must define `vec4 apply(ivec2 position)`', { cause });
  }
}
