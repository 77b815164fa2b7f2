// Draws a glTF model as a headset would: both eyes in one pass, with MSAA, a depth pre-pass, and shading that is fine
// only where each eye looks. The shaders' modules come from `npx scoria types examples/viewer`.
import {
  createRateOverlay,
  foveatedRates,
  type GraphicsPipeline,
  type GraphicsPipelineOptions,
  type Recorder,
  type RenderPass,
  type Resource,
  type ShadingRateState,
} from 'scoria';
import type { Example } from './support/example.js';
import { lookAt, multiply, perspective, type Vector } from './support/matrix.js';
import { timeFrames } from './support/timing.js';
import cutout, { type Types as CutoutTypes } from './viewer/cutout.frag.js';
import { boundsOf, type Draw, loadDraws, readModel, transform, VERTEX_LAYOUT } from './viewer/model.js';
import vertex, { type Types as VertexTypes } from './viewer/model.vert.js';
import pbr, { type Types as PbrTypes } from './viewer/pbr.frag.js';
import { sampleModel } from './viewer/sample-model.js';

type Pipeline = GraphicsPipeline<VertexTypes & (CutoutTypes | PbrTypes)>;
type Pipelines = ReadonlyMap<Draw, Pipeline>;
type State = Pick<GraphicsPipelineOptions, 'primitive' | 'vertexBuffers' | 'views' | 'samples'>;

const SIDE = 896;
const [VIEWS, SAMPLES, FORMAT, DEPTH] = [2, 4, 'rgba8unorm-srgb', 'depth32float'] as const;
const RGB = 0b111;
const OVER = { color: { srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' } } as const;

/** Two parallel eyes that take in the whole model, and where in each picture its centre falls. */
function eyesFor(draws: readonly Draw[]): { eye: Vector; viewProjection: readonly number[]; gazeX: number }[] {
  const [low, high] = boundsOf(draws.flatMap(({ corners }) => corners));
  const size = Math.hypot(...low.map((each, i) => high[i] - each)) || 1;
  const fromCenter = (x: number, y: number, z: number): Vector =>
    [x, y, z].map((each, i) => (low[i] + high[i]) / 2 + each * size) as [number, number, number];
  return [-0.02, 0.02].map((side) => {
    const eye = fromCenter(0.57 + 0.9 * side, 0.45, 1.14 - 0.45 * side);
    const view = lookAt(eye, fromCenter(0.9 * side, 0, -0.45 * side));
    const viewProjection = multiply(perspective(45, 1, size / 4, size * 4), view);
    const center = fromCenter(0, 0, 0);
    const [clipX] = transform(viewProjection, center);
    const clipW = -transform(view, center)[2];
    return { eye, viewProjection, gazeX: (SIDE * (1 + clipX / clipW)) / 2 };
  });
}

/** Draws that need the same state share a pipeline. */
async function pipelinesFor(
  draws: readonly Draw[],
  create: (draw: Draw, state: State) => Promise<Pipeline>,
): Promise<Pipelines> {
  const compiled = new Map<string, Promise<Pipeline>>();
  const entries = draws.map(async (draw) => {
    const { topology, mirrored, surface } = draw;
    const primitive = {
      topology,
      cullMode: surface.doubleSided ? 'none' : 'back',
      frontFace: mirrored ? 'cw' : 'ccw',
    } as const;
    const key = JSON.stringify([primitive, surface.alphaMode]);
    const pipeline =
      compiled.get(key) ?? create(draw, { primitive, vertexBuffers: [VERTEX_LAYOUT], views: VIEWS, samples: SAMPLES });
    compiled.set(key, pipeline);
    return [draw, await pipeline] as const;
  });
  return new Map(await Promise.all(entries));
}

export default {
  summary: 'a glTF model in stereo, each eye foveated, with its frame times and rate maps',
  async run(context): Promise<void> {
    const { gpu } = context;
    const kept = new Set<Resource>();
    function keep<T extends Resource>(resource: T): T {
      kept.add(resource);
      return resource;
    }
    const draws = await loadDraws(gpu, await (context.model ? readModel(context.model) : sampleModel()), keep);
    const eyes = eyesFor(draws);
    const camera = { viewProjection: eyes.map((each) => each.viewProjection), eye: eyes.map((each) => each.eye) };
    // To the middle of a draw's bounding box, whose corners 0 and 7 are opposite.
    const distanceTo = ({ corners }: Draw): number =>
      Math.hypot(...eyes[0].eye.map((each, i) => (corners[0][i] + corners[7][i]) / 2 - each));
    const solid = draws.filter(({ surface }) => surface.alphaMode !== 'BLEND');
    const blended = draws
      .filter(({ surface }) => surface.alphaMode === 'BLEND')
      .sort((a, b) => distanceTo(b) - distanceTo(a));

    // With four samples, no fragment is larger than 2x2.
    const palette = gpu.shadingRate.fitPalette(['1x1', '2x1', '2x2'], SAMPLES);
    const depthOnly = ({ surface }: Draw, state: State): Promise<Pipeline> =>
      gpu.createGraphicsPipeline({
        ...state,
        vertex,
        fragment: surface.alphaMode === 'MASK' ? cutout : undefined,
        depthStencil: { format: DEPTH },
      });
    const shaded =
      (shadingRate?: ShadingRateState) =>
      ({ surface, topology }: Draw, state: State): Promise<Pipeline> => {
        const blends = surface.alphaMode === 'BLEND';
        return gpu.createGraphicsPipeline({
          ...state,
          vertex,
          fragment: pbr,
          targets: [{ format: FORMAT, blend: blends ? OVER : undefined, writeMask: RGB }],
          depthStencil: { format: DEPTH, depthWriteEnabled: false, depthCompare: blends ? 'less' : 'equal' },
          shadingRate: topology.startsWith('triangle') ? shadingRate : undefined,
        });
      };
    const [prePass, fullRate, foveated, overlay] = await Promise.all([
      pipelinesFor(solid, depthOnly),
      pipelinesFor([...solid, ...blended], shaded()),
      pipelinesFor([...solid, ...blended], shaded({ palette })),
      createRateOverlay(gpu, { format: FORMAT }),
    ]);
    for (const pipelines of [prePass, fullRate, foveated]) pipelines.forEach(keep);

    const size = { width: SIDE, height: SIDE, layers: VIEWS };
    const image = keep(gpu.createImage({ ...size, format: FORMAT, samples: SAMPLES }));
    const depth = keep(gpu.createImage({ ...size, format: DEPTH, samples: SAMPLES }));
    const resolve = keep(gpu.createImage({ ...size, format: FORMAT }));
    const layers = eyes.map(({ gazeX: x }) => ({ gaze: { x, y: SIDE / 2 } }));
    const shadingRateImage = keep(gpu.createImage(foveatedRates({ ...size, layers, radii: [SIDE / 7, SIDE / 4] })));

    function drawAll(pass: RenderPass, pipelines: Pipelines, withMaterials: (draw: Draw) => boolean): void {
      for (const [draw, pipeline] of pipelines) {
        const typed = pass.setPipeline(pipeline);
        typed.bind(withMaterials(draw) ? { camera, ...draw.surface.bindings } : { camera });
        typed.push({ model: draw.model });
        typed.setVertexBuffer(0, draw.vertices);
        typed.setIndexBuffer(draw.indices, 'uint32');
        typed.drawIndexed(draw.indices.size / 4);
      }
    }
    const frame =
      (pipelines: Pipelines): Recorder =>
      (cmd) => {
        cmd.render({ views: VIEWS, depth: { image: depth, clear: 1 } }, (pass) =>
          drawAll(pass, prePass, ({ surface }) => surface.alphaMode === 'MASK'),
        );
        const color = [{ image, resolve, clear: [0.03, 0.035, 0.045, 1] }] as const;
        cmd.render({ views: VIEWS, color, depth: { image: depth }, shadingRateImage }, (pass) =>
          drawAll(pass, pipelines, () => true),
        );
      };

    const pair = keep(gpu.createImage({ width: VIEWS * SIDE, height: SIDE, format: FORMAT }));
    async function saveSideBySide(name: string): Promise<void> {
      await gpu.submit((cmd) => {
        for (let layer = 0; layer < VIEWS; layer++)
          cmd.copyImage(resolve, pair, { from: { layer }, to: { x: layer * SIDE } });
      });
      await context.save(name, pair);
    }

    // A software driver compiles on the first draw.
    for (const pipelines of [fullRate, foveated]) await gpu.submit(frame(pipelines));
    const [fullTime, foveatedTime] = [await timeFrames(gpu, frame(fullRate)), await timeFrames(gpu, frame(foveated))];
    const path = [...foveated.values()].find((each) => each.shadingRatePath)?.shadingRatePath ?? gpu.shadingRate.path;
    console.log(`  frame      ${draws.length} draws, to ${VIEWS} eyes of ${SIDE}x${SIDE} with ${SAMPLES} samples`);
    console.log(`  full rate  ${fullTime.toFixed(2)} ms`);
    console.log(
      `  foveated   ${foveatedTime.toFixed(2)} ms, on the '${path}' path${path === 'emulated' ? ', which gives the picture, not the saving' : ''}`,
    );
    await saveSideBySide('viewer');
    await gpu.submit((cmd) => overlay.draw(cmd, { image: resolve, shadingRateImage, palette, opacity: 0.15 }));
    await saveSideBySide('viewer-rates');
    for (const each of [...kept, overlay]) each.dispose();
  },
} satisfies Example;
