export type ShaderStage =
  | 'vertex'
  | 'tessellationControl'
  | 'tessellationEvaluation'
  | 'geometry'
  | 'fragment'
  | 'compute'
  | 'task'
  | 'mesh'
  | RayStage;

export type RayStage = 'rayGeneration' | 'intersection' | 'anyHit' | 'closestHit' | 'miss' | 'callable';

/** GLSL source, SPIR-V, or a `file:` URL of either. */
export type ShaderSource = string | Uint32Array | Uint8Array | URL;

/** A shader with settings for its compilation. */
export interface ShaderOptions {
  /** A string is always GLSL; for a file, write `new URL('blur.comp', import.meta.url)`. */
  source: ShaderSource;
  /** In SPIR-V, one of the stage's entry points; in GLSL, any function with no arguments. Default: `main`, or the only one. */
  entryPoint?: string;
  /**
   * Macros for GLSL: numbers, one line of text, or booleans, which become 1 and 0. A whole number is an `int`; for a
   * `float`, give `'2.0'`.
   */
  defines?: Readonly<Record<string, string | number | boolean>>;
  /** Specialization constants, by name or by id. They may size arrays and workgroups. An unknown name is an error. */
  constants?: Readonly<Record<string, number | boolean>>;
  /** Fixes the length of arrays of descriptors that are declared with none, by name or by `'set.binding'`. Default: any length. */
  arrayLengths?: Readonly<Record<string, number>>;
  /** Leaves array indices unclamped. An index out of range may then crash the process or lose the device. */
  uncheckedIndices?: boolean;
  /** Where `#include` looks after the including file's own folder. */
  includeDirectories?: readonly (string | URL)[];
  /**
   * The contents of a `source` file and of its includes, by their paths from its folder. Each stands in for a file that
   * is not there, as in a build's output folder. `scoria types` writes them.
   */
  copies?: Readonly<Record<string, string | Uint8Array>>;
}

/** What a pipeline takes for each stage. */
export type ShaderInput = ShaderSource | ShaderOptions;

/** Valid SPIR-V with one entry point and its specialization constants folded in. */
export interface Shader {
  readonly stage: ShaderStage;
  readonly entryPoint: string;
  /** The file, or the option that held the shader; for messages. */
  readonly name: string;
  readonly code: Uint32Array;
  readonly reflection: Reflection;
  /** The constants that could be set. A shader that an extension has rewritten lacks this. */
  readonly specialization?: Specialization;
}

/** A constant that the option `constants` can set. */
export interface SpecializationConstant {
  /** Its name in the shader; in stripped SPIR-V, its id as text. */
  readonly name: string;
  /** Its `constant_id`. */
  readonly id: number;
  /** The kind of its value. */
  readonly kind: NumericKind | 'bool';
}

export interface Specialization {
  readonly constants: readonly SpecializationConstant[];
  /** Whether the length of some array follows from them. */
  readonly sizesArrays: boolean;
}

export type NumericKind = 'float' | 'int' | 'uint';

/**
 * A scalar (1x1), vector (1 column) or matrix. Rows and columns are those of the source language: GLSL's `mat4x3` and
 * HLSL's `float3x4` both have 3 rows. Strides are in bytes, so row-major needs no flag.
 */
export interface NumericType {
  readonly kind: NumericKind;
  /** The width of each number. */
  readonly bits: 8 | 16 | 32 | 64;
  /** The length of a vector, or of a matrix's columns. */
  readonly rows: number;
  readonly columns: number;
  readonly rowStride: number;
  readonly columnStride: number;
}

export interface ArrayType {
  readonly kind: 'array';
  /** The type of each element. */
  readonly element: DataType;
  /** 0 for a runtime array. */
  readonly length: number;
  /** The bytes from one element to the next. */
  readonly stride: number;
}

export interface StructMember {
  /** Its name in the shader; in stripped SPIR-V, its index as text. */
  readonly name: string;
  /** In bytes, from the start of the struct. */
  readonly offset: number;
  /** In bytes. */
  readonly size: number;
  readonly type: DataType;
  /** False only for a block's own member that the entry point never reads or writes. */
  readonly used: boolean;
}

export interface StructType {
  readonly kind: 'struct';
  readonly members: readonly StructMember[];
  /** Where the last member ends; a runtime array counts as empty. */
  readonly size: number;
}

export type DataType = NumericType | ArrayType | StructType;

export interface ImageType {
  readonly dimension: '1d' | '1d-array' | '2d' | '2d-array' | '3d' | 'cube' | 'cube-array';
  readonly multisampled: boolean;
  readonly sampledKind: NumericKind;
  /** A storage image's declared format as a `VkFormat`; 0 where it has none. */
  readonly format: number;
}

export type BindingKind =
  | 'uniform-buffer'
  | 'storage-buffer'
  | 'sampler'
  | 'sampled-image'
  | 'combined-image-sampler'
  | 'storage-image'
  | 'uniform-texel-buffer'
  | 'storage-texel-buffer'
  | 'input-attachment'
  | 'acceleration-structure';

/** One descriptor variable. Several may share a set and binding. */
export interface ShaderBinding {
  readonly set: number;
  readonly binding: number;
  /** The instance name, then the block name; empty in stripped SPIR-V. */
  readonly names: readonly string[];
  readonly kind: BindingKind;
  /** The array's length; undefined for a single descriptor. */
  readonly length: number | undefined;
  /** Whether the entry point's call tree refers to it. */
  readonly used: boolean;
  /** Whether the entry point may store to it, whatever its qualifiers say. */
  readonly written: boolean;
  readonly atomic: boolean;
  /** Whether it is a storage image or texel buffer that the entry point loads from. */
  readonly readsTexels: boolean;
  readonly block?: StructType;
  readonly image?: ImageType;
  /** For a texel buffer. */
  readonly texels?: Pick<ImageType, 'sampledKind' | 'format'>;
}

/** A descriptor that an instruction reads. */
export interface BindingUse {
  readonly set: number;
  readonly binding: number;
  /** The array element; undefined where there is no array, or the index is not constant. */
  readonly index: number | undefined;
}

/** An image and a sampler that one instruction uses together. */
export interface Sampling {
  readonly image: BindingUse;
  readonly sampler: BindingUse;
  readonly opcode: number;
  /** Which of the instruction's sampled-image operands this is, from 0. */
  readonly operand: number;
  readonly compares: boolean;
  readonly gathers: boolean;
  /** Implicit level of detail, projection, bias, offset, gather or comparison: what unnormalised samplers forbid. */
  readonly needsNormalized: boolean;
}

/** One location of a stage's interface; matrices, arrays and blocks give an entry for each. */
export interface InterfaceSlot {
  readonly name: string;
  readonly location: number;
  /** The first of the location's four components that it takes. */
  readonly component: number;
  /** How many components it takes. */
  readonly components: number;
  readonly kind: NumericKind;
  /** The width of each component. */
  readonly bits: number;
  /** The dual-source blending index. */
  readonly index: number;
  /** Whether it belongs to a tessellation patch. */
  readonly patch: boolean;
  /** Whether a mesh shader gives it once for each primitive. */
  readonly perPrimitive: boolean;
}

export interface Reflection {
  readonly bindings: readonly ShaderBinding[];
  readonly samplings: readonly Sampling[];
  /** Undefined where the shader declares none. */
  readonly pushConstants: StructType | undefined;
  readonly inputs: readonly InterfaceSlot[];
  readonly outputs: readonly InterfaceSlot[];
  /** The built-ins that the entry point reads or writes, by their SPIR-V names, such as `PointSize`. */
  readonly builtIns: ReadonlySet<string>;
  /** Literal operands by the mode's SPIR-V name, such as `OutputVertices`. Those of a repeated mode are joined. */
  readonly executionModes: ReadonlyMap<string, readonly number[]>;
  /** By their SPIR-V names, with every alias of each. */
  readonly capabilities: readonly (readonly string[])[];
  readonly extensions: readonly string[];
  /** What it does to the memory behind buffer addresses. */
  readonly addressAccess: 'none' | 'read' | 'write';
  /** Whether it may call `debugPrintfEXT`. */
  readonly prints: boolean;
  /** The components of the constant offsets of sampling and fetching, and of gathering. */
  readonly texelOffsets: ReadonlySet<number>;
  readonly gatherOffsets: ReadonlySet<number>;
  /** How deep its branches nest with every call inlined, counting a level for each early exit. */
  readonly branchDepth: number;
  readonly workgroupSize: readonly [number, number, number];
  readonly sharedMemoryBytes: number;
}
