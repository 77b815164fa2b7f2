// The frames in Dawn, by its fastest documented route: every bind group is made beforehand, with its offset into one
// uniform buffer, which a single `writeBuffer` fills in each frame.
/// <reference types="@webgpu/types" />
import type { Trial, Works } from '../works.js';
import {
  BONES,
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

export interface DawnTools {
  readonly device: GPUDevice;
  readonly bufferOf: (size: number, usage: number, data?: ArrayBufferView) => GPUBuffer;
  readonly textureOf: (width: number, height: number, data?: Uint8Array, extraUsage?: number) => GPUTexture;
  readonly finish: (record: (encoder: GPUCommandEncoder) => void) => Promise<undefined>;
  readonly read: (source: GPUBuffer | GPUTexture) => Promise<Uint8Array>;
}

const format = 'rgba8unorm';
const STRIP = { primitive: { topology: 'triangle-strip' } } as const;
const DEPTH_TEST = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' } as const;
const ALIGNED_FLOATS = 64;
const positions = (arrayStride: number): GPUVertexBufferLayout => ({
  arrayStride,
  attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }],
});
const CUBE_LAYOUT: GPUVertexBufferLayout = {
  arrayStride: CUBE.stride,
  attributes: (['float32x3', 'float32x3', 'float32x2'] as const).map((type, i) => ({
    shaderLocation: i,
    offset: i * 12,
    format: type,
  })),
};

const COMMON = `fn flip(clip: vec4f) -> vec4f { return clip * vec4f(1, -1, 1, 1); }
fn corner(index: u32) -> vec2f { return vec2f(f32(index & 1), f32(index >> 1)); }
struct Shaded { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) shade: f32 }`;
const PICTURE = '@group(0) @binding(0) var picture: texture_2d<f32>; @group(0) @binding(1) var linear: sampler;';

/** `outputs` may declare further targets, which get `values`. */
const objectShader = (
  outputs = '',
  values = '',
): string => `struct Object { model: mat4x4f, normal: mat3x3f, tint: vec4f }
@group(0) @binding(0) var<uniform> object: Object;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(2) var detail: texture_2d<f32>;
@group(0) @binding(3) var linear: sampler;
struct Varyings { @builtin(position) clip: vec4f, @location(0) facing: vec3f, @location(1) at: vec2f }
struct Targets { @location(0) color: vec4f, ${outputs} }
@vertex fn vertex(@location(0) position: vec3f, @location(1) direction: vec3f, @location(2) uv: vec2f) -> Varyings {
  return Varyings(flip(object.model * vec4f(position, 1)), object.normal * direction, uv);
}
@fragment fn fragment(v: Varyings) -> Targets {
  let color = vec4f(textureSample(albedo, linear, v.at).r, textureSample(detail, linear, v.at).g, abs(v.facing.z), 1);
  return Targets(color * object.tint, ${values});
}`;

interface Mesh extends SceneObject {
  readonly vertices: GPUBuffer;
  readonly indices: GPUBuffer;
  readonly group: GPUBindGroup;
}

function drawMesh(
  pass: GPURenderPassEncoder | GPURenderBundleEncoder,
  { vertices, indices }: Mesh,
  group: GPUBindGroup,
): void {
  pass.setVertexBuffer(0, vertices);
  pass.setIndexBuffer(indices, 'uint16');
  pass.setBindGroup(0, group);
  pass.drawIndexed(CUBE.indices.length);
}

function packMesh(floats: Float32Array, at: number, { model, normal, tint }: Mesh): void {
  floats.set(model, at);
  for (let i = 0; i < 9; i++) floats[at + 16 + i + ((i / 3) | 0)] = normal[i];
  floats.set(tint, at + 28);
}

export function dawnFrames({ device, bufferOf, textureOf, finish, read }: DawnTools): Works {
  const { queue } = device;
  const { VERTEX, INDEX, UNIFORM, STORAGE, COPY_SRC } = GPUBufferUsage;
  const { RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
  const targetOf = (): GPUTexture => textureOf(FRAME_SIDE, FRAME_SIDE, undefined, RENDER_ATTACHMENT);
  const depthOf = (size: number[]): GPUTexture =>
    device.createTexture({ size, format: 'depth32float', usage: RENDER_ATTACHMENT | TEXTURE_BINDING });
  const image = targetOf();
  const view = image.createView();
  const depth = depthOf([FRAME_SIDE, FRAME_SIDE]).createView();
  const sampler = device.createSampler({ magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' });
  const materials = (): GPUTextureView[] =>
    times(MATERIALS, (i) => textureOf(TEXTURE_SIDE, TEXTURE_SIDE, texelsOf(i)).createView());
  const frame = (run: () => unknown): Trial => ({ run, output: () => read(image) });
  const groupOf = (pipeline: GPUPipelineBase): ((...resources: GPUBindingResource[]) => GPUBindGroup) => {
    const layout = pipeline.getBindGroupLayout(0);
    return (...resources) =>
      device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
  };

  function pipelineOf(
    code: string,
    buffers: GPUVertexBufferLayout[],
    more: Partial<GPURenderPipelineDescriptor> = {},
    targets: GPUColorTargetState[] = [{ format }],
  ): GPURenderPipeline {
    const module = device.createShaderModule({ code: COMMON + code });
    const fragment = targets.length > 0 ? { module, targets } : undefined;
    return device.createRenderPipeline({ layout: 'auto', vertex: { module, buffers }, fragment, ...more });
  }

  function render(
    encoder: GPUCommandEncoder,
    colors: GPUTextureView[],
    depthView: GPUTextureView | undefined,
    record: (pass: GPURenderPassEncoder) => void,
    loadOp: GPULoadOp = 'clear',
  ): void {
    const pass = encoder.beginRenderPass({
      colorAttachments: colors.map((each) => ({ view: each, loadOp, storeOp: 'store' })),
      depthStencilAttachment: depthView && {
        view: depthView,
        depthClearValue: 1,
        depthLoadOp: 'clear',
        depthStoreOp: 'store',
      },
    });
    record(pass);
    pass.end();
  }

  const onePass = (pipeline: GPURenderPipeline, record: (pass: GPURenderPassEncoder) => void): Promise<undefined> =>
    finish((encoder) =>
      render(encoder, [view], undefined, (pass) => {
        pass.setPipeline(pipeline);
        record(pass);
      }),
    );

  function uniforms(
    blocks: number,
    stride = ALIGNED_FLOATS,
  ): { floats: Float32Array<ArrayBuffer>; range: (block: number) => GPUBufferBinding; upload: () => void } {
    const floats = new Float32Array(blocks * stride);
    const buffer = bufferOf(floats.byteLength, UNIFORM);
    return {
      floats,
      range: (block) => ({ buffer, offset: block * stride * 4, size: stride * 4 }),
      upload: () => queue.writeBuffer(buffer, 0, floats),
    };
  }

  function meshesOf(
    count: number,
    pipelineFor: (i: number) => GPURenderPipeline,
    range: (block: number) => GPUBufferBinding,
  ): Mesh[] {
    const textures = materials();
    return times(count, (i) => {
      const object = sceneObject(i);
      const vertices = bufferOf(CUBE.vertices.byteLength, VERTEX, CUBE.vertices);
      const indices = bufferOf(CUBE.indices.byteLength, INDEX, CUBE.indices);
      const group = groupOf(pipelineFor(i))(range(i), textures[object.albedo], textures[object.detail], sampler);
      return { ...object, vertices, indices, group };
    });
  }

  function objects(count: number): {
    update: () => void;
    draw: (pass: GPURenderPassEncoder | GPURenderBundleEncoder) => void;
  } {
    const pipeline = pipelineOf(objectShader(), [CUBE_LAYOUT], { depthStencil: DEPTH_TEST });
    const { floats, range, upload } = uniforms(count);
    const meshes = meshesOf(count, () => pipeline, range);
    return {
      update(): void {
        for (let i = 0; i < count; i++) packMesh(floats, i * ALIGNED_FLOATS, meshes[i]);
        upload();
      },
      draw(pass): void {
        pass.setPipeline(pipeline);
        for (const mesh of meshes) drawMesh(pass, mesh, mesh.group);
      },
    };
  }

  return {
    objects(count) {
      const { update, draw } = objects(count);
      return frame(() => {
        update();
        return finish((encoder) => render(encoder, [view], depth, draw));
      });
    },
    objectList(count) {
      const { update, draw } = objects(count);
      const recorder = device.createRenderBundleEncoder({
        colorFormats: [format],
        depthStencilFormat: DEPTH_TEST.format,
      });
      update();
      draw(recorder);
      const bundles = [recorder.finish()];
      return frame(() => finish((encoder) => render(encoder, [view], depth, (pass) => pass.executeBundles(bundles))));
    },
    skinning(count) {
      const pipeline = pipelineOf(
        `@group(0) @binding(0) var<uniform> bones: array<mat4x4f, ${BONES}>;
        @vertex fn vertex(@location(0) v: vec3f) -> Shaded { let at = bones[u32(v.z)] * vec4f(v.xy, 0, 1); return Shaded(flip(at), at.z); }
        @fragment fn fragment(v: Shaded) -> @location(0) vec4f { return vec4f(v.shade); }`,
        [positions(12)],
      );
      const skin = bufferOf(SKIN.byteLength, VERTEX, SKIN);
      const { floats, range, upload } = uniforms(count, BONES * 16);
      const characters = times(count, bonesOf);
      const groups = times(count, range).map((each) => groupOf(pipeline)(each));
      return frame(() => {
        for (let i = 0; i < count; i++)
          for (let bone = 0; bone < BONES; bone++) floats.set(characters[i][bone], (i * BONES + bone) * 16);
        upload();
        return onePass(pipeline, (pass) => {
          pass.setVertexBuffer(0, skin);
          for (const group of groups) {
            pass.setBindGroup(0, group);
            pass.draw(SKIN.length / 3);
          }
        });
      });
    },
    graph(count) {
      const code = `@group(0) @binding(0) var<storage> a: array<u32>;
        @group(0) @binding(1) var<storage> b: array<u32>;
        @group(0) @binding(2) var<storage, read_write> sum: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { sum[id.x] = a[id.x] * 3 + b[id.x]; }`;
      const kernel = device.createComputePipeline({
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      });
      const tensors = times(TENSORS, (i) => bufferOf(TENSOR_WORDS * 4, STORAGE | COPY_SRC, tensorOf(i)));
      const groups = times(count, (i) => groupOf(kernel)(...nodeOf(i).map((index) => ({ buffer: tensors[index] }))));
      return {
        run: () =>
          finish((encoder) => {
            const pass = encoder.beginComputePass();
            pass.setPipeline(kernel);
            for (const group of groups) {
              pass.setBindGroup(0, group);
              pass.dispatchWorkgroups(TENSOR_WORDS / 64);
            }
            pass.end();
          }),
        output: async () => Buffer.concat(await Promise.all(tensors.map((tensor) => read(tensor)))),
      };
    },
    deferred(count) {
      const { cascades, casters, shadowSide, variants, lights, postPasses } = DEFERRED;
      const [firstLight, firstCascade, grade] = [count, count + lights, count + lights + cascades];
      const { floats, range, upload } = uniforms(grade + 1);
      const shadows = depthOf([shadowSide, shadowSide, cascades]);
      const shadowLayers = times(cascades, (baseArrayLayer) =>
        shadows.createView({ dimension: '2d', baseArrayLayer, arrayLayerCount: 1 }),
      );
      const [colors, normals, other] = times(3, () => targetOf().createView());
      const casting = pipelineOf(
        `@group(0) @binding(0) var<uniform> model: mat4x4f; @group(0) @binding(1) var<uniform> view: mat4x4f;
        @vertex fn vertex(@location(0) at: vec3f) -> @builtin(position) vec4f { return flip(view * model * vec4f(at, 1)); }`,
        [positions(CUBE.stride)],
        { depthStencil: DEPTH_TEST },
        [],
      );
      const surfaces = times(variants, (i) =>
        pipelineOf(
          objectShader('@location(1) surface: vec4f', `vec4f(v.facing, ${i + 1})`),
          [CUBE_LAYOUT],
          { depthStencil: DEPTH_TEST },
          [{ format }, { format }],
        ),
      );
      const additive = { srcFactor: 'one', dstFactor: 'one' } as const;
      const lighting = pipelineOf(
        `struct Light { model: mat4x4f, color: vec4f }
        @group(0) @binding(0) var<uniform> light: Light;
        @group(0) @binding(1) var colors: texture_2d<f32>;
        @group(0) @binding(2) var normals: texture_2d<f32>;
        @group(0) @binding(3) var shadows: texture_depth_2d_array;
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return flip(light.model * vec4f(corner(i), 0, 1)); }
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
          let isLit = textureLoad(shadows, vec2(1), ${cascades - 1}, 0) < 1;
          return textureLoad(colors, vec2i(at.xy), 0) * textureLoad(normals, vec2i(at.xy), 0).a * light.color * f32(isLit);
        }`,
        [],
        STRIP,
        [{ format, blend: { color: additive, alpha: additive } }],
      );
      const post = pipelineOf(
        `@group(0) @binding(0) var picture: texture_2d<f32>; @group(0) @binding(1) var<uniform> lift: vec4f;
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(corner(i) * 2 - 1, 0, 1); }
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(picture, vec2i(at.xy), 0) + lift; }`,
        [],
        STRIP,
      );
      const meshes = meshesOf(count, (i) => surfaces[Math.floor(i / 25) % variants], range);
      const casterGroups = times(cascades, (layer) =>
        times(casters, (i) => groupOf(casting)(range(i), range(firstCascade + layer))),
      );
      const lamps = times(lights, lightOf);
      const lightGroups = times(lights, (i) =>
        groupOf(lighting)(range(firstLight + i), colors, normals, shadows.createView()),
      );
      const postGroups = [view, other].map((from) => groupOf(post)(from, range(grade)));
      const cascadeView = placement([FRAME_SIDE / 2, FRAME_SIDE / 2], FRAME_SIDE / 2, 0);
      return frame(() => {
        for (let i = 0; i < count; i++) packMesh(floats, i * ALIGNED_FLOATS, meshes[i]);
        lamps.forEach(({ model, color }, i) => {
          floats.set(model, (firstLight + i) * ALIGNED_FLOATS);
          floats.set(color, (firstLight + i) * ALIGNED_FLOATS + 16);
        });
        for (let layer = 0; layer < cascades; layer++) floats.set(cascadeView, (firstCascade + layer) * ALIGNED_FLOATS);
        floats.set([0, 0, 1 / 255, 0], grade * ALIGNED_FLOATS);
        upload();
        return finish((encoder) => {
          casterGroups.forEach((groups, layer) =>
            render(encoder, [], shadowLayers[layer], (pass) => {
              pass.setPipeline(casting);
              groups.forEach((group, i) => drawMesh(pass, meshes[i], group));
            }),
          );
          render(encoder, [colors, normals], depth, (pass) =>
            meshes.forEach((mesh, i) => {
              if (i % 25 === 0) pass.setPipeline(surfaces[(i / 25) % variants]);
              drawMesh(pass, mesh, mesh.group);
            }),
          );
          render(encoder, [view], undefined, (pass) => {
            pass.setPipeline(lighting);
            for (const group of lightGroups) {
              pass.setBindGroup(0, group);
              pass.draw(4);
            }
          });
          for (let i = 0; i < postPasses; i++) {
            const drawScreen = (pass: GPURenderPassEncoder): void => {
              pass.setPipeline(post);
              pass.setBindGroup(0, postGroups[i % 2]);
              pass.draw(4);
            };
            render(encoder, [i % 2 === 0 ? other : view], undefined, drawScreen, 'load');
          }
        });
      });
    },
    sprites(count) {
      const { perLayer, perDraw, stride } = SPRITES;
      const pipeline = pipelineOf(
        `${PICTURE}
        @vertex fn vertex(@location(0) v: vec3f) -> Shaded { return Shaded(flip(vec4f(v.xy, 0, 1)), v.z); }
        @fragment fn fragment(v: Shaded) -> @location(0) vec4f { return vec4f(textureSample(picture, linear, vec2(0.5)).r, v.shade, 0, 1); }`,
        [positions(stride)],
      );
      const groups = materials().map((picture) => groupOf(pipeline)(picture, sampler));
      const layers = times(count / perLayer, (i) => ({
        data: layerVertices(i),
        buffer: bufferOf(perLayer * 6 * stride, VERTEX),
      }));
      return frame(() => {
        for (const { data, buffer } of layers) queue.writeBuffer(buffer, 0, data);
        return onePass(pipeline, (pass) => {
          let draw = 0;
          for (const { buffer } of layers) {
            pass.setVertexBuffer(0, buffer);
            pass.setScissorRect(0, 0, FRAME_SIDE, FRAME_SIDE - (draw % 7));
            for (let first = 0; first < perLayer; first += perDraw) {
              pass.setBindGroup(0, groups[draw++ % MATERIALS]);
              pass.draw(perDraw * 6, 1, first * 6);
            }
          }
        });
      });
    },
    streaming(count) {
      const { side, perFrame } = STREAMING;
      const pipeline = pipelineOf(
        `${PICTURE} @group(0) @binding(2) var<uniform> tile: vec4f;
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return flip(vec4f(tile.xy + corner(i) * tile.z, 0, 1)); }
        @fragment fn fragment() -> @location(0) vec4f { return textureSample(picture, linear, vec2(0.5)); }`,
        [],
        STRIP,
      );
      const { floats, range, upload } = uniforms(count);
      const group = groupOf(pipeline);
      const tiles = times(count, (i) => ({ tile: tileOf(i), texels: texelsOf(i, side) }));
      const load = (i: number): { texture: GPUTexture; group: GPUBindGroup } => {
        const texture = textureOf(side, side, tiles[i].texels);
        return { texture, group: group(texture.createView(), sampler, range(i)) };
      };
      const loaded = times(count, load);
      let next = 0;
      return frame(() => {
        for (let i = 0; i < perFrame; i++, next = (next + 1) % count) {
          loaded[next].texture.destroy();
          loaded[next] = load(next);
        }
        for (let i = 0; i < count; i++) floats.set(tiles[i].tile, i * ALIGNED_FLOATS);
        upload();
        return onePass(pipeline, (pass) => {
          for (const each of loaded) {
            pass.setBindGroup(0, each.group);
            pass.draw(4);
          }
        });
      });
    },
  };
}
