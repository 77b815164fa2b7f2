// Runs one instruction at many points, through the public API alone.
import type {
  Bindings,
  Buffer,
  BufferOptions,
  ComputePipeline,
  ComputePipelineOptions,
  Image,
  ImageOptions,
  ImageView,
  Recorder,
  Resource,
  Sampler,
  SamplerOptions,
} from '../../core/index.js';
import type { ImageProcessing } from '../info.js';
import type { WeightViewOptions } from '../types.js';

/** The part of a `Device` that the checks use. */
export interface TestDevice {
  readonly imageProcessing: ImageProcessing;
  createBuffer(options: BufferOptions): Buffer;
  createImage(options: ImageOptions): Image;
  createSampler(options: SamplerOptions): Sampler;
  createWeightView(options: WeightViewOptions): ImageView;
  createComputePipeline(options: ComputePipelineOptions): Promise<ComputePipeline>;
  submit(commands: Recorder): Promise<{ readonly timings: Readonly<Record<string, number>> }>;
}

/** The channel that the gathers read: green. */
export const GATHERED_CHANNEL = 1;

export type Vec2 = readonly [number, number];

/** The operands of one evaluation. Each instruction reads those that it takes. */
export interface Point {
  readonly at: Vec2;
  readonly reference?: Vec2;
  readonly size?: Vec2;
}

/** Declares `vec4 evaluate(Point point, vec2 size)`, which runs the instruction on `first`, `second` and `state`. */
export function glslFor(instruction: string): string {
  const first = 'sampler2D(first, state)';
  const weighted = instruction === 'textureWeightedQCOM';
  const gathers = instruction.startsWith('textureGather');
  let operands = `${first}, uvec2(point.at), sampler2D(second, state), uvec2(point.reference), uvec2(size)`;
  if (weighted) operands = `${first}, point.at, sampler2DArray(second, state)`;
  if (instruction === 'textureBoxFilterQCOM') operands = `${first}, point.at, size`;
  if (gathers) operands = `${first}, point.at, ${GATHERED_CHANNEL}`;
  return `#version 450
    #extension GL_QCOM_image_processing : require
    #extension GL_QCOM_image_processing${gathers ? 3 : 2} : require
    struct Point { vec2 at, reference, size; };
    layout(binding = 0) uniform texture2D first;
    layout(binding = 1) uniform texture2D${weighted ? 'Array' : ''} second;
    layout(binding = 2) uniform sampler state;
    vec4 evaluate(Point point, vec2 size) { return ${instruction}(${operands}); }`;
}

const AT_EACH_POINT = `
  layout(binding = 3) readonly buffer Points { Point points[]; };
  layout(binding = 4) writeonly buffer Results { vec4 results[]; };
  void main() { results[gl_WorkGroupID.x] = evaluate(points[gl_WorkGroupID.x], points[0].size); }`;

/** Evaluates instructions. `dispose` frees what it made, and what was passed to `keep`. */
export class Harness {
  readonly #owned: Resource[] = [];
  readonly #pipelines = new Map<string, ComputePipeline>();

  constructor(readonly gpu: TestDevice) {}

  keep<T extends Resource>(resource: T): T {
    this.#owned.push(resource);
    return resource;
  }

  /** Four values for each point. `bind` has `first`, `second` and `state`. All points take the first one's size. */
  async evaluate(instruction: string, bind: Bindings, points: readonly Point[]): Promise<Float32Array> {
    const { gpu } = this;
    const pipeline =
      this.#pipelines.get(instruction) ??
      this.keep(await gpu.createComputePipeline({ shader: glslFor(instruction) + AT_EACH_POINT }));
    this.#pipelines.set(instruction, pipeline);
    const Points = Float32Array.from(
      points.flatMap(({ at, reference = at, size = at }) => [...at, ...reference, ...size]),
    );
    const Results = this.keep(gpu.createBuffer({ size: points.length * 16 }));
    await gpu.submit((cmd) =>
      cmd.dispatch(pipeline, { groups: [points.length, 1, 1], bind: { ...bind, Points, Results } }),
    );
    return new Float32Array((await Results.read()).slice().buffer);
  }

  dispose(): void {
    for (const resource of this.#owned) resource.dispose();
  }
}
