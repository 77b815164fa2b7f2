// Seeded frames as a renderer draws them: meshes all around the camera, a depth pre-pass, and a colour pass.
import * as shaders from './frame-shaders.js';
import { randomSource } from './random.js';
import { readSamples } from './samples.js';
import { COARSE, COMBINERS } from './scenes.js';

const TRIANGLES = ['list', 'list', 'list', 'strip', 'fan', 'list-adjacency', 'strip-adjacency'];
const VERTEX_BUFFERS = [{ arrayStride: 12, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] }];
const ADD = { color: { dstFactor: 'one' }, alpha: { dstFactor: 'one' } };
const VERTICES = 36;
const POSES = 6;

function shapeOf({ pick }) {
  const kind = pick([...Array(6).fill('TRIANGLES'), 'LINES', 'POINTS']);
  const topologies = {
    TRIANGLES: TRIANGLES.map((each) => `triangle-${each}`),
    LINES: ['line-list', 'line-strip', 'line-strip-adjacency'],
    POINTS: ['point-list'],
  };
  return pick([
    ...Array(4).fill({ kind, topology: pick(topologies[kind]), stages: [] }),
    { kind, topology: 'patch-list', stages: ['tessellationControl', 'tessellationEvaluation'] },
    { kind, topology: 'triangle-list', stages: ['geometry'] },
  ]);
}

function makeObject(random, { samples, layers }, hasViews) {
  const { below, between, chance, pick } = random;
  const sometimes = (share, name) => (chance(share) ? [name] : []);
  const { kind, topology, stages } = shapeOf(random);
  const ofAreas = [...sometimes(0.5, 'PASS_MASK'), ...sometimes(0.15, 'CENTROID'), ...sometimes(0.15, 'COUNTER')];
  const indices = chance(0.4) ? Array.from({ length: VERTICES }, () => below(VERTICES)) : undefined;
  const features = [
    ...(topology.includes('list') && !indices ? ['UNSHARED_VERTICES'] : []),
    ...(kind === 'LINES' ? [] : ofAreas),
    kind,
    ...sometimes(0.7, 'INVARIANT'),
    ...(layers > 1 && !hasViews ? ['LAYERS'] : []),
    // Vulkan has no such output in a tessellation shader.
    ...(topology === 'patch-list' ? [] : sometimes(0.3, 'PRIMITIVE_RATE')),
    ...Object.entries({ DERIVATIVES: 0.5, DISCARD: 0.25, CUT_MASK: 0.25, MANY_INPUTS: 0.1 }).flatMap(([name, share]) =>
      sometimes(share, name),
    ),
    ...['VIEWPORTS', 'CLIP_DISTANCE', 'CULL_DISTANCE', 'ALPHA_TO_COVERAGE'].flatMap((name) => sometimes(0.15, name)),
  ];
  const rate = () => ({
    palette: Array.from({ length: 4 }, () => pick(['1x1', ...COARSE, ...COARSE])),
    sampleOrder: 'pixel-major',
    primitive: features.includes('PRIMITIVE_RATE') ? pick(['keep', ...COMBINERS]) : undefined,
  });
  // Clusters of small triangles, or triangles as large as the world.
  const spread = pick([1, 3]);
  const centres = Array.from({ length: VERTICES / 6 }, () => [0, 1, 2].map(() => between(-1.5, 1.5)));
  return {
    stages,
    features,
    primitive: { topology, cullMode: pick(['none', 'none', 'back']), unclippedDepth: chance(0.15) },
    bias: chance(0.2) ? { depthBias: below(9) - 4, depthBiasSlopeScale: between(-2, 2) } : {},
    sampleMask: samples > 1 && chance(0.15) ? 0xdd : undefined,
    positions: centres.flatMap((centre) =>
      Array.from({ length: 18 }, (_, i) => centre[i % 3] + between(-spread, spread)),
    ),
    indices,
    prePassRate: pick([undefined, undefined, { primitive: 'keep' }, rate(), rate()]),
    colorRate: chance(0.8) ? rate() : undefined,
    isDynamic: chance(0.15) && !features.includes('COUNTER'),
  };
}

/** Column-major, from the middle of the world. The far plane cuts the farthest meshes. */
function cameraOf({ between }) {
  const [yaw, pitch, zoom] = [between(0, 6.3), between(-1, 1), between(0.5, 1.5)];
  const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
  const down = [Math.sin(yaw) * Math.sin(pitch), Math.cos(pitch), Math.cos(yaw) * Math.sin(pitch)];
  const ahead = [Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  const back = between(0, 2);
  const columns = [0, 1, 2].flatMap((i) => [zoom * right[i], zoom * down[i], 1.04 * ahead[i], ahead[i]]);
  return [...columns, 0, 0, 1.04 * back - 0.2, back];
}

/** With `views`, the frame has that many; by default, one frame in four has two or three. */
export function makeFrame(seed, sampleCounts, views = seed % 4 === 3 ? 2 + ((seed >> 2) % 2) : undefined) {
  const random = randomSource(seed);
  const { below, chance, pick } = random;
  const [width, height] = [49 + below(40), 33 + below(30)];
  const target = { width, height, samples: pick([1, ...sampleCounts]), layers: views ?? pick([1, 1, 1, 2]) };
  // The last of three views has no layer of its own, and takes the first.
  const rateLayers = Math.min(target.layers, pick([1, 2, 2, 2]));
  const rectangle = () => ({ x: below(9), y: below(7), width: width - 8 - below(9), height: height - 6 - below(9) });
  const viewport = () => {
    const { x, y, width, height } = rectangle();
    const vertical = chance(0.5) ? { y: y + height, height: -height } : { y, height };
    const depths = pick([{}, { minDepth: 0.125, maxDepth: 0.7 }]);
    return { x: x + pick([0, 0.3]), width: width * pick([1, 1.7]), ...vertical, ...depths };
  };
  const pose = () => ({
    camera: cameraOf(random),
    viewports: [0, 1].map(() => (chance(0.4) ? viewport() : { x: 0, y: 0, width, height })),
    scissors: [0, 1].map(() => (chance(0.25) ? rectangle() : { x: 0, y: 0, width, height })),
    route: pick(['two passes', 'one pass', 'copy', 'lists']),
  });
  return {
    target,
    views,
    colorFormat: pick(['rgba32float', 'rgba8unorm']),
    depthFormat: pick(['depth32float', 'depth32float', 'depth16unorm']),
    // 'less' has no pre-pass, and 'none' no depth image either.
    compare: pick(['equal', 'equal', 'equal', 'less-equal', 'less-equal', 'less', 'none']),
    rates: Array.from({ length: rateLayers }, () => Array.from({ length: 6 * 4 }, () => below(4))),
    objects: [0, 1].map(() => makeObject(random, target, views !== undefined)),
    poses: Array.from({ length: POSES }, pose),
  };
}

/** One view of a frame, as a frame with no views. */
export function viewOf(frame, view) {
  const rates = [frame.rates[view] ?? frame.rates[0]];
  return { ...frame, target: { ...frame.target, layers: 1 }, views: undefined, onlyView: view, rates };
}

/** Leaves out what the adapter is refused with views: tessellation on Adreno, and cull distances on lavapipe. */
export function fitFrame({ features, driver }, frame) {
  if (!frame.views) return frame;
  const isAllowed = (feature) => feature !== 'CULL_DISTANCE' || !driver.startsWith('llvmpipe');
  const objects = frame.objects
    .filter(({ stages }) => stages.length < 2 || features.has('multiviewTessellationShader'))
    .map((object) => ({ ...object, features: object.features.filter(isAllowed) }));
  return { ...frame, objects };
}

function createPipeline(gpu, { target, views, colorFormat, depthFormat, compare }, object, isPrePass, shadingRate) {
  const has = (feature) => object.features.includes(feature);
  const defines = { ...Object.fromEntries(object.features.map((name) => [name, 1])), SAMPLES: target.samples };
  if (views) defines.VIEWS = 1;
  const stages = ['vertex', ...object.stages].map((stage, i) => {
    return [stage, { source: shaders[stage], defines: i === object.stages.length ? { ...defines, LAST: 1 } : defines }];
  });
  const cuts = has('DISCARD') || has('CUT_MASK') || has('PASS_MASK');
  const fragment = { source: shaders.fragment, defines: isPrePass ? defines : { ...defines, COLOR: 1 } };
  return gpu.createGraphicsPipeline({
    ...Object.fromEntries(stages),
    fragment: isPrePass && !cuts ? undefined : fragment,
    vertexBuffers: VERTEX_BUFFERS,
    primitive: object.primitive,
    targets: [{ format: colorFormat, blend: isPrePass ? undefined : ADD }],
    depthStencil:
      compare === 'none'
        ? undefined
        : {
            format: depthFormat,
            depthCompare: isPrePass ? 'less' : compare,
            depthWriteEnabled: isPrePass || compare === 'less',
            ...object.bias,
          },
    samples: target.samples,
    views,
    sampleMask: object.sampleMask,
    alphaToCoverage: has('ALPHA_TO_COVERAGE') && !isPrePass && target.samples > 1,
    viewports: has('VIEWPORTS') ? 2 : 1,
    shadingRate: shadingRate && object.isDynamic ? { ...shadingRate, palette: 'dynamic' } : shadingRate,
  });
}

/** Gives each pose's colours and depths, as four floats for each sample. */
export async function drawFrame(gpu, frame, withRates) {
  const { target, objects } = frame;
  const made = [];
  const keep = (resource) => {
    made.push(resource);
    return resource;
  };
  const prepare = async (object, index, isPrePass) => {
    const rate = withRates ? object[isPrePass ? 'prePassRate' : 'colorRate'] : undefined;
    const vertices = keep(gpu.createBuffer({ data: Float32Array.from(object.positions) }));
    const indices = object.indices && keep(gpu.createBuffer({ data: Uint32Array.from(object.indices) }));
    const pipeline = keep(await createPipeline(gpu, frame, object, isPrePass, rate));
    const counts = object.features.includes('COUNTER') && (!isPrePass || /DISCARD|MASK/.test(`${object.features}`));
    const bindings = counts ? { Counter: keep(gpu.createBuffer({ size: 4 })) } : {};
    return (pass, camera) => {
      pass.setPipeline(pipeline);
      pass.setShadingRatePalette(rate?.palette ?? ['1x1']);
      pass.bind(bindings);
      pass.push({ camera, object: index, onlyView: frame.onlyView ?? 0 });
      pass.setVertexBuffer(0, vertices);
      if (indices) pass.setIndexBuffer(indices, 'uint32');
      pass[indices ? 'drawIndexed' : 'draw'](VERTICES, 2);
    };
  };
  const [prePass, colorPass] = await Promise.all(
    [frame.compare.includes('equal') ? objects : [], objects].map((list, i) =>
      Promise.all(list.map((object, index) => prepare(object, index, i === 0))),
    ),
  );
  const [color, depth, copy] = [frame.colorFormat, frame.depthFormat, frame.depthFormat].map((format) =>
    keep(gpu.createImage({ ...target, format })),
  );
  const data = Uint8Array.from(frame.rates.flat());
  const shadingRateImage = keep(
    gpu.createImage({
      width: 6,
      height: 4,
      layers: frame.rates.length,
      format: 'r8uint',
      usage: ['shading-rate'],
      data,
    }),
  );

  const results = [];
  for (const { camera, viewports, scissors, route } of frame.poses) {
    const render = (draws, image, clear) => (cmd) => {
      const attachments = {
        color: [{ image: keep(color.createView()), clear: [0, 0, 0, 0] }],
        depth: frame.compare === 'none' ? undefined : { image: keep(image.createView()), clear },
      };
      cmd.render({ ...attachments, views: frame.views, shadingRateImage }, (pass) => {
        viewports.forEach((viewport, i) => pass.setViewport(viewport, i));
        scissors.forEach((scissor, i) => pass.setScissorRect(scissor, i));
        for (const draw of draws) draw(pass, camera);
      });
    };
    const [first, second] = [render(prePass, depth, 1), render(colorPass, depth)];
    const steps = {
      'two passes': () => [first, second],
      'one pass': () => [render([...prePass, ...colorPass], depth, 1)],
      copy: () => [render(prePass, copy, 1), (cmd) => cmd.copyImage(copy, depth), second],
      // Recorded in the other order.
      lists: () => [second, first].map((each) => keep(gpu.createCommandList(each))).reverse(),
    };
    await Promise.all(steps[route]().map((step) => gpu.submit(step)));
    results.push(await Promise.all([color, depth].map((image) => readSamples(gpu, image))));
  }
  for (const resource of made) resource.dispose();
  return results;
}
