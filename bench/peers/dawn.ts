// Dawn, through npm's `webgpu`. `constants` uses dynamic offsets and `rawConstants` immediates; results show the faster.
/// <reference types="@webgpu/types" />
import { dawnFrames } from '../frames/dawn.js';
import {
  CHOICES,
  choices,
  keepingResult,
  type Contender,
  pattern,
  redOf,
  RESOURCE_SIDE,
  SIDE,
  type Trial,
  widthFor,
  WRITE_BYTES,
} from '../works.js';
import { loadPeer } from './load-peer.js';

const format = 'rgba8unorm';
const INSTANCE_PLACE = `vec2f(f32(instance % ${SIDE}), f32(instance / ${SIDE} % ${SIDE}))`;

const pixelShader = (declarations: string, place: string, red: string, input = ''): string => `${declarations}
struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) shade: f32 }
@vertex fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32, ${input}) -> Varyings {
  let clip = (${place} + 1.5 * vec2f(f32(index & 1), f32(index >> 1))) * ${2 / SIDE} - 1.0;
  return Varyings(vec4f(clip.x, -clip.y, 0, 1), ${red});
}
@fragment fn fragment(varyings: Varyings) -> @location(0) vec4f { return vec4f(varyings.shade, 0, 0, 1); }`;

const counting = (salt: number): string => `@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  counts[i] += select(1u, 2u, counts[i] == ${salt}u);
}`;

const contender: Contender = async (adapterName) => {
  const { create, globals } = loadPeer('webgpu') as { create: (flags: string[]) => GPU; globals: object };
  // Dawn lives only while its entry point is reachable.
  const { dawn } = Object.assign(globalThis, globals, {
    dawn: create([`adapter=${adapterName}`, 'enable-dawn-features=allow_unsafe_apis']),
  });
  const adapter = (await dawn.requestAdapter()) as GPUAdapter;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize: adapter.limits.maxBufferSize } });
  const { queue } = device;
  const { COPY_SRC, COPY_DST, MAP_READ, UNIFORM, STORAGE, VERTEX } = GPUBufferUsage;

  const bufferOf = (size: number, usage: number, data?: ArrayBufferView): GPUBuffer => {
    const buffer = device.createBuffer({ size, usage: usage | COPY_DST });
    if (data) queue.writeBuffer(buffer, 0, data);
    return buffer;
  };
  const writeTexture = (texture: GPUTexture, data: Uint8Array, width: number, height: number): void => {
    queue.writeTexture({ texture }, data, { bytesPerRow: width * 4 }, [width, height]);
  };
  const textureOf = (width: number, height: number, data?: Uint8Array, extraUsage = 0): GPUTexture => {
    const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST | GPUTextureUsage.TEXTURE_BINDING | extraUsage;
    const texture = device.createTexture({ size: [width, height], format, usage });
    if (data) writeTexture(texture, data, width, height);
    return texture;
  };
  const submit = (record: (encoder: GPUCommandEncoder) => void): void => {
    const encoder = device.createCommandEncoder();
    record(encoder);
    queue.submit([encoder.finish()]);
  };
  const finish = (record: (encoder: GPUCommandEncoder) => void): Promise<undefined> => {
    submit(record);
    return queue.onSubmittedWorkDone();
  };
  /** A reader whose result, like scoria's, stays valid afterwards. */
  const reader = (source: GPUBuffer | GPUTexture, before?: (encoder: GPUCommandEncoder) => void) => {
    const rowBytes = 'width' in source ? source.width * 4 : source.size;
    const rows = 'width' in source ? source.height : 1;
    const bytesPerRow = rows > 1 ? Math.ceil(rowBytes / 256) * 256 : rowBytes;
    const buffer = bufferOf(bytesPerRow * rows, MAP_READ);
    return async (into: Uint8Array = Buffer.allocUnsafeSlow(rowBytes * rows)): Promise<Uint8Array> => {
      submit((encoder) => {
        before?.(encoder);
        if ('width' in source)
          encoder.copyTextureToBuffer({ texture: source }, { buffer, bytesPerRow }, [source.width, rows]);
        else encoder.copyBufferToBuffer(source, 0, buffer, 0, rowBytes);
      });
      await buffer.mapAsync(GPUMapMode.READ);
      const mapped = new Uint8Array(buffer.getMappedRange());
      if (bytesPerRow === rowBytes) into.set(mapped);
      else
        for (let y = 0; y < rows; y++)
          into.set(mapped.subarray(y * bytesPerRow, y * bytesPerRow + rowBytes), y * rowBytes);
      buffer.unmap();
      return into;
    };
  };

  const target = textureOf(SIDE, SIDE, undefined, GPUTextureUsage.RENDER_ATTACHMENT);
  const view = target.createView();
  const output = (): Promise<Uint8Array> => reader(target)();
  const pipelineOf = (
    code: string,
    layout: GPUPipelineLayout | 'auto' = 'auto',
    buffers: GPUVertexBufferLayout[] = [],
  ): GPURenderPipeline => {
    const module = device.createShaderModule({ code });
    return device.createRenderPipeline({
      layout,
      vertex: { module, buffers },
      fragment: { module, targets: [{ format }] },
    });
  };
  const onePass =
    (record: (pass: GPURenderPassEncoder) => void, loadOp: GPULoadOp = 'clear') =>
    (encoder: GPUCommandEncoder): void => {
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp, storeOp: 'store' }] });
      record(pass);
      pass.end();
    };
  const changing = (
    draws: number,
    pipeline: GPURenderPipeline,
    change: (pass: GPURenderPassEncoder, choice: number, i: number) => void,
  ): Trial => {
    const record = onePass((pass) => {
      pass.setPipeline(pipeline);
      for (let i = 0; i < draws; i++) {
        change(pass, i % CHOICES, i);
        pass.draw(3, 1, 0, i);
      }
    });
    return { run: () => finish(record), output };
  };
  const offsetLayout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: GPUShaderStage.VERTEX, buffer: { hasDynamicOffset: true } }],
  });
  const withOffsets = (place: string): GPURenderPipeline =>
    pipelineOf(
      pixelShader('@group(0) @binding(0) var<uniform> dot: vec4f;', place, 'dot.z'),
      device.createPipelineLayout({ bindGroupLayouts: [offsetLayout] }),
    );
  const offsetGroup = (buffer: GPUBuffer): GPUBindGroup =>
    device.createBindGroup({ layout: offsetLayout, entries: [{ binding: 0, resource: { buffer, size: 16 } }] });
  const setDot = (dots: Float32Array, at: number, i: number): void => {
    dots[at] = i & (SIDE - 1);
    dots[at + 1] = (i >> 8) & (SIDE - 1);
    dots[at + 2] = redOf(i % CHOICES) / 255;
  };
  const offsetDraws = (
    draws: number,
  ): {
    upload: () => void;
    draw: (pass: GPURenderPassEncoder | GPURenderBundleEncoder, first?: number, end?: number) => void;
  } => {
    const dots = new Float32Array(draws * 64);
    const buffer = bufferOf(dots.byteLength, UNIFORM);
    const [pipeline, group, offsets] = [withOffsets('dot.xy'), offsetGroup(buffer), new Uint32Array(1)];
    return {
      upload(): void {
        for (let i = 0; i < draws; i++) setDot(dots, i * 64, i);
        queue.writeBuffer(buffer, 0, dots);
      },
      draw(pass, first = 0, end = draws): void {
        pass.setPipeline(pipeline);
        for (let i = first; i < end; i++) {
          offsets[0] = i * 256;
          pass.setBindGroup(0, group, offsets, 0, 1);
          pass.draw(3);
        }
      },
    };
  };
  const separately = (count: number, send: (passes: ((encoder: GPUCommandEncoder) => void)[]) => void): Trial => {
    const { upload, draw } = offsetDraws(count);
    const passes = Array.from({ length: count }, (_, i) =>
      onePass(
        (pass) => {
          draw(pass, i, i + 1);
        },
        i === 0 ? 'clear' : 'load',
      ),
    );
    return {
      run(): Promise<undefined> {
        upload();
        send(passes);
        return queue.onSubmittedWorkDone();
      },
      output,
    };
  };
  const transfer = (height: number, reuse: boolean): Trial => {
    const width = widthFor(height);
    const [texture, data] = [textureOf(width, height), pattern(width * height * 4)];
    const read = reader(texture);
    return keepingResult((last) => {
      writeTexture(texture, data, width, height);
      return read(reuse ? last : undefined);
    });
  };
  const counts = bufferOf(256, STORAGE | COPY_SRC);
  const kernelOf = (salt: number): Promise<GPUComputePipeline> =>
    device.createComputePipelineAsync({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code: counting(salt) }) },
    });
  const count = (kernel: GPUComputePipeline, times: number): Promise<undefined> =>
    finish((encoder) => {
      encoder.clearBuffer(counts);
      const pass = encoder.beginComputePass();
      pass.setPipeline(kernel);
      pass.setBindGroup(
        0,
        device.createBindGroup({
          layout: kernel.getBindGroupLayout(0),
          entries: [{ binding: 0, resource: { buffer: counts } }],
        }),
      );
      for (let i = 0; i < times; i++) pass.dispatchWorkgroups(1);
      pass.end();
    });
  const compiling = (pipelines: number, salt: () => number): Trial => {
    let kernels: GPUComputePipeline[] = [];
    return {
      run: async () => (kernels = await Promise.all(Array.from({ length: pipelines }, () => kernelOf(salt())))),
      output: () => count(kernels[0], 1).then(() => reader(counts)()),
    };
  };
  const creating = (times: number, create: (data: Uint8Array) => GPUBuffer | GPUTexture): Trial => {
    const data = pattern(RESOURCE_SIDE ** 2 * 4);
    let last: GPUBuffer | GPUTexture | undefined;
    return {
      run(): Promise<undefined> {
        for (let i = 0; i < times; i++) {
          last?.destroy();
          last = create(data);
        }
        return queue.onSubmittedWorkDone();
      },
      output: () => reader(last as GPUBuffer | GPUTexture)(),
    };
  };

  return {
    ...dawnFrames({ device, bufferOf, textureOf, finish, read: (source) => reader(source)() }),
    constants(draws): Trial {
      const { upload, draw } = offsetDraws(draws);
      return {
        run(): Promise<undefined> {
          upload();
          return finish(onePass(draw));
        },
        output,
      };
    },
    rawConstants(draws): Trial {
      const code = pixelShader('requires immediate_address_space; var<immediate> dot: vec4f;', 'dot.xy', 'dot.z');
      const pipeline = pipelineOf(code, device.createPipelineLayout({ bindGroupLayouts: [], immediateSize: 16 }));
      const dot = new Float32Array(4);
      return changing(draws, pipeline, (pass, _, i) => {
        setDot(dot, 0, i);
        pass.setImmediates(0, dot);
      });
    },
    recording(draws): Trial {
      const { upload, draw } = offsetDraws(draws);
      let commands: GPUCommandBuffer;
      upload();
      return {
        run(): void {
          const encoder = device.createCommandEncoder();
          onePass(draw)(encoder);
          commands = encoder.finish();
        },
        output(): Promise<Uint8Array> {
          queue.submit([commands]);
          return output();
        },
      };
    },
    textures(draws): Trial {
      const pipeline = pipelineOf(
        pixelShader(
          '@group(0) @binding(0) var tone: texture_2d<f32>;',
          INSTANCE_PLACE,
          'textureLoad(tone, vec2u(), 0).r',
        ),
      );
      const groups = choices((red) => {
        const resource = textureOf(1, 1, Uint8Array.of(red, 0, 0, 0)).createView();
        return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] });
      });
      return changing(draws, pipeline, (pass, choice) => pass.setBindGroup(0, groups[choice]));
    },
    vertexBuffers(draws): Trial {
      const layout: GPUVertexBufferLayout = {
        arrayStride: 4,
        attributes: [{ shaderLocation: 0, offset: 0, format: 'float32' }],
      };
      const pipeline = pipelineOf(pixelShader('', INSTANCE_PLACE, 'red', '@location(0) red: f32'), 'auto', [layout]);
      const buffers = choices((red) => bufferOf(12, VERTEX, new Float32Array(3).fill(red / 255)));
      return changing(draws, pipeline, (pass, choice) => pass.setVertexBuffer(0, buffers[choice]));
    },
    uniformOffsets(draws): Trial {
      const group = offsetGroup(
        bufferOf(
          CHOICES * 256,
          UNIFORM,
          new Float32Array(CHOICES * 64).map((_, i) => redOf(i >> 6) / 255),
        ),
      );
      const offsets = new Uint32Array(CHOICES).map((_, i) => i * 256);
      return changing(draws, withOffsets(INSTANCE_PLACE), (pass, choice) =>
        pass.setBindGroup(0, group, offsets, choice, 1),
      );
    },
    pipelines(draws): Trial {
      const pipelines = choices((red) => pipelineOf(pixelShader('', INSTANCE_PLACE, `${red / 255}`)));
      return changing(draws, pipelines[0], (pass, choice) => pass.setPipeline(pipelines[choice]));
    },
    passes: (count) =>
      separately(count, (passes) => {
        submit((encoder) => {
          for (const pass of passes) pass(encoder);
        });
      }),
    submits: (count) =>
      separately(count, (passes) => {
        passes.forEach(submit);
      }),
    list(draws): Trial {
      const { upload, draw } = offsetDraws(draws);
      const encoder = device.createRenderBundleEncoder({ colorFormats: [format] });
      upload();
      draw(encoder);
      const bundles = [encoder.finish()];
      return { run: () => finish(onePass((pass) => pass.executeBundles(bundles))), output };
    },
    roundTrip(draws): Trial {
      const { upload, draw } = offsetDraws(draws);
      const read = reader(target, onePass(draw));
      upload();
      return keepingResult(() => read());
    },
    transfer: (height) => transfer(height, false),
    transferInto: (height) => transfer(height, true),
    async dispatches(times): Promise<Trial> {
      const kernel = await kernelOf(2 ** 31);
      return { run: () => count(kernel, times), output: () => reader(counts)() };
    },
    createBuffers: (times) => creating(times, (data) => bufferOf(data.length, STORAGE | COPY_SRC, data)),
    createImages: (times) => creating(times, (data) => textureOf(RESOURCE_SIDE, RESOURCE_SIDE, data)),
    writes(times): Trial {
      const data = pattern(times * WRITE_BYTES);
      const buffer = bufferOf(data.length, STORAGE | COPY_SRC);
      return {
        run(): Promise<undefined> {
          for (let at = 0; at < data.length; at += WRITE_BYTES) queue.writeBuffer(buffer, at, data, at, WRITE_BYTES);
          return queue.onSubmittedWorkDone();
        },
        output: () => reader(buffer)(),
      };
    },
    reads(times): Trial {
      const read = reader(bufferOf(WRITE_BYTES, STORAGE | COPY_SRC, pattern(WRITE_BYTES)));
      return keepingResult(async () => {
        for (let i = 1; i < times; i++) await read();
        return read();
      });
    },
    coldPipelines: (pipelines) => compiling(pipelines, () => 2 + Math.floor(Math.random() * 2 ** 31)),
    warmPipelines: (pipelines) => compiling(pipelines, () => 2 ** 31),
  };
};

export default contender;
