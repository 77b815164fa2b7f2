// nvk, a direct binding of Vulkan 1.1, with its own checks switched off.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHOICES, type Contender, redOf, SIDE, type Trial } from '../works.js';
import { loadPeer } from './load-peer.js';

type Struct = Record<string, unknown>;
type Nvk = Record<`Vk${string}`, new (fields?: object) => Struct> &
  Record<`vk${string}`, (...args: unknown[]) => number> &
  Record<`VK_${string}`, number>;

const contender: Contender = (adapterName) => {
  process.argv.push('--disable-validation-checks');
  const vk = loadPeer('nvk') as Nvk;
  const make = (type: string, fields: object = {}): Struct => Object.assign(new vk[`Vk${type}`](), fields);
  const create = (parent: unknown[], type: string, fields: object): Struct => {
    const handle = make(type);
    if (vk[`vkCreate${type}`](...parent, make(`${type}CreateInfo`, fields), null, handle) !== 0)
      throw new Error(`creating a ${type} failed`);
    return handle;
  };

  const instance = create([], 'Instance', {
    pApplicationInfo: make('ApplicationInfo', { apiVersion: (1 << 22) | (3 << 12) }),
  });
  const count = { $: 0 };
  vk.vkEnumeratePhysicalDevices(instance, count, null);
  const adapters = Array.from({ length: count.$ }, () => make('PhysicalDevice'));
  vk.vkEnumeratePhysicalDevices(instance, count, adapters);
  const adapter = adapters.find((each) => {
    const properties = make('PhysicalDeviceProperties');
    vk.vkGetPhysicalDeviceProperties(each, properties);
    return properties.deviceName === adapterName;
  });
  const queueInfo = make('DeviceQueueCreateInfo', { queueCount: 1, pQueuePriorities: Float32Array.of(1) });
  const device = create([adapter], 'Device', { queueCreateInfoCount: 1, pQueueCreateInfos: [queueInfo] });
  const queue = make('Queue');
  vk.vkGetDeviceQueue(device, 0, 0, queue);

  const allocate = (kind: 'Image' | 'Buffer', object: Struct, flags: number): Struct => {
    const [needs, properties, memory] = [
      make('MemoryRequirements'),
      make('PhysicalDeviceMemoryProperties'),
      make('DeviceMemory'),
    ];
    vk[`vkGet${kind}MemoryRequirements`](device, object, needs);
    vk.vkGetPhysicalDeviceMemoryProperties(adapter, properties);
    const memoryTypeIndex = (properties.memoryTypes as { propertyFlags: number }[]).findIndex(
      ({ propertyFlags }, i) => (needs.memoryTypeBits as number) & (1 << i) && (propertyFlags & flags) === flags,
    );
    vk.vkAllocateMemory(
      device,
      make('MemoryAllocateInfo', { allocationSize: needs.size, memoryTypeIndex }),
      null,
      memory,
    );
    vk[`vkBind${kind}Memory`](device, object, memory, 0n);
    return memory;
  };
  const format = vk.VK_FORMAT_R8G8B8A8_UNORM;
  const extent = make('Extent3D', { width: SIDE, height: SIDE, depth: 1 });
  const usage = vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  const image = create([device], 'Image', {
    imageType: vk.VK_IMAGE_TYPE_2D,
    format,
    extent,
    mipLevels: 1,
    arrayLayers: 1,
    samples: 1,
    usage,
  });
  allocate('Image', image, vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const bytes = SIDE * SIDE * 4;
  const readback = create([device], 'Buffer', { size: bytes, usage: vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT });
  const address = { $: 0n };
  const mappable = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  vk.vkMapMemory(device, allocate('Buffer', readback, mappable), 0n, BigInt(bytes), 0, address);

  const subresourceRange = make('ImageSubresourceRange', {
    aspectMask: vk.VK_IMAGE_ASPECT_COLOR_BIT,
    levelCount: 1,
    layerCount: 1,
  });
  const view = create([device], 'ImageView', { image, viewType: vk.VK_IMAGE_VIEW_TYPE_2D, format, subresourceRange });
  const general = vk.VK_IMAGE_LAYOUT_GENERAL;
  const renderPass = create([device], 'RenderPass', {
    attachmentCount: 1,
    pAttachments: [
      make('AttachmentDescription', {
        format,
        samples: 1,
        loadOp: vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
        finalLayout: general,
      }),
    ],
    subpassCount: 1,
    pSubpasses: [
      make('SubpassDescription', {
        colorAttachmentCount: 1,
        pColorAttachments: [make('AttachmentReference', { layout: general })],
      }),
    ],
  });
  const framebuffer = create([device], 'Framebuffer', {
    renderPass,
    attachmentCount: 1,
    pAttachments: [view],
    width: SIDE,
    height: SIDE,
    layers: 1,
  });
  const vertexStage = vk.VK_SHADER_STAGE_VERTEX_BIT;
  const layout = create([device], 'PipelineLayout', {
    pushConstantRangeCount: 1,
    pPushConstantRanges: [make('PushConstantRange', { stageFlags: vertexStage, size: 16 })],
  });
  const stageOf = (name: string, stage: number): Struct => {
    const pCode = new Uint8Array(readFileSync(join(process.env.SCORIA_BENCH_FOLDER as string, name)));
    const module = create([device], 'ShaderModule', { pCode, codeSize: pCode.length });
    return make('PipelineShaderStageCreateInfo', { stage, module, pName: 'main' });
  };
  const renderArea = make('Rect2D', { extent: make('Extent2D', { width: SIDE, height: SIDE }) });
  const state = (name: string, fields: object = {}): Struct => make(`Pipeline${name}StateCreateInfo`, fields);
  const pipeline = make('Pipeline');
  const pipelineInfo = make('GraphicsPipelineCreateInfo', {
    stageCount: 2,
    pStages: [stageOf('pixel.vert', vertexStage), stageOf('pixel.frag', vk.VK_SHADER_STAGE_FRAGMENT_BIT)],
    pVertexInputState: state('VertexInput'),
    pInputAssemblyState: state('InputAssembly', { topology: vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST }),
    pViewportState: state('Viewport', {
      viewportCount: 1,
      pViewports: [make('Viewport', { width: SIDE, height: SIDE, maxDepth: 1 })],
      scissorCount: 1,
      pScissors: [renderArea],
    }),
    pRasterizationState: state('Rasterization', { lineWidth: 1 }),
    pMultisampleState: state('Multisample', { rasterizationSamples: 1 }),
    pColorBlendState: state('ColorBlend', {
      attachmentCount: 1,
      pAttachments: [make('PipelineColorBlendAttachmentState', { colorWriteMask: 15 })],
    }),
    layout,
    renderPass,
  });
  vk.vkCreateGraphicsPipelines(device, null, 1, [pipelineInfo], null, [pipeline]);

  const commandPool = create([device], 'CommandPool', {});
  const commands = make('CommandBuffer');
  vk.vkAllocateCommandBuffers(device, make('CommandBufferAllocateInfo', { commandPool, commandBufferCount: 1 }), [
    commands,
  ]);
  const begin = make('CommandBufferBeginInfo', { flags: vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT });
  const submit = make('SubmitInfo', { commandBufferCount: 1, pCommandBuffers: [commands] });
  const execute = (record: () => void): void => {
    vk.vkResetCommandPool(device, commandPool, 0);
    vk.vkBeginCommandBuffer(commands, begin);
    record();
    vk.vkEndCommandBuffer(commands);
    vk.vkQueueSubmit(queue, 1, [submit], null);
    vk.vkQueueWaitIdle(queue);
  };
  const passBegin = make('RenderPassBeginInfo', {
    renderPass,
    framebuffer,
    renderArea,
    clearValueCount: 1,
    pClearValues: [make('ClearValue')],
  });
  const { vkCmdPushConstants, vkCmdDraw } = vk;
  const dot = new Float32Array(4);

  return {
    constants: (draws): Trial => ({
      run(): void {
        execute(() => {
          vk.vkCmdBeginRenderPass(commands, passBegin, vk.VK_SUBPASS_CONTENTS_INLINE);
          vk.vkCmdBindPipeline(commands, vk.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
          for (let i = 0; i < draws; i++) {
            dot[0] = i & (SIDE - 1);
            dot[1] = (i >> 8) & (SIDE - 1);
            dot[2] = redOf(i % CHOICES) / 255;
            vkCmdPushConstants(commands, layout, vertexStage, 0, 16, dot.buffer);
            vkCmdDraw(commands, 3, 1, 0, 0);
          }
          vk.vkCmdEndRenderPass(commands);
        });
      },
      output(): Uint8Array {
        const imageSubresource = make('ImageSubresourceLayers', {
          aspectMask: vk.VK_IMAGE_ASPECT_COLOR_BIT,
          layerCount: 1,
        });
        const region = make('BufferImageCopy', { imageSubresource, imageExtent: extent });
        execute(() => vk.vkCmdCopyImageToBuffer(commands, image, general, readback, 1, [region]));
        const buffers = ArrayBuffer as unknown as { fromAddress(address: bigint, size: number): ArrayBuffer };
        return new Uint8Array(buffers.fromAddress(address.$, bytes));
      },
    }),
  };
};

export default contender;
