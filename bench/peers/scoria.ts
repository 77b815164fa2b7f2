import {
  type CommandEncoder,
  type ComputePipeline,
  type GraphicsPipeline,
  type GraphicsPipelineOptions,
  openDevice,
  type RenderPass,
} from 'scoria';
import { scoriaFrames } from '../frames/scoria.js';
import { pixelVertex, SHADERS } from '../shaders.js';
import {
  CHOICES,
  choices,
  keepingResult,
  type Contender,
  HEAVY,
  pattern,
  redOf,
  RESOURCE_SIDE,
  SIDE,
  type Trial,
  widthFor,
  WRITE_BYTES,
} from '../works.js';

const format = 'rgba8unorm';
const INSTANCE_PLACE = `vec2(gl_InstanceIndex % ${SIDE}, gl_InstanceIndex / ${SIDE} % ${SIDE})`;

const counting = (salt: number): string => `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint counts[]; };
void main() { uint i = gl_LocalInvocationIndex; counts[i] += counts[i] == ${salt}u ? 2u : 1u; }`;

const contender: Contender = async (adapter) => {
  const gpu = await openDevice({ adapter, pipelineCache: false });
  const image = gpu.createImage({ width: SIDE, height: SIDE, format });
  const cleared = { color: [{ image, clear: [0, 0, 0, 0] }] };
  const loaded = { color: [{ image }] };
  const output = async (): Promise<Uint8Array> => (await image.read()).data;
  const pipelineOf = (vertex: string, more: Partial<GraphicsPipelineOptions> = {}): Promise<GraphicsPipeline> =>
    gpu.createGraphicsPipeline({ vertex, fragment: SHADERS['pixel.frag'], targets: [{ format }], ...more });
  const pushing = await pipelineOf(SHADERS['pixel.vert']);
  const pushedDraws =
    (first: number, end: number) =>
    (pass: RenderPass): void => {
      pass.setPipeline(pushing);
      for (let i = first; i < end; i++) {
        pass.push({ dot: [i & (SIDE - 1), (i >> 8) & (SIDE - 1), redOf(i % CHOICES) / 255, 0] });
        pass.draw(3);
      }
    };
  const onePass =
    (record: (pass: RenderPass) => void) =>
    (cmd: CommandEncoder): void => {
      cmd.render(cleared, record);
    };
  const drawing = (record: (pass: RenderPass) => void): Trial => ({ run: () => gpu.submit(onePass(record)), output });
  const changing = (
    draws: number,
    pipeline: GraphicsPipeline,
    change: (pass: RenderPass, choice: number) => void,
  ): Trial =>
    drawing((pass) => {
      pass.setPipeline(pipeline);
      for (let i = 0; i < draws; i++) {
        change(pass, i % CHOICES);
        pass.draw(3, 1, 0, i);
      }
    });
  const transfer = (height: number, reuse: boolean): Trial => {
    const picture = gpu.createImage({ width: widthFor(height), height, format });
    const data = pattern(picture.width * height * 4);
    return keepingResult(async (last) => {
      picture.write(data);
      return (await picture.read({ into: reuse ? last : undefined })).data;
    });
  };
  const Counts = gpu.createBuffer({ size: 256 });
  const count = (kernel: ComputePipeline, times: number): Promise<unknown> =>
    gpu.submit((cmd) => {
      cmd.fillBuffer(Counts);
      for (let i = 0; i < times; i++) cmd.dispatch(kernel, { groups: 1, bind: { Counts } });
    });
  const compiling = (pipelines: number, salt: () => number): Trial => {
    let kernels: ComputePipeline[] = [];
    return {
      async run(): Promise<void> {
        for (const kernel of kernels) kernel.dispose();
        kernels = await Promise.all(
          Array.from({ length: pipelines }, () => gpu.createComputePipeline({ shader: counting(salt()) })),
        );
      },
      output: () => count(kernels[0], 1).then(() => Counts.read()),
    };
  };
  const creating = <T extends Disposable>(
    times: number,
    create: (data: Uint8Array) => T,
    read: (last: T) => Promise<Uint8Array>,
  ): Trial => {
    const data = pattern(RESOURCE_SIDE ** 2 * 4);
    let last: T | undefined;
    return {
      run(): Promise<void> {
        for (let i = 0; i < times; i++) {
          last?.[Symbol.dispose]();
          last = create(data);
        }
        return gpu.idle();
      },
      output: () => read(last as T),
    };
  };

  return {
    ...scoriaFrames(gpu),
    constants: (draws) => drawing(pushedDraws(0, draws)),
    rawConstants: (draws) =>
      drawing((pass) => {
        const dot = new Float32Array(4);
        pass.setPipeline(pushing);
        for (let i = 0; i < draws; i++) {
          dot[0] = i & (SIDE - 1);
          dot[1] = (i >> 8) & (SIDE - 1);
          dot[2] = redOf(i % CHOICES) / 255;
          pass.push(dot);
          pass.draw(3);
        }
      }),
    recording(draws): Trial {
      const record = onePass(pushedDraws(0, draws));
      let list = gpu.createCommandList(record);
      return {
        run(): void {
          list.dispose();
          list = gpu.createCommandList(record);
        },
        output: () => gpu.submit(list).then(output),
      };
    },
    async textures(draws): Promise<Trial> {
      const declarations =
        '#extension GL_EXT_samplerless_texture_functions : require\nlayout(binding = 0) uniform texture2D tone;';
      const pipeline = await pipelineOf(pixelVertex(declarations, INSTANCE_PLACE, 'texelFetch(tone, ivec2(0), 0).r'));
      const tones = choices((red) =>
        gpu.createImage({ width: 1, height: 1, format, data: Uint8Array.of(red, 0, 0, 0) }),
      );
      return changing(draws, pipeline, (pass, choice) => {
        pass.bind({ tone: tones[choice] });
      });
    },
    async vertexBuffers(draws): Promise<Trial> {
      const pipeline = await pipelineOf(pixelVertex('layout(location = 0) in float red;', INSTANCE_PLACE, 'red'), {
        vertexBuffers: [{ arrayStride: 4, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32' }] }],
      });
      const buffers = choices((red) => gpu.createBuffer({ data: new Float32Array(3).fill(red / 255) }));
      return changing(draws, pipeline, (pass, choice) => {
        pass.setVertexBuffer(0, buffers[choice]);
      });
    },
    async uniformOffsets(draws): Promise<Trial> {
      const pipeline = await pipelineOf(
        pixelVertex('layout(binding = 0) uniform Tone { float red; };', INSTANCE_PLACE, 'red'),
      );
      const buffer = gpu.createBuffer({ data: new Float32Array(CHOICES * 64).map((_, i) => redOf(i >> 6) / 255) });
      return changing(draws, pipeline, (pass, choice) => {
        pass.bind({ Tone: { buffer, offset: choice * 256 } });
      });
    },
    async pipelines(draws): Promise<Trial> {
      const pipelines = await Promise.all(
        choices((red) => pipelineOf(pixelVertex('', INSTANCE_PLACE, `${red / 255}`))),
      );
      return changing(draws, pipelines[0], (pass, choice) => {
        pass.setPipeline(pipelines[choice]);
      });
    },
    passes: (passes) => ({
      run: () =>
        gpu.submit((cmd) => {
          for (let i = 0; i < passes; i++) cmd.render(i === 0 ? cleared : loaded, pushedDraws(i, i + 1));
        }),
      output,
    }),
    submits: (submits) => ({
      run(): Promise<void> {
        for (let i = 0; i < submits; i++) {
          void gpu.submit((cmd) => {
            cmd.render(i === 0 ? cleared : loaded, pushedDraws(i, i + 1));
          });
        }
        return gpu.idle();
      },
      output,
    }),
    list(draws): Trial {
      const list = gpu.createCommandList(onePass(pushedDraws(0, draws)));
      return { run: () => gpu.submit(list), output };
    },
    roundTrip: (draws) =>
      keepingResult(() => {
        void gpu.submit(onePass(pushedDraws(0, draws)));
        return output();
      }),
    transfer: (height) => transfer(height, false),
    transferInto: (height) => transfer(height, true),
    async heavy(side): Promise<Trial> {
      const frame = gpu.createImage({ ...HEAVY, format });
      const shadingRateImage = gpu.createImage({
        width: HEAVY.width / 16,
        height: HEAVY.height / 16,
        format: 'r8uint',
        usage: ['shading-rate'],
      });
      const shadingRate = { palette: [`${side}x${side}` as '1x1'] };
      const pipeline = await pipelineOf(SHADERS['heavy.vert'], { fragment: SHADERS['heavy.frag'], shadingRate });
      return {
        run: () =>
          gpu.submit((cmd) => {
            cmd.render({ color: [{ image: frame, clear: [0, 0, 0, 0] }], shadingRateImage }, (pass) => {
              pass.setPipeline(pipeline);
              pass.draw(3);
            });
          }),
        output: async () => (await frame.read()).data,
      };
    },
    async dispatches(times): Promise<Trial> {
      const kernel = await gpu.createComputePipeline({ shader: counting(2 ** 31) });
      return { run: () => count(kernel, times), output: () => Counts.read() };
    },
    createBuffers: (times) =>
      creating(
        times,
        (data) => gpu.createBuffer({ data }),
        (last) => last.read(),
      ),
    createImages: (times) =>
      creating(
        times,
        (data) => gpu.createImage({ width: RESOURCE_SIDE, height: RESOURCE_SIDE, format, data }),
        async (last) => (await last.read()).data,
      ),
    writes(times): Trial {
      const data = pattern(times * WRITE_BYTES);
      const parts = Array.from({ length: times }, (_, i) => data.slice(i * WRITE_BYTES, (i + 1) * WRITE_BYTES));
      const buffer = gpu.createBuffer({ size: data.length });
      return {
        run(): Promise<void> {
          for (let i = 0; i < times; i++) buffer.write(parts[i], i * WRITE_BYTES);
          return gpu.idle();
        },
        output: () => buffer.read(),
      };
    },
    reads(times): Trial {
      const buffer = gpu.createBuffer({ data: pattern(WRITE_BYTES) });
      return keepingResult(async () => {
        for (let i = 1; i < times; i++) await buffer.read();
        return buffer.read();
      });
    },
    coldPipelines: (pipelines) => compiling(pipelines, () => 2 + Math.floor(Math.random() * 2 ** 31)),
    warmPipelines: (pipelines) => compiling(pipelines, () => 2 ** 31),
  };
};

export default contender;
