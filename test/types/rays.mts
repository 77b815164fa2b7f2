// Shaders with types, in ray-tracing pipelines and traces. They are declared here as `scoria types` would write them.
import type {
  AccelerationStructure,
  Buffer,
  CommandEncoder,
  Device,
  HitGroup,
  Image,
  RayTracingPipeline,
  RayTracingPipelineOptions,
  ShaderInput,
  ShaderStage,
  TypedShader,
  Vector,
} from 'scoria';

type Shader<
  Stage extends ShaderStage,
  Bind extends Record<string, object> = {},
  Push extends Record<string, number | Vector<3>> = {},
> = TypedShader<{
  stage: [Stage];
  bind: Bind;
  aliases: {};
  blocks: {};
  push: Push;
  constants: { DEPTH?: number };
}>;

declare const gpu: Device, cmd: CommandEncoder, scene: AccelerationStructure, image: Image, buffer: Buffer;
declare const glsl: string, anyShader: ShaderInput, anyGroups: HitGroup[], anyOptions: RayTracingPipelineOptions;
declare const rayGeneration: Shader<
  'rayGeneration',
  { scene: AccelerationStructure; target: Image },
  { samples: number }
>;
declare const sky: Shader<'miss', {}, { tint: Vector<3> }>, shadow: Shader<'miss'>;
declare const matte: Shader<'closestHit', { Materials: Buffer }>, metal: Shader<'closestHit', { Metals: Buffer }>;
declare const cutout: Shader<'anyHit', { Alphas: Buffer }>, noise: Shader<'callable', { Seeds: Buffer }>;

const rays = await gpu.createRayTracingPipeline({
  rayGeneration: { ...rayGeneration, constants: { DEPTH: 2 } },
  miss: [shadow, sky],
  hitGroups: [{ closestHit: matte }, { closestHit: metal, anyHit: cutout }, {}],
  callable: [noise],
});
const size = [4, 4];
const bind = { scene, target: image, Materials: buffer, Metals: buffer, Alphas: buffer, Seeds: buffer };
const push = { samples: 1, tint: [1, 1, 1] } as const;
declare function without<Name extends keyof typeof bind>(name: Name): Omit<typeof bind, Name>;

cmd.traceRays(rays, { size, bind, push, uses: [buffer] });
// @ts-expect-error: a wrong name
cmd.traceRays(rays, { size, bind: { ...bind, secne: scene }, push });
// @ts-expect-error: a buffer for an image
cmd.traceRays(rays, { size, bind: { ...bind, target: buffer }, push });
// @ts-expect-error: the first hit group's binding is missing
cmd.traceRays(rays, { size, bind: without('Materials'), push });
// @ts-expect-error: the second hit group's is
cmd.traceRays(rays, { size, bind: without('Metals'), push });
// @ts-expect-error: the any-hit shader's is
cmd.traceRays(rays, { size, bind: without('Alphas'), push });
// @ts-expect-error: the callable shader's is
cmd.traceRays(rays, { size, bind: without('Seeds'), push });
// @ts-expect-error: a miss shader's push constant is missing
cmd.traceRays(rays, { size, bind, push: { samples: 1 } });
// @ts-expect-error: no size
cmd.traceRays(rays, { bind, push });

const alone = await gpu.createRayTracingPipeline({ rayGeneration });
cmd.traceRays(alone, { size, bind: { scene, target: image }, push: { samples: 1 } });
// @ts-expect-error: only an absent shader has it
cmd.traceRays(alone, { size, bind: { scene, target: image, Seeds: buffer }, push: { samples: 1 } });

// @ts-expect-error: another stage's shader
await gpu.createRayTracingPipeline({ rayGeneration: sky });
// @ts-expect-error: another stage's shader in a list
await gpu.createRayTracingPipeline({ rayGeneration, miss: [sky, matte] });
// @ts-expect-error: another stage's shader in a hit group
await gpu.createRayTracingPipeline({ rayGeneration, hitGroups: [{ anyHit: matte }] });
// @ts-expect-error: no such stage
await gpu.createRayTracingPipeline({ rayGeneration, hitGroups: [{ closestHit: matte, anyhit: cutout }] });
// @ts-expect-error: no such constant
await gpu.createRayTracingPipeline({ rayGeneration, miss: [{ ...sky, constants: { DEPTH: 1, DEPHT: 2 } }] });
// @ts-expect-error: a wrong option of a shader
await gpu.createRayTracingPipeline({ rayGeneration, hitGroups: [{ closestHit: { source: glsl, defins: {} } }] });
// @ts-expect-error: a wrong option
await gpu.createRayTracingPipeline({ rayGeneration, misses: [sky] });

// A shader with no types may declare anything.
const mixed = await gpu.createRayTracingPipeline({ rayGeneration, miss: [sky, glsl] });
cmd.traceRays(mixed, { size, bind: { ...bind, more: buffer } });
const mixedGroup = await gpu.createRayTracingPipeline({
  rayGeneration,
  hitGroups: [{ closestHit: matte, anyHit: { source: glsl } }],
});
cmd.traceRays(mixedGroup, { size, bind: { ...bind, more: buffer } });
const listed = await gpu.createRayTracingPipeline({ rayGeneration, hitGroups: anyGroups });
cmd.traceRays(listed, { size, bind: { ...bind, more: buffer } });

// A pipeline with no types has the plain type, so one variable can hold any of them.
export let current = await gpu.createRayTracingPipeline({
  rayGeneration: glsl,
  miss: [anyShader, { source: glsl, constants: { ANY: 1 } }],
});
cmd.traceRays(current, { size, bind: { anything: buffer }, push: { at: 1 } });
export const plain: RayTracingPipeline[] = [rays, mixed, await gpu.createRayTracingPipeline(anyOptions)];
current = plain[0];
