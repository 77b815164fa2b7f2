import { readSamples } from './samples.js';
import * as shaders from './scene-shaders.js';

const TARGETS = 5;
const LEVELS = 7;
const VERTEX_BUFFERS = [
  {
    arrayStride: 24,
    attributes: [
      { shaderLocation: 0, offset: 0, format: 'float32x4' },
      { shaderLocation: 1, offset: 16, format: 'float32x2' },
    ],
  },
];
const ADD = { color: { dstFactor: 'one' }, alpha: { dstFactor: 'one' } };

function createPipeline(gpu, scene) {
  const has = (feature) => scene.features.includes(feature);
  const defines = {
    ...Object.fromEntries(scene.features.map((name) => [name, 1])),
    SAMPLE_RANGE: scene.samples,
  };
  const stages = [
    'vertex',
    ...(has('TESSELLATION') ? ['tessellationControl', 'tessellationEvaluation'] : []),
    ...(has('GEOMETRY') ? ['geometry'] : []),
    ...(has('DEPTH_ONLY') ? [] : ['fragment']),
  ];
  return gpu.createGraphicsPipeline({
    ...Object.fromEntries(stages.map((stage) => [stage, { source: shaders[stage], defines }])),
    vertexBuffers: VERTEX_BUFFERS,
    primitive: scene.primitive,
    targets: Array(TARGETS).fill({ format: 'rgba32float', blend: scene.adds ? ADD : undefined }),
    depthStencil: { format: 'depth32float', ...scene.depthStencil },
    samples: scene.samples,
    sampleMask: scene.sampleMask,
    alphaToCoverage: has('ALPHA_TO_COVERAGE'),
    viewports: scene.palettes.length,
    shadingRate: scene.hasNoRate
      ? undefined
      : {
          palette: scene.dynamicPalette ? 'dynamic' : scene.palettes,
          sampleOrder: scene.dynamicOrder ? 'dynamic' : scene.order,
        },
  });
}

/** Draws a scene, and gives an array for each of `CHANNELS` with a value for each sample. */
export async function drawScene(gpu, scene) {
  const { width, height, samples, rateImage, indices, vertices, instances } = scene;
  const pipeline = await createPipeline(gpu, scene);
  const made = [pipeline];
  const keep = (resource) => {
    made.push(resource);
    return resource;
  };
  const layers = scene.features.includes('LAYERS') ? 3 : 1;
  const images = [...Array(TARGETS).fill('rgba32float'), 'depth32float'].map((format) =>
    keep(gpu.createImage({ width, height, layers, samples, format })),
  );
  const views = images.map((image) => image.createView());
  const shadingRateImage =
    rateImage &&
    keep(
      gpu.createImage({
        ...rateImage,
        data: Uint8Array.from(rateImage.data),
        format: 'r8uint',
        usage: ['shading-rate'],
      }),
    );
  // Each mip level holds its own number.
  const levels = keep(gpu.createImage({ width: 64, height: 64, mipLevels: LEVELS, format: 'r16float' }));
  const sampler = keep(gpu.createSampler({ magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' }));
  const vertexBuffer = keep(gpu.createBuffer({ data: Float32Array.from(vertices.flat()) }));
  const indexBuffer = indices && keep(gpu.createBuffer({ data: Uint32Array.from(indices) }));
  for (let mipLevel = 0; mipLevel < LEVELS; mipLevel++)
    levels.write(new Float32Array(4096 >> (2 * mipLevel)).fill(mipLevel), { mipLevel });

  const color = views.slice(0, TARGETS).map((image) => ({ image, clear: [0, 0, 0, 0] }));
  await gpu.submit((cmd) =>
    cmd.render({ color, depth: { image: views[TARGETS], clear: 1 }, shadingRateImage }, (pass) => {
      pass.setPipeline(pipeline);
      if (scene.dynamicPalette) pass.setShadingRatePalette(scene.palettes);
      if (scene.dynamicOrder) pass.setSampleOrder(scene.order);
      scene.viewports.forEach((viewport, i) => viewport && pass.setViewport(viewport, i));
      scene.scissors.forEach((scissor, i) => scissor && pass.setScissorRect(scissor, i));
      if (!scene.features.includes('DEPTH_ONLY')) pass.bind({ levels: { image: levels, sampler } });
      pass.push({ size: [width, height] });
      pass.setVertexBuffer(0, vertexBuffer);
      if (indices) pass.setIndexBuffer(indexBuffer, 'uint32');
      pass[indices ? 'drawIndexed' : 'draw'](vertices.length, instances);
    }),
  );
  const values = await Promise.all(images.map((image) => readSamples(gpu, image)));
  for (const resource of made) resource.dispose();
  return shaders.CHANNELS.map((_, channel) => {
    const source = values[channel >> 2];
    const plane = new Float32Array(source.length / 4);
    for (let i = 0; i < plane.length; i++) plane[i] = source[i * 4 + (channel & 3)];
    return plane;
  });
}
