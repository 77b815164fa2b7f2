// The types through which the compiler checks what is given to a shader. `scoria types` writes a `ShaderTypes` for each
// shader, a pipeline joins those of its stages, and `dispatch` and `setPipeline` read them. Nothing here exists at run time.
import type { Bytes } from '../../base/bytes.js';
import type { ShaderOptions, ShaderSource, ShaderStage } from '../../shader/index.js';
import type { BlockValues } from '../format/block-plan.js';
import type { Buffer } from '../resource/buffer.js';
import type { BufferRange } from './binding-rules.js';

/** What a pipeline's shaders take. As it stands it allows anything, which is what shaders with no types get. */
export interface PipelineTypes {
  /** By each binding's first name. Those that the shaders do not use are optional. */
  readonly bind: Readonly<Record<string, object>>;
  /** The other names of the bindings, each with its first name. */
  readonly aliases: object;
  /** The members of each block, by its first name. */
  readonly blocks: Readonly<Record<string, BlockValues>>;
  /** The push constants. */
  readonly push: BlockValues;
}

/** What one shader takes. */
export interface ShaderTypes<Stage extends ShaderStage = ShaderStage> extends PipelineTypes {
  /** The stage that it was compiled for. The tuple keeps the intersection of two stages' types from being `never`. */
  readonly stage: [Stage];
  /** The specialization constants. */
  readonly constants: NonNullable<ShaderOptions['constants']>;
}

/**
 * The default export of a module that `scoria types` wrote. Spread it to set more options.
 * @example gpu.createComputePipeline({ shader: { ...blur, constants: { RADIUS: 4 } } })
 */
export interface TypedShader<T extends ShaderTypes> extends Omit<ShaderOptions, 'constants'> {
  /** Specialization constants, by name or by id. */
  constants?: Exactly<T['constants']>;
  /** For the compiler only; it is never set. */
  readonly '~types'?: T;
}

/** The compiler lets any property into an empty type, so that is closed here. */
export type Exactly<T> = keyof T extends never ? Readonly<Record<string, never>> : T;

/** A shader for one stage, with or without types. */
export type StageInput<T extends ShaderTypes> = ShaderSource | TypedShader<T>;

/** `Options`' own option for a stage, required or not, with the shader's types. */
export type StageOption<Options, Stage extends keyof Options, T extends ShaderTypes> = {
  [Name in keyof Pick<Options, Stage>]: StageInput<T>;
};

/** The types of the stages that are `Given`, intersected. */
export type Joined<Stages extends Record<keyof Stages, PipelineTypes>, Given = keyof Stages> = {
  [Name in keyof Stages & Given]: (
    types: string extends keyof Stages[Name]['bind'] ? PipelineTypes : Stages[Name],
  ) => void;
}[keyof Stages & Given] extends (types: infer All extends PipelineTypes) => void
  ? All
  : never;

/** Values by every name that a binding has. */
export type ByAnyName<T extends PipelineTypes, Values> = {
  readonly [Name in keyof Values]?: Values[Name];
} & {
  readonly [Alias in keyof T['aliases']]?: Values[T['aliases'][Alias] & keyof Values];
};

/** The members of the block that `Name` is a name of. */
export type BlockOf<T extends PipelineTypes, Name> = string extends keyof T['blocks']
  ? BlockValues
  : NonNullable<ByAnyName<T, T['blocks']>[Name & keyof ByAnyName<T, T['blocks']>]>;

/** An array whose length the compiler does not know, such as a `Float32Array`. It is checked when it is given. */
export type OpenList<T> = (readonly T[] | (T extends number ? ArrayLike<number> & ArrayBufferView : never)) & {
  readonly 0?: never;
};

/** An array literal of `Length` elements. */
export interface Tuple<T, Length extends number> extends ReadonlyArray<T> {
  /** Has the compiler count the elements of a literal. */
  readonly 0: T;
  /** The number of elements. */
  readonly length: Length;
}

/** An array of `Length` elements in a block. */
export type List<T, Length extends number> = Tuple<T, Length> | OpenList<T>;

/** A vector in a block. */
export type Vector<Length extends number, T = number> = List<T, Length>;

/** A matrix in a block: its columns, flat or nested. */
export type Matrix<Columns extends number, Rows extends number, Count extends number> =
  List<number, Count> | List<Vector<Rows>, Columns>;

/** What a block that the shader writes takes. */
export type WrittenBlock = Buffer | BufferRange;

/** What a block that the shader only reads takes: a buffer, its bytes or its members. */
export type ReadBlock<Members> = WrittenBlock | Bytes | (Members & { readonly [Symbol.toStringTag]?: never });
