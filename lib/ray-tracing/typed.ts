// Carries the types of shaders from `scoria types` into a ray-tracing pipeline. Nothing here exists at run time.
import type { PipelineTypes, ShaderTypes, StageInput } from '../core/index.js';
import type { ShaderOptions, ShaderStage } from '../shader/index.js';
import type { HitGroup, RayTracingPipelineOptions } from './options.js';

/** A shader for `Stage`, from which the compiler infers `T`. Another stage's shader then fails against the plain types. */
type Input<T, Stage extends ShaderStage> = StageInput<T extends ShaderTypes<Stage> ? T : ShaderTypes<Stage>>;

/** A list of shaders. The spread has the compiler infer a tuple, with the types of each. */
type Inputs<List extends readonly unknown[], Stage extends ShaderStage> = readonly [
  ...{ [I in keyof List]: Input<List[I], Stage> },
];

/** Hit groups nest too deeply for that, so they are inferred whole. */
export type HitGroups = readonly { [Stage in keyof HitGroup]: StageInput<ShaderTypes<Stage>> }[];

/** Refuses unknown names in a hit group and in its shaders' options, which a type that is inferred whole lets in. */
type CheckedGroup<Group> = {
  [Stage in keyof Group]: Stage extends keyof HitGroup ? CheckedShader<Group[Stage]> : never;
};
type CheckedShader<Given> = Given extends { source: unknown }
  ? Record<Exclude<keyof Given, keyof ShaderOptions | '~types'>, never>
  : unknown;

/** `RayTracingPipelineOptions`, from which the compiler infers each shader's types. */
export type TypedRayTracingOptions<
  Generation,
  Miss extends readonly unknown[],
  Hit extends HitGroups,
  Callable extends readonly unknown[],
> = Omit<RayTracingPipelineOptions, 'rayGeneration' | 'miss' | 'hitGroups' | 'callable'> & {
  rayGeneration: Input<Generation, 'rayGeneration'>;
  miss?: Inputs<Miss, 'miss'>;
  hitGroups?: Hit & NoInfer<{ readonly [I in keyof Hit]: CheckedGroup<Hit[I]> }>;
  callable?: Inputs<Callable, 'callable'>;
};

/** For each member of a union, a function that takes it. The compiler infers the intersection from their parameters. */
type Taking<Types> = Types extends PipelineTypes
  ? (types: string extends keyof Types['bind'] ? PipelineTypes : Types) => void
  : (types: PipelineTypes) => void;

type TakingShader<Given> = Given extends { '~types'?: infer Types } ? Taking<Types> : Taking<unknown>;
type TakingGroup<Group> = Group extends unknown ? TakingShader<NonNullable<Group[keyof Group]>> : never;

/** The types of all of a pipeline's shaders, intersected. */
export type RayTracingTypes<
  Generation,
  Miss extends readonly unknown[],
  Hit extends HitGroups,
  Callable extends readonly unknown[],
> = Taking<Generation> | Taking<Miss[number]> | TakingGroup<Hit[number]> | Taking<Callable[number]> extends (
  types: infer All extends PipelineTypes,
) => void
  ? All
  : never;
