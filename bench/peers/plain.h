// What the plain C++ peers share: a device, resources, and the timing of a job. Each peer is one translation unit.
#pragma once

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
constexpr VkFormat colorFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkFormat depthFormat = VK_FORMAT_D32_SFLOAT;
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;

PFN_vkGetInstanceProcAddr getInstanceProcAddr;
PFN_vkGetDeviceProcAddr getDeviceProcAddr;
VkInstance instance;
VkPhysicalDevice adapter;
VkDevice device;
VkQueue queue;
VkCommandPool pool;
VkCommandBuffer commands;
VkFence fence;
std::string folder;
// For every allocation.
VkMemoryAllocateFlags allocationFlags;

#define INSTANCE(name) reinterpret_cast<PFN_##name>(getInstanceProcAddr(instance, #name))
#define DEVICE(name)                                                                          \
  ([] {                                                                                       \
    static const auto found = reinterpret_cast<PFN_##name>(getDeviceProcAddr(device, #name)); \
    return found;                                                                             \
  }())

void check(VkResult result) {
  if (result >= 0) return;
  std::fprintf(stderr, "a call failed with VkResult %d\n", result);
  std::exit(1);
}

double millisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// `moreFeatures` is a chain of feature structs.
void openDevice(const std::string& name, void* moreFeatures, const std::vector<const char*>& extensions) {
  void* loader = dlopen("libvulkan.so.1", RTLD_LAZY);
  check(loader != nullptr ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
  getInstanceProcAddr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
  check(INSTANCE(vkCreateInstance)(&instanceInfo, nullptr, &instance));
  getDeviceProcAddr = INSTANCE(vkGetDeviceProcAddr);
  uint32_t count = 16;
  VkPhysicalDevice adapters[16];
  check(INSTANCE(vkEnumeratePhysicalDevices)(instance, &count, adapters));
  for (uint32_t i = count; i-- > 0;) {
    VkPhysicalDeviceProperties properties;
    INSTANCE(vkGetPhysicalDeviceProperties)(adapters[i], &properties);
    if (name == properties.deviceName) adapter = adapters[i];
  }
  check(adapter != nullptr ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
  const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                  .pNext = moreFeatures,
                                                  .dynamicRendering = VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,     &features,        0, 1, &queueInfo, 0, nullptr,
      static_cast<uint32_t>(extensions.size()), extensions.data()};
  check(INSTANCE(vkCreateDevice)(adapter, &info, nullptr, &device));
  DEVICE(vkGetDeviceQueue)(device, 0, 0, &queue);
  const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  check(DEVICE(vkCreateCommandPool)(device, &poolInfo, nullptr, &pool));
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(DEVICE(vkAllocateCommandBuffers)(device, &allocation, &commands));
  const VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  check(DEVICE(vkCreateFence)(device, &fenceInfo, nullptr, &fence));
}

void recordCommands(const std::function<void()>& record, VkCommandBufferUsageFlags usage) {
  check(DEVICE(vkResetCommandPool)(device, pool, 0));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage};
  check(DEVICE(vkBeginCommandBuffer)(commands, &begin));
  record();
  check(DEVICE(vkEndCommandBuffer)(commands));
}

void submitAndWait() {
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(DEVICE(vkQueueSubmit)(queue, 1, &submit, fence));
  check(DEVICE(vkWaitForFences)(device, 1, &fence, VK_TRUE, UINT64_MAX));
  check(DEVICE(vkResetFences)(device, 1, &fence));
}

void execute(const std::function<void()>& record) {
  recordCommands(record, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  submitAndWait();
}

void barrier(VkPipelineStageFlags later, VkAccessFlags access) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, access};
  DEVICE(vkCmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, later, 0, 1, &memory, 0, nullptr, 0,
                               nullptr);
}

VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties properties;
  INSTANCE(vkGetPhysicalDeviceMemoryProperties)(adapter, &properties);
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 || (properties.memoryTypes[type].propertyFlags & flags) != flags)
    type++;
  const VkMemoryAllocateFlagsInfo extra{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr, allocationFlags};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &extra, needs.size, type};
  VkDeviceMemory memory;
  check(DEVICE(vkAllocateMemory)(device, &info, nullptr, &memory));
  return memory;
}

VkBuffer createBuffer(size_t size, VkBufferUsageFlags usage) {
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
                                usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer;
  check(DEVICE(vkCreateBuffer)(device, &info, nullptr, &buffer));
  return buffer;
}

struct HostBuffer {
  explicit HostBuffer(size_t size) : size(size), handle(createBuffer(size, 0)) {
    VkMemoryRequirements needs;
    DEVICE(vkGetBufferMemoryRequirements)(device, handle, &needs);
    auto* memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    check(DEVICE(vkBindBufferMemory)(device, handle, memory, 0));
    check(DEVICE(vkMapMemory)(device, memory, 0, size, 0, reinterpret_cast<void**>(&bytes)));
  }

  size_t size;
  VkBuffer handle;
  char* bytes;
};

// Buffers of one size, side by side in one allocation on the device.
std::vector<VkBuffer> createDeviceBuffers(size_t count, size_t size, VkBufferUsageFlags usage) {
  std::vector<VkBuffer> buffers(count);
  for (auto& buffer : buffers) buffer = createBuffer(size, usage);
  VkMemoryRequirements needs;
  DEVICE(vkGetBufferMemoryRequirements)(device, buffers[0], &needs);
  const VkDeviceSize stride = (needs.size + needs.alignment - 1) / needs.alignment * needs.alignment;
  auto* memory = allocate({stride * count, needs.alignment, needs.memoryTypeBits}, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  for (size_t i = 0; i < count; i++) check(DEVICE(vkBindBufferMemory)(device, buffers[i], memory, i * stride));
  return buffers;
}

struct Image {
  Image(VkExtent2D extent, VkFormat format, VkImageUsageFlags usage)
      : whole{format == depthFormat ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1} {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {extent.width, extent.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    check(DEVICE(vkCreateImage)(device, &info, nullptr, &image));
    VkMemoryRequirements needs;
    DEVICE(vkGetImageMemoryRequirements)(device, image, &needs);
    check(DEVICE(vkBindImageMemory)(device, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    const VkImageViewCreateInfo viewInfo{
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image, VK_IMAGE_VIEW_TYPE_2D, format, {}, whole};
    check(DEVICE(vkCreateImageView)(device, &viewInfo, nullptr, &view));
    execute([&] {
      const VkImageMemoryBarrier layout{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .newLayout = general,
                                        .image = image,
                                        .subresourceRange = whole};
      DEVICE(vkCmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                                   0, nullptr, 0, nullptr, 1, &layout);
    });
  }

  VkImageSubresourceRange whole;
  VkImage image;
  VkImageView view;
};

struct Target : Image {
  Target(uint32_t width, uint32_t height, VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
      : Image({width, height}, colorFormat, usage), extent{width, height}, readback(size_t{width} * height * 4) {}

  [[nodiscard]] VkBufferImageCopy region() const {
    return {0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {extent.width, extent.height, 1}};
  }

  void render(VkPipeline pipeline, const std::function<void()>& draw, VkImageView depthView = nullptr) const {
    const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                          .imageView = view,
                                          .imageLayout = general,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingAttachmentInfo depth = color;
    depth.imageView = depthView;
    depth.clearValue.depthStencil.depth = 1;
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, extent}, 1, 0, 1, &color, &depth};
    DEVICE(vkCmdBeginRendering)(commands, &info);
    DEVICE(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    draw();
    DEVICE(vkCmdEndRendering)(commands);
  }

  void read() const {
    const VkBufferImageCopy copy = region();
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    DEVICE(vkCmdCopyImageToBuffer)(commands, image, general, readback.handle, 1, &copy);
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  }

  VkExtent2D extent;
  HostBuffer readback;
};

std::vector<char> readFile(const std::string& name) {
  std::ifstream file(folder + "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// A buffer of its own for each object, with the contents of a file.
std::vector<VkBuffer> loadMeshBuffers(const std::string& name, uint32_t count, VkBufferUsageFlags usage) {
  const std::vector<char> data = readFile(name);
  const HostBuffer staging(data.size());
  std::memcpy(staging.bytes, data.data(), data.size());
  const VkBufferCopy all{0, 0, data.size()};
  auto buffers = createDeviceBuffers(count, data.size(), usage);
  execute([&] {
    for (auto* buffer : buffers) DEVICE(vkCmdCopyBuffer)(commands, staging.handle, buffer, 1, &all);
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
  });
  return buffers;
}

VkPipelineShaderStageCreateInfo loadStage(const std::string& name, VkShaderStageFlagBits stage) {
  const std::vector<char> code = readFile(name);
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                      reinterpret_cast<const uint32_t*>(code.data())};
  VkShaderModule module;
  check(DEVICE(vkCreateShaderModule)(device, &info, nullptr, &module));
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

// With `meshInput`, it reads vertices and tests depth.
VkPipeline createPipeline(const std::vector<VkPipelineShaderStageCreateInfo>& stages, VkPipelineLayout layout,
                          VkExtent2D extent, const void* viewportNext,
                          const VkPipelineVertexInputStateCreateInfo* meshInput) {
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                        nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, static_cast<float>(extent.width), static_cast<float>(extent.height), 0, 1};
  const VkRect2D scissor{{}, extent};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, viewportNext, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr,
                                                     0, VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState replace{.colorWriteMask = 15};
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = 1,
                                                  .pAttachments = &replace};
  const VkPipelineRenderingCreateInfo rendering{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,        nullptr, 0, 1, &colorFormat,
      meshInput != nullptr ? depthFormat : VK_FORMAT_UNDEFINED};
  const VkPipelineDepthStencilStateCreateInfo depth{
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, nullptr, 0, VK_TRUE, VK_TRUE, VK_COMPARE_OP_LESS};
  const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          &rendering,
                                          0,
                                          static_cast<uint32_t>(stages.size()),
                                          stages.data(),
                                          meshInput != nullptr ? meshInput : &input,
                                          &assembly,
                                          nullptr,
                                          &viewports,
                                          &raster,
                                          &samples,
                                          &depth,
                                          &blend,
                                          nullptr,
                                          layout};
  VkPipeline pipeline;
  check(DEVICE(vkCreateGraphicsPipelines)(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  return pipeline;
}

VkPipeline createPipeline(const std::string& name, VkPipelineLayout layout, VkExtent2D extent, const void* viewportNext,
                          const VkPipelineVertexInputStateCreateInfo* meshInput = nullptr) {
  return createPipeline(
      {loadStage(name + ".vert", VK_SHADER_STAGE_VERTEX_BIT), loadStage(name + ".frag", VK_SHADER_STAGE_FRAGMENT_BIT)},
      layout, extent, viewportNext, meshInput);
}

void measure(const std::string& job, double budget, const Target& target, const std::function<void()>& run) {
  run();
  execute([&] { target.read(); });
  std::ofstream(folder + "/" + job, std::ios::binary)
      .write(target.readback.bytes, static_cast<std::streamsize>(target.readback.size));
  for (const auto start = Clock::now(); millisecondsSince(start) < budget / 2;) run();
  std::printf(R"({"job":"%s","outcome":[)", job.c_str());
  const auto start = Clock::now();
  for (int runs = 0; runs < 7 || (millisecondsSince(start) < budget && runs < 2000); runs++) {
    const auto before = Clock::now();
    run();
    std::printf("%s%.4g", runs > 0 ? "," : "", millisecondsSince(before));
  }
  std::printf("]}\n");
}

VkDescriptorSetLayout createSetLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings) {
  const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                             static_cast<uint32_t>(bindings.size()), bindings.data()};
  VkDescriptorSetLayout layout;
  check(DEVICE(vkCreateDescriptorSetLayout)(device, &info, nullptr, &layout));
  return layout;
}

std::vector<VkDescriptorSet> allocateSets(VkDescriptorSetLayout layout, uint32_t count,
                                          const std::vector<VkDescriptorPoolSize>& sizes) {
  const VkDescriptorPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,     0, count,
                                            static_cast<uint32_t>(sizes.size()),           sizes.data()};
  const std::vector layouts(count, layout);
  VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, nullptr, count,
                                   layouts.data()};
  check(DEVICE(vkCreateDescriptorPool)(device, &poolInfo, nullptr, &info.descriptorPool));
  std::vector<VkDescriptorSet> sets(count);
  check(DEVICE(vkAllocateDescriptorSets)(device, &info, sets.data()));
  return sets;
}

}  // namespace
