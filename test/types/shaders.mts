// The modules of `scoria types`, in pipelines, dispatches and passes.
import type {
  Buffer,
  CommandEncoder,
  ComputePipeline,
  Device,
  GraphicsPipeline,
  Image,
  RenderPass,
  Sampler,
  ShaderInput,
  Table,
} from 'scoria';
import blur, { type Blocks } from './shaders/blur.comp.js';
import empty from './shaders/empty.comp.js';
import fragment, { type Types as Fragment } from './shaders/mesh.frag.js';
import vertex, { type Types as Vertex } from './shaders/mesh.vert.js';

declare const gpu: Device, cmd: CommandEncoder, pass: RenderPass;
declare const buffer: Buffer, image: Image, sampler: Sampler, textures: Table;
declare const numbers: number[], floats: Float32Array, glsl: string, anyShader: ShaderInput;

const kernel = await gpu.createComputePipeline({ shader: blur });
await gpu.createComputePipeline({ shader: { ...blur, constants: { RADIUS: 3, CLAMP: false } } });
// @ts-expect-error: no such constant
await gpu.createComputePipeline({ shader: { ...blur, constants: { RADIUS: 3, CLUMP: false } } });
// @ts-expect-error: a number for a boolean
await gpu.createComputePipeline({ shader: { ...blur, constants: { CLAMP: 1 } } });
// @ts-expect-error: another stage's shader
await gpu.createComputePipeline({ shader: vertex });

const light = { direction: [0, 1, 0], power: 2 } as const;
const params: Blocks['params'] = {
  tint: [1, 1, 1],
  turn: [
    [1, 0],
    [0, 1],
  ],
  lights: [light, light],
  taps: [0, 0, 1, 1],
};
const others = { source: { image, sampler }, target: image, Sums: buffer, textures };
const bind = { ...others, params };
const push = { step: [1, 0], index: 0 } as const;
const groups = 1;
cmd.dispatch(kernel, { groups, bind, push });
cmd.dispatch(kernel, { groups, bind: { ...bind, spare: sampler, params: buffer }, push: floats });
cmd.dispatch(kernel, { groups, bind: { ...others, Params: params, textures: [{ image, sampler }] }, push });
cmd.dispatch(kernel, { groups, bind: { ...others, '0.2': { ...params, tint: numbers, turn: floats } }, push });

// @ts-expect-error: a wrong name
cmd.dispatch(kernel, { groups, bind: { ...bind, sorce: { image, sampler } }, push });
// @ts-expect-error: a missing binding
cmd.dispatch(kernel, { groups, bind: others, push });
// @ts-expect-error: no bindings
cmd.dispatch(kernel, { groups, push });
// @ts-expect-error: a missing member
cmd.dispatch(kernel, { groups, bind: { ...bind, params: { tint: floats, turn: floats, taps: floats } }, push });
// @ts-expect-error: a wrong member
cmd.dispatch(kernel, { groups, bind: { ...bind, params: { ...params, tnit: [1, 1, 1] } }, push });
// @ts-expect-error: a missing member of a struct
cmd.dispatch(kernel, { groups, bind: { ...bind, params: { ...params, lights: [light, { power: 1 }] } }, push });
// @ts-expect-error: a buffer for an image
cmd.dispatch(kernel, { groups, bind: { ...bind, target: buffer }, push });
// @ts-expect-error: an image with no sampler
cmd.dispatch(kernel, { groups, bind: { ...bind, source: image }, push });
// @ts-expect-error: an image for a block
cmd.dispatch(kernel, { groups, bind: { ...bind, params: image }, push });
// @ts-expect-error: values for a block that is written
cmd.dispatch(kernel, { groups, bind: { ...bind, Sums: { sums: [1] } }, push });
// @ts-expect-error: a short vector
cmd.dispatch(kernel, { groups, bind: { ...bind, params: { ...params, tint: [1, 1] } }, push });
// @ts-expect-error: a short array
cmd.dispatch(kernel, { groups, bind: { ...bind, params: { ...params, lights: [light] } }, push });
// @ts-expect-error: a long vector
cmd.dispatch(kernel, { groups, bind, push: { step: [1, 0, 0], index: 0 } });
// @ts-expect-error: text for a vector
cmd.dispatch(kernel, { groups, bind, push: { step: 'xy', index: 0 } });
// @ts-expect-error: a missing push constant
cmd.dispatch(kernel, { groups, bind, push: { index: 0 } });
// @ts-expect-error: no push constants
cmd.dispatch(kernel, { groups, bind });
// @ts-expect-error: a wrong option
cmd.dispatch(kernel, { gruops: 1, bind, push });

kernel.pack('Params', params);
// @ts-expect-error: a missing member
kernel.pack('params', { tint: [1, 1, 1] });
// @ts-expect-error: no such block
kernel.pack('parms', params);

const nothing = await gpu.createComputePipeline({ shader: empty });
cmd.dispatch(nothing, { groups });
// @ts-expect-error: it has no bindings
cmd.dispatch(nothing, { groups, bind: { image } });
// @ts-expect-error: it has no push constants
cmd.dispatch(nothing, { groups, push: { index: 0 } });

const pipeline = await gpu.createGraphicsPipeline({
  vertex,
  fragment: { ...fragment, constants: { COUNT: 3 } },
  samples: 4,
});
const named: GraphicsPipeline<Vertex & Fragment> = pipeline;
const typed = pass.setPipeline(named);
typed.bind({ camera: { view: floats, fog: [0, 0, 0, 0] }, Gains: { gains: [1, 2, 3] } });
typed.bind({ albedo: { image, sampler }, Camera: buffer });
typed.push({ tint: [1, 1, 1, 1] });
typed.push({ offset: floats });
typed.draw(3);
// @ts-expect-error: a wrong name
typed.bind({ albedo: { image, sampler }, camra: buffer });
// @ts-expect-error: a member that the fragment stage reads is missing
typed.bind({ camera: { view: floats } });
// @ts-expect-error: a sampler for an image
typed.bind({ albedo: sampler });
// @ts-expect-error: a short vector
typed.push({ tint: [1, 1, 1] });
// @ts-expect-error: a wrong name
typed.push({ tint: floats, ofset: floats });
// @ts-expect-error: the stages are swapped
await gpu.createGraphicsPipeline({ vertex: fragment, fragment: vertex });
// @ts-expect-error: a wrong option
await gpu.createGraphicsPipeline({ vertex, smaples: 4 });
// @ts-expect-error: no such constant
await gpu.createGraphicsPipeline({ vertex: { ...vertex, constants: { COUNT: 3 } } });
// @ts-expect-error: only the absent fragment stage has it
pass.setPipeline(await gpu.createGraphicsPipeline({ vertex })).bind({ albedo: { image, sampler } });

// A stage with no types may declare anything, and the other is still checked.
const mixed = pass.setPipeline(await gpu.createGraphicsPipeline({ vertex: glsl, fragment }));
mixed.bind({ bones: buffer });
mixed.push({ model: floats });
// @ts-expect-error: a buffer for an image
mixed.bind({ albedo: buffer });

const untyped = await gpu.createComputePipeline({ shader: { source: glsl, constants: { ANY: 1 } } });
cmd.dispatch(untyped, { groups, bind: { anything: { at: [1] } } });
untyped.pack('Any', { at: 1 });
export const plain: [ComputePipeline[], GraphicsPipeline, ShaderInput] = [
  [kernel, nothing, untyped, await gpu.createComputePipeline({ shader: anyShader })],
  pipeline,
  blur,
];

// A pipeline with no types has the plain type, so one variable can hold any of them.
export let current = await gpu.createComputePipeline({ shader: glsl });
current = plain[0][0];
