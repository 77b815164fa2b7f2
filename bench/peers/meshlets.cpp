// The meshlets' frame in plain C++ Vulkan, as the ceiling.
// meshlets <adapter> <folder> <budget in ms> <width> <height> <tasks> <rings>
// It reads SPIR-V and the scene from the folder, and leaves the frame there, to be checked.
#include "plain.h"

namespace {

void runFrame(double budget, VkExtent2D extent, uint32_t tasks, uint32_t rings) {
  constexpr VkShaderStageFlags stages = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
  constexpr VkDescriptorType types[]{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  auto* setLayout = createSetLayout({{0, types[0], 1, stages}, {1, types[1], 1, stages}, {2, types[2], 1, stages}});
  const VkPipelineLayoutCreateInfo layoutInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout};
  VkPipelineLayout layout;
  check(DEVICE(vkCreatePipelineLayout)(device, &layoutInfo, nullptr, &layout));
  // A mesh pipeline ignores its vertex input, but giving one asks for the depth test.
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  auto* pipeline =
      createPipeline({loadStage("task", VK_SHADER_STAGE_TASK_BIT_EXT), loadStage("mesh", VK_SHADER_STAGE_MESH_BIT_EXT),
                      loadStage("fragment", VK_SHADER_STAGE_FRAGMENT_BIT)},
                     layout, extent, nullptr, &input);

  auto* set = allocateSets(setLayout, 1, {{types[0], 1}, {types[1], 2}})[0];
  constexpr VkBufferUsageFlags usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  for (uint32_t i = 0; const char* name : {"Camera", "Meshlets", "Vertices"}) {
    const VkDescriptorBufferInfo buffer{loadMeshBuffers(name, 1, usage)[0], 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, types[i], nullptr, &buffer};
    DEVICE(vkUpdateDescriptorSets)(device, 1, &write, 0, nullptr);
    i++;
  }
  const Target target(extent.width, extent.height);
  const Image depth(extent, depthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  const auto draw = [&] {
    DEVICE(vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, nullptr);
    DEVICE(vkCmdDrawMeshTasksEXT)(commands, tasks, rings, rings);
  };
  measure("frame", budget, target, [&] { execute([&] { target.render(pipeline, draw, depth.view); }); });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  folder = argv[2];
  VkPhysicalDeviceMeshShaderFeaturesEXT features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, nullptr,
                                                 VK_TRUE, VK_TRUE};
  openDevice(argv[1], &features, {VK_EXT_MESH_SHADER_EXTENSION_NAME});
  const auto number = [&](int i) { return static_cast<uint32_t>(std::stoul(argv[i])); };
  runFrame(std::stod(argv[3]), {number(4), number(5)}, number(6), number(7));
  std::fflush(stdout);
  std::_Exit(0);
}
