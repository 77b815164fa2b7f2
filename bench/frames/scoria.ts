// The frames in scoria, written as its docs teach: resources and blocks are bound by name, in each draw.
import type {
  BindingValue,
  Buffer,
  CombinedSampler,
  Device,
  GraphicsPipeline,
  GraphicsPipelineOptions,
  Recorder,
  RenderOptions,
  RenderPass,
  VertexBufferLayout,
} from 'scoria';
import type { Trial, Works } from '../works.js';
import * as glsl from './glsl.js';
import {
  ARRAY_TEXTURES,
  bonesOf,
  CUBE,
  DEFERRED,
  FRAME_SIDE,
  layerVertices,
  lightOf,
  MATERIALS,
  nodeOf,
  placement,
  type SceneObject,
  sceneObject,
  SKIN,
  SPRITES,
  STREAMING,
  TENSOR_WORDS,
  tensorOf,
  TENSORS,
  texelsOf,
  TEXTURE_SIDE,
  tileOf,
  times,
} from './scenes.js';

const format = 'rgba8unorm';
const SIZE = { width: FRAME_SIDE, height: FRAME_SIDE };
const STRIP = { primitive: { topology: 'triangle-strip' } } as const;
const DEPTH_TEST = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' } as const;
const SHADE = 'layout(location = 0) flat in float shade;';
const PICTURE = 'layout(binding = 1) uniform sampler2D picture;';
const positions = (arrayStride: number): VertexBufferLayout => ({
  arrayStride,
  attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }],
});
const CUBE_LAYOUT: VertexBufferLayout = {
  arrayStride: CUBE.stride,
  attributes: [
    { shaderLocation: 0, offset: 0, format: 'float32x3' },
    { shaderLocation: 1, offset: 12, format: 'float32x3' },
    { shaderLocation: 2, offset: 24, format: 'float32x2' },
  ],
};

interface Mesh extends Pick<SceneObject, 'model' | 'normal' | 'tint'> {
  readonly vertices: Buffer;
  readonly indices: Buffer;
  readonly albedo: CombinedSampler;
  readonly detail: CombinedSampler;
}

function drawMesh(pass: RenderPass, { vertices, indices, albedo, detail, model, normal, tint }: Mesh): void {
  pass.setVertexBuffer(0, vertices);
  pass.setIndexBuffer(indices, 'uint16');
  pass.bind({ albedo, detail, object: { model, normal, tint } });
  pass.drawIndexed(CUBE.indices.length);
}

export function scoriaFrames(gpu: Device): Works {
  const image = gpu.createImage({ ...SIZE, format });
  const depth = { image: gpu.createImage({ ...SIZE, format: 'depth32float' }), clear: 1 };
  const color = [{ image, clear: [0, 0, 0, 0] }];
  const sampler = gpu.createSampler({ filter: 'linear' });
  const textureOf = (data: Uint8Array, side = TEXTURE_SIDE): CombinedSampler => ({
    image: gpu.createImage({ width: side, height: side, format, data }),
    sampler,
  });
  const materials = (count = MATERIALS): CombinedSampler[] => times(count, (i) => textureOf(texelsOf(i)));
  const pipelineOf = (
    vertex: string,
    fragment: string,
    more: Partial<GraphicsPipelineOptions> = {},
  ): Promise<GraphicsPipeline> => gpu.createGraphicsPipeline({ vertex, fragment, targets: [{ format }], ...more });
  const frame = (run: () => unknown): Trial => ({ run, output: async () => (await image.read()).data });
  const onePass = (pipeline: GraphicsPipeline, record: (pass: RenderPass) => void): Promise<unknown> =>
    gpu.submit((cmd) =>
      cmd.render({ color }, (pass) => {
        pass.setPipeline(pipeline);
        record(pass);
      }),
    );

  function meshesOf(count: number): Mesh[] {
    const textures = materials();
    return times(count, (i) => {
      const { model, normal, tint, albedo, detail } = sceneObject(i);
      const [vertices, indices] = [CUBE.vertices, CUBE.indices].map((data) => gpu.createBuffer({ data }));
      return { vertices, indices, albedo: textures[albedo], detail: textures[detail], model, normal, tint };
    });
  }

  async function objects(count: number, targets: RenderOptions = { color, depth }): Promise<Recorder> {
    const { views } = targets;
    const { 'object.vert': vertex, 'object.frag': fragment } = glsl.FRAME_SHADERS;
    const pipeline = await pipelineOf(views ? glsl.STEREO_OBJECT : vertex, fragment, {
      vertexBuffers: [CUBE_LAYOUT],
      depthStencil: DEPTH_TEST,
      views,
    });
    const meshes = meshesOf(count);
    return (cmd) =>
      cmd.render(targets, (pass) => {
        pass.setPipeline(pipeline);
        for (const mesh of meshes) drawMesh(pass, mesh);
      });
  }

  /** Each draw changes one buffer, in the same set as the textures. */
  async function beside(draws: number, declared: string, picked: string, textures: BindingValue): Promise<Trial> {
    const declarations = `#extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 1) uniform sampler2D ${declared};
      layout(location = 0) flat in int index;`;
    const pipeline = await pipelineOf(glsl.TILE, glsl.fragmentOf(declarations, `texture(${picked}, vec2(0.5))`), STRIP);
    const tiles = times(draws, (i) => gpu.createBuffer({ data: tileOf(i).with(3, i % ARRAY_TEXTURES) }));
    return frame(() =>
      onePass(pipeline, (pass) => {
        pass.bind({ textures });
        for (const Tile of tiles) {
          pass.bind({ Tile });
          pass.draw(4);
        }
      }),
    );
  }

  return {
    async objects(count) {
      const record = await objects(count);
      return frame(() => gpu.submit(record));
    },
    async stereoObjects(count) {
      const eyes = gpu.createImage({ ...SIZE, layers: 2, format });
      const depths = gpu.createImage({ ...SIZE, layers: 2, format: 'depth32float' });
      const record = await objects(count, {
        views: 2,
        color: [{ ...color[0], image: eyes }],
        depth: { ...depth, image: depths },
      });
      return { run: () => gpu.submit(record), output: async () => (await eyes.read()).data };
    },
    async objectList(count) {
      const list = gpu.createCommandList(await objects(count));
      return frame(() => gpu.submit(list));
    },
    async skinning(count) {
      const pipeline = await pipelineOf(glsl.SKINNED, glsl.fragmentOf(SHADE, 'vec4(shade)'), {
        vertexBuffers: [positions(12)],
      });
      const skin = gpu.createBuffer({ data: SKIN });
      const characters = times(count, bonesOf);
      return frame(() =>
        onePass(pipeline, (pass) => {
          pass.setVertexBuffer(0, skin);
          for (const bones of characters) {
            pass.bind({ skeleton: { bones } });
            pass.draw(SKIN.length / 3);
          }
        }),
      );
    },
    async graph(count) {
      const kernel = await gpu.createComputePipeline({ shader: glsl.NODE });
      const tensors = times(TENSORS, (i) => gpu.createBuffer({ data: tensorOf(i) }));
      const nodes = times(count, (i) => nodeOf(i).map((index) => tensors[index]));
      return {
        run: () =>
          gpu.submit((cmd) => {
            for (const [A, B, Sum] of nodes) cmd.dispatch(kernel, { groups: TENSOR_WORDS / 64, bind: { A, B, Sum } });
          }),
        output: async () => globalThis.Buffer.concat(await Promise.all(tensors.map((tensor) => tensor.read()))),
      };
    },
    besideOneTexture: (draws) => beside(draws, 'textures', 'textures', textureOf(texelsOf(1))),
    besideArray: (draws) => beside(draws, `textures[${ARRAY_TEXTURES}]`, 'textures[index]', materials(ARRAY_TEXTURES)),
    besideTable(draws) {
      const table = gpu.createTable({ length: 100_000 });
      materials(ARRAY_TEXTURES).forEach((texture, i) => table.set(i, texture));
      return beside(draws, 'textures[]', 'textures[index]', table);
    },
    async deferred(count) {
      const { cascades, casters, shadowSide, variants, lights, postPasses } = DEFERRED;
      const meshes = meshesOf(count);
      const shadows = gpu.createImage({
        width: shadowSide,
        height: shadowSide,
        layers: cascades,
        format: 'depth32float',
      });
      const [colors, normals, other] = times(3, () => gpu.createImage({ ...SIZE, format }));
      const casting = await gpu.createGraphicsPipeline({
        vertex: glsl.CASTER,
        vertexBuffers: [positions(CUBE.stride)],
        depthStencil: DEPTH_TEST,
      });
      const surfaces = await Promise.all(
        times(variants, (i) => {
          const fragment = glsl.objectFragment(
            'layout(location = 1) out vec4 surface;',
            `surface = vec4(facing, ${i + 1});`,
          );
          return pipelineOf(glsl.FRAME_SHADERS['object.vert'], fragment, {
            targets: [{ format }, { format }],
            vertexBuffers: [CUBE_LAYOUT],
            depthStencil: DEPTH_TEST,
          });
        }),
      );
      const gBuffer = `#extension GL_EXT_samplerless_texture_functions : require
        ${glsl.LIGHT_BLOCK}
        layout(binding = 1) uniform texture2D colors;
        layout(binding = 2) uniform texture2D normals;
        layout(binding = 3) uniform texture2DArray shadows;`;
      const lit = `texelFetch(colors, ivec2(gl_FragCoord), 0) * texelFetch(normals, ivec2(gl_FragCoord), 0).a * light.color
        * float(texelFetch(shadows, ivec3(1, 1, ${cascades - 1}), 0).r < 1.0)`;
      const additive = { srcFactor: 'one', dstFactor: 'one' } as const;
      const lighting = await pipelineOf(glsl.LIGHT, glsl.fragmentOf(gBuffer, lit), {
        ...STRIP,
        targets: [{ format, blend: { color: additive, alpha: additive } }],
      });
      const grading = `${PICTURE} layout(binding = 0) uniform Grade { vec4 lift; } grade;`;
      const post = await pipelineOf(
        glsl.SCREEN,
        glsl.fragmentOf(grading, 'texelFetch(picture, ivec2(gl_FragCoord), 0) + grade.lift'),
        STRIP,
      );
      const lamps = times(lights, lightOf);
      const view = placement([FRAME_SIDE / 2, FRAME_SIDE / 2], FRAME_SIDE / 2, 0);
      return frame(() =>
        gpu.submit((cmd) => {
          for (let layer = 0; layer < cascades; layer++) {
            cmd.render({ depth: { image: shadows, layer, clear: 1 } }, (pass) => {
              pass.setPipeline(casting);
              pass.bind({ cascade: { view } });
              for (const { vertices, indices, model } of meshes.slice(0, casters)) {
                pass.setVertexBuffer(0, vertices);
                pass.setIndexBuffer(indices, 'uint16');
                pass.bind({ caster: { model } });
                pass.drawIndexed(CUBE.indices.length);
              }
            });
          }
          cmd.render(
            { color: [colors, normals].map((each) => ({ image: each, clear: [0, 0, 0, 0] })), depth },
            (pass) => {
              meshes.forEach((mesh, i) => {
                if (i % 25 === 0) pass.setPipeline(surfaces[(i / 25) % variants]);
                drawMesh(pass, mesh);
              });
            },
          );
          cmd.render({ color }, (pass) => {
            pass.setPipeline(lighting);
            pass.bind({ colors, normals, shadows });
            for (const light of lamps) {
              pass.bind({ light });
              pass.draw(4);
            }
          });
          for (let i = 0; i < postPasses; i++) {
            const [from, to] = i % 2 === 0 ? [image, other] : [other, image];
            cmd.render({ color: [{ image: to }] }, (pass) => {
              pass.setPipeline(post);
              pass.bind({ picture: { image: from, sampler }, grade: { lift: [0, 0, 1 / 255, 0] } });
              pass.draw(4);
            });
          }
        }),
      );
    },
    async sprites(count) {
      const { perLayer, perDraw, stride } = SPRITES;
      const fragment = glsl.fragmentOf(PICTURE + SHADE, 'vec4(texture(picture, vec2(0.5)).r, shade, 0, 1)');
      const pipeline = await pipelineOf(glsl.SPRITE, fragment, { vertexBuffers: [positions(stride)] });
      const textures = materials();
      const layers = times(count / perLayer, (i) => ({
        data: layerVertices(i),
        buffer: gpu.createBuffer({ size: perLayer * 6 * stride }),
      }));
      return frame(() => {
        for (const { data, buffer } of layers) buffer.write(data);
        return onePass(pipeline, (pass) => {
          let draw = 0;
          for (const { buffer } of layers) {
            pass.setVertexBuffer(0, buffer);
            pass.setScissorRect(0, 0, FRAME_SIDE, FRAME_SIDE - (draw % 7));
            for (let first = 0; first < perLayer; first += perDraw) {
              pass.bind({ picture: textures[draw++ % MATERIALS] });
              pass.draw(perDraw * 6, 1, first * 6);
            }
          }
        });
      });
    },
    async streaming(count) {
      const { side, perFrame } = STREAMING;
      const pipeline = await pipelineOf(glsl.TILE, glsl.fragmentOf(PICTURE, 'texture(picture, vec2(0.5))'), STRIP);
      const tiles = times(count, (i) => ({
        tile: tileOf(i),
        texels: texelsOf(i, side),
        picture: textureOf(texelsOf(i, side), side),
      }));
      let next = 0;
      return frame(() => {
        for (let i = 0; i < perFrame; i++) {
          const oldest = tiles[next++ % count];
          oldest.picture.image.dispose();
          oldest.picture = textureOf(oldest.texels, side);
        }
        return onePass(pipeline, (pass) => {
          for (const { tile, picture } of tiles) {
            pass.bind({ picture, Tile: { tile } });
            pass.draw(4);
          }
        });
      });
    },
  };
}
