// The path tracer's frame in plain C++ Vulkan, as the ceiling.
// rays <adapter> <folder> <budget in ms> <width> <height> <samples>
// It reads SPIR-V and the scene from the folder, and leaves the frame there, to be checked.
#include <span>

#include "plain.h"

namespace {

constexpr VkBufferUsageFlags everyUsage =
    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
constexpr uint32_t vertexBytes = 24;
// No adapter asks for more, for a binding table's regions or for scratch memory.
constexpr VkDeviceSize alignment = 256;

struct DeviceBuffer {
  explicit DeviceBuffer(size_t size) : size(size), handle(createDeviceBuffers(1, size + alignment, everyUsage)[0]) {
    const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, handle};
    address = DEVICE(vkGetBufferDeviceAddress)(device, &info);
  }

  explicit DeviceBuffer(const std::vector<char>& data) : DeviceBuffer(data.size()) {
    const HostBuffer staging(size);
    std::memcpy(staging.bytes, data.data(), size);
    const VkBufferCopy all{0, 0, size};
    execute([&] {
      DEVICE(vkCmdCopyBuffer)(commands, staging.handle, handle, 1, &all);
      barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
    });
  }

  size_t size;
  VkBuffer handle;
  VkDeviceAddress address;
};

VkAccelerationStructureKHR build(VkAccelerationStructureTypeKHR type, VkGeometryTypeKHR kind,
                                 const VkAccelerationStructureGeometryDataKHR& data, uint32_t count) {
  const VkAccelerationStructureGeometryKHR geometry{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr,
                                                    kind, data, VK_GEOMETRY_OPAQUE_BIT_KHR};
  VkAccelerationStructureBuildGeometryInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = type,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry};
  VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  DEVICE(vkGetAccelerationStructureBuildSizesKHR)(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                                  &count, &sizes);
  const DeviceBuffer storage(sizes.accelerationStructureSize);
  const VkAccelerationStructureCreateInfoKHR creation{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, nullptr, 0, storage.handle, 0, storage.size, type};
  check(DEVICE(vkCreateAccelerationStructureKHR)(device, &creation, nullptr, &info.dstAccelerationStructure));
  info.scratchData.deviceAddress =
      (DeviceBuffer(sizes.buildScratchSize).address + alignment - 1) / alignment * alignment;
  const VkAccelerationStructureBuildRangeInfoKHR range{count};
  const auto* ranges = &range;
  execute([&] {
    DEVICE(vkCmdBuildAccelerationStructuresKHR)(commands, 1, &info, &ranges);
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
  });
  return info.dstAccelerationStructure;
}

// As examples/shaders/path-tracer/scene.glsl lays it out.
struct Push {
  struct {
    VkDeviceAddress vertices, indices;
  } meshes[2];
  uint32_t samples;
};

// Each instance in the file has the number of its mesh in place of an address.
VkAccelerationStructureKHR buildScene(Push& push) {
  std::vector<VkDeviceAddress> shapes;
  for (auto& mesh : push.meshes) {
    const std::string name = "mesh" + std::to_string(shapes.size());
    const DeviceBuffer vertices(readFile(name + ".vertices"));
    const DeviceBuffer indices(readFile(name + ".indices"));
    mesh = {vertices.address, indices.address};
    const VkAccelerationStructureGeometryTrianglesDataKHR triangles{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        nullptr,
        VK_FORMAT_R32G32B32_SFLOAT,
        {vertices.address},
        vertexBytes,
        static_cast<uint32_t>(vertices.size / vertexBytes - 1),
        VK_INDEX_TYPE_UINT16,
        {indices.address}};
    const VkAccelerationStructureDeviceAddressInfoKHR info{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
        build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, VK_GEOMETRY_TYPE_TRIANGLES_KHR, {.triangles = triangles},
              indices.size / 6)};
    shapes.push_back(DEVICE(vkGetAccelerationStructureDeviceAddressKHR)(device, &info));
  }
  std::vector<char> bytes = readFile("instances");
  const std::span instances(reinterpret_cast<VkAccelerationStructureInstanceKHR*>(bytes.data()),
                            bytes.size() / sizeof(VkAccelerationStructureInstanceKHR));
  for (auto& instance : instances)
    instance.accelerationStructureReference = shapes[instance.accelerationStructureReference];
  const VkAccelerationStructureGeometryInstancesDataKHR data{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
      nullptr,
      VK_FALSE,
      {DeviceBuffer(bytes).address}};
  return build(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, VK_GEOMETRY_TYPE_INSTANCES_KHR, {.instances = data},
               instances.size());
}

VkPipeline createTracer(VkPipelineLayout layout) {
  const VkPipelineShaderStageCreateInfo stages[]{loadStage("rayGeneration", VK_SHADER_STAGE_RAYGEN_BIT_KHR),
                                                 loadStage("miss", VK_SHADER_STAGE_MISS_BIT_KHR),
                                                 loadStage("closestHit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR)};
  constexpr auto sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
  constexpr uint32_t none = VK_SHADER_UNUSED_KHR;
  const VkRayTracingShaderGroupCreateInfoKHR groups[]{
      {sType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, none, none, none},
      {sType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 1, none, none, none},
      {sType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, none, 2, none, none}};
  const VkRayTracingPipelineCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                               .stageCount = 3,
                                               .pStages = stages,
                                               .groupCount = 3,
                                               .pGroups = groups,
                                               .maxPipelineRayRecursionDepth = 1,
                                               .layout = layout};
  VkPipeline pipeline;
  check(DEVICE(vkCreateRayTracingPipelinesKHR)(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  return pipeline;
}

void runFrame(double budget, uint32_t width, uint32_t height, uint32_t samples) {
  constexpr VkShaderStageFlags stages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
  constexpr VkDescriptorType types[]{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                     VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  auto* setLayout = createSetLayout({{0, types[0], 1, stages}, {1, types[1], 1, stages}, {2, types[2], 1, stages}});
  const VkPushConstantRange range{stages, 0, sizeof(Push)};
  const VkPipelineLayoutCreateInfo layoutInfo{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &range};
  VkPipelineLayout layout;
  check(DEVICE(vkCreatePipelineLayout)(device, &layoutInfo, nullptr, &layout));
  auto* pipeline = createTracer(layout);

  constexpr VkDeviceSize handleSize = 32;
  std::vector<char> handles(3 * alignment);
  for (uint32_t i = 0; i < 3; i++)
    check(DEVICE(vkGetRayTracingShaderGroupHandlesKHR)(device, pipeline, i, 1, handleSize, &handles[i * alignment]));
  const VkDeviceAddress table = DeviceBuffer(handles).address;
  const VkStridedDeviceAddressRegionKHR regions[]{{table, handleSize, handleSize},
                                                  {table + alignment, handleSize, handleSize},
                                                  {table + 2 * alignment, handleSize, handleSize},
                                                  {}};

  Push push{.samples = samples};
  auto* scene = buildScene(push);
  const Target target(width, height, VK_IMAGE_USAGE_STORAGE_BIT);
  const VkWriteDescriptorSetAccelerationStructureKHR sceneInfo{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &scene};
  const VkDescriptorImageInfo targetInfo{VK_NULL_HANDLE, target.view, general};
  const VkDescriptorBufferInfo materials{DeviceBuffer(readFile("materials")).handle, 0, VK_WHOLE_SIZE};
  auto* set = allocateSets(setLayout, 1, {{types[0], 1}, {types[1], 1}, {types[2], 1}})[0];
  for (uint32_t i = 0; i < 3; i++) {
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     i == 0 ? &sceneInfo : nullptr,
                                     set,
                                     i,
                                     0,
                                     1,
                                     types[i],
                                     &targetInfo,
                                     &materials};
    DEVICE(vkUpdateDescriptorSets)(device, 1, &write, 0, nullptr);
  }
  measure("frame", budget, target, [&] {
    execute([&] {
      DEVICE(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
      DEVICE(vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, layout, 0, 1, &set, 0, nullptr);
      DEVICE(vkCmdPushConstants)(commands, layout, stages, 0, sizeof(push), &push);
      DEVICE(vkCmdTraceRaysKHR)(commands, &regions[0], &regions[1], &regions[2], &regions[3], width, height, 1);
    });
  });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  folder = argv[2];
  allocationFlags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &addresses, VK_TRUE};
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures, VK_TRUE};
  openDevice(argv[1], &pipelines,
             {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
              VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME});
  runFrame(std::stod(argv[3]), std::stoul(argv[4]), std::stoul(argv[5]), std::stoul(argv[6]));
  std::fflush(stdout);
  std::_Exit(0);
}
