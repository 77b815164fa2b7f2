// The public options of acceleration structures, ray-tracing pipelines and traces.
import type { BlockValues, Buffer, BufferRange, Labelled, OpaqueResource, ShaderArguments } from '../core/index.js';
import type { ShaderInput } from '../shader/index.js';

/** The formats of positions that every adapter builds from. With two components, z is 0; a fourth is ignored. */
export type PositionFormat = 'float32x3' | 'float32x2' | 'float16x4' | 'float16x2' | 'snorm16x4' | 'snorm16x2';

/** A list of triangles. */
export interface TriangleGeometry {
  /** The positions. */
  vertices: Buffer | BufferRange;
  /** Default: `'float32x3'`. */
  format?: PositionFormat;
  /** The bytes from one position to the next. Default: the format's size. */
  stride?: number;
  /** Default: the vertices in order. A triangle with an index past the vertices is never hit. */
  indices?: Buffer | BufferRange;
  /** Default: `'uint32'`. */
  indexFormat?: 'uint16' | 'uint32';
  /** False has any-hit shaders run, and ray queries stop at each candidate. Default: true. */
  opaque?: boolean;
}

/** A list of boxes, whose contents an intersection shader defines. */
export interface BoxGeometry {
  /** Six 32-bit floats for each box: the least x, y and z, and then the greatest. */
  bounds: Buffer | BufferRange;
  /** The bytes from one box to the next; a multiple of 8. Default: 24. */
  stride?: number;
  /** False has any-hit shaders run. Default: true. */
  opaque?: boolean;
}

/** One placement of a structure of triangles or boxes. */
export interface Instance {
  /** An acceleration structure. */
  structure: OpaqueResource;
  /** An affine, column-major mat4. An instance that it flattens is never hit. Default: the identity. */
  transform?: ArrayLike<number>;
  /** Its `gl_InstanceCustomIndexEXT`, of 24 bits. Default: 0. */
  customIndex?: number;
  /** Only a ray whose cull mask shares a bit with this can hit it. Default: 255. */
  mask?: number;
  /** Its first entry in the pipeline's `hitGroups`. Default: 0. */
  hitGroup?: number;
  /** Overrides the `opaque` of its geometries. */
  opaque?: boolean;
}

/** The options of `createAccelerationStructure`. Give one of `triangles`, `boxes` and `instances`. */
export interface AccelerationStructureOptions extends Labelled {
  /** Makes a bottom-level structure of triangles. */
  triangles?: readonly TriangleGeometry[];
  /** Makes a bottom-level structure of boxes, for intersection shaders. */
  boxes?: readonly BoxGeometry[];
  /** Lets `update()` refit triangles or boxes. The structure then keeps their buffers. Default: false. */
  updatable?: boolean;
  /** Makes a top-level structure, which is what shaders bind. */
  instances?: readonly Instance[];
  /** The most instances that an `update` may give. Default: as many as there are now. */
  maxInstances?: number;
}

/** The shaders for one kind of surface. A group for boxes has an `intersection`, and one for triangles has none. */
export interface HitGroup {
  /** Runs for the nearest hit. */
  closestHit?: ShaderInput;
  /** Runs for each candidate hit on geometry that is not opaque. */
  anyHit?: ShaderInput;
  /** Tests a ray against what a box holds. */
  intersection?: ShaderInput;
}

/** The members of each `shaderRecordEXT` block, in the order of the shaders. A whole record that is left out is zero. */
export interface ShaderRecords {
  rayGeneration?: BlockValues;
  miss?: readonly (BlockValues | undefined)[];
  hitGroups?: readonly (BlockValues | undefined)[];
  callable?: readonly (BlockValues | undefined)[];
}

/** The options of `createRayTracingPipeline`. */
export interface RayTracingPipelineOptions extends Labelled {
  /** Runs once for each point of the `size` of `traceRays`. */
  rayGeneration: ShaderInput;
  /** By the miss index of `traceRayEXT`. */
  miss?: readonly ShaderInput[];
  /** By the index that the instance and the trace give. */
  hitGroups?: readonly HitGroup[];
  /** By the index of `executeCallableEXT`. */
  callable?: readonly ShaderInput[];
  /** The values of the shaders' `shaderRecordEXT` blocks. */
  records?: ShaderRecords;
  /** How deep traces nest. Default: 1 if only `rayGeneration` traces, and otherwise the adapter's limit. */
  maxRecursionDepth?: number;
}

/** The options of `cmd.traceRays`. */
export interface TraceRaysOptions extends ShaderArguments {
  /** Invocations of `rayGeneration` along x, y and z; those left out are 1. */
  size: number | readonly number[];
}
