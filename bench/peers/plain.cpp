// The same work in plain C++ Vulkan, as the ceiling.
// plain <adapter> <folder> <budget in ms> <work>:<size>...
// It reads SPIR-V and meshes from the folder and leaves each job's output there, to be checked.
#include "plain.h"

namespace {

constexpr uint32_t side = 256;

// As `sceneObject` in bench/frames/scenes.ts has it, and as the shaders lay it out.
struct ObjectBlock {
  explicit ObjectBlock(uint32_t i)
      : model{scale,
              0,
              0,
              0,
              0,
              scale,
              0,
              0,
              0,
              0,
              0.5,
              0,
              static_cast<float>(i % cells) * scale - 1,
              static_cast<float>(i / cells % cells) * scale - 1,
              0.25,
              1},
        normal{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, static_cast<float>(i % 200) / 255, 0},
        tint{1, i % 2 == 0 ? 1 : 0.5F, 1, 1} {}

  static constexpr uint32_t cells = 128;
  static constexpr float scale = 2.0F / cells;
  float model[16];
  float normal[12];
  float tint[4];
};

// One set for each object, with its two textures.
std::vector<VkDescriptorSet> createMaterialSets(VkDescriptorSetLayout layout, uint32_t count) {
  constexpr uint32_t materials = 500;
  constexpr auto type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  const VkSamplerCreateInfo samplerInfo{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, VK_FILTER_LINEAR,
                                        VK_FILTER_LINEAR};
  VkSampler sampler;
  check(DEVICE(vkCreateSampler)(device, &samplerInfo, nullptr, &sampler));
  std::vector<VkDescriptorImageInfo> textures;
  for (uint32_t i = 0; i < materials; i++) {
    const Image texture({64, 64}, colorFormat, VK_IMAGE_USAGE_SAMPLED_BIT);
    const float level = static_cast<float>(i * 37 % 251) / 255;
    const VkClearColorValue grey{{level, level, level, level}};
    execute([&] { DEVICE(vkCmdClearColorImage)(commands, texture.image, general, &grey, 1, &texture.whole); });
    textures.push_back({sampler, texture.view, general});
  }
  auto sets = allocateSets(layout, count, {{type, count * 2}});
  for (uint32_t i = 0; i < count; i++) {
    const VkDescriptorImageInfo pair[]{textures[i % materials], textures[(i * 7 + i / materials) % materials]};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets[i], 0, 0, 2, type, pair};
    DEVICE(vkUpdateDescriptorSets)(device, 1, &write, 0, nullptr);
  }
  return sets;
}

// With `recordsOnce`, each run only submits the same command buffer again.
void runObjects(const std::string& job, double budget, uint32_t count, bool recordsOnce) {
  constexpr auto blockType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
  constexpr auto textureType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  const VkDescriptorSetLayout setLayouts[]{
      createSetLayout({{0, blockType, 1, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT}}),
      createSetLayout(
          {{0, textureType, 1, VK_SHADER_STAGE_FRAGMENT_BIT}, {1, textureType, 1, VK_SHADER_STAGE_FRAGMENT_BIT}})};
  const VkPipelineLayoutCreateInfo layoutInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, setLayouts};
  VkPipelineLayout layout;
  check(DEVICE(vkCreatePipelineLayout)(device, &layoutInfo, nullptr, &layout));
  const VkVertexInputBindingDescription binding{0, 32};
  const VkVertexInputAttributeDescription attributes[]{{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0},
                                                       {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 12},
                                                       {2, 0, VK_FORMAT_R32G32_SFLOAT, 24}};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes};
  const Target target(1024, 1024);
  const Image depth(target.extent, depthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  auto* pipeline = createPipeline("object", layout, target.extent, nullptr, &input);
  const auto vertices = loadMeshBuffers("cube.vertices", count, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  const auto indices = loadMeshBuffers("cube.indices", count, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
  const auto materialSets = createMaterialSets(setLayouts[1], count);
  std::vector<ObjectBlock> objects;
  objects.reserve(count);
  for (uint32_t i = 0; i < count; i++) objects.emplace_back(i);

  const HostBuffer staging(count * sizeof(ObjectBlock));
  const VkDescriptorBufferInfo blocks{createDeviceBuffers(1, staging.size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)[0], 0,
                                      sizeof(ObjectBlock)};
  auto* blockSet = allocateSets(setLayouts[0], 1, {{blockType, 1}})[0];
  const VkWriteDescriptorSet write{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, blockSet, 0, 0, 1, blockType, nullptr, &blocks};
  DEVICE(vkUpdateDescriptorSets)(device, 1, &write, 0, nullptr);
  const auto upload = [&] {
    std::memcpy(staging.bytes, objects.data(), staging.size);
    const VkBufferCopy all{0, 0, staging.size};
    DEVICE(vkCmdCopyBuffer)(commands, staging.handle, blocks.buffer, 1, &all);
    barrier(VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_ACCESS_UNIFORM_READ_BIT);
  };
  const auto drawAll = [&] {
    const VkDeviceSize start = 0;
    for (uint32_t i = 0; i < count; i++) {
      const VkDescriptorSet sets[]{blockSet, materialSets[i]};
      const uint32_t offset = i * sizeof(ObjectBlock);
      DEVICE(vkCmdBindVertexBuffers)(commands, 0, 1, &vertices[i], &start);
      DEVICE(vkCmdBindIndexBuffer)(commands, indices[i], 0, VK_INDEX_TYPE_UINT16);
      DEVICE(vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 2, sets, 1, &offset);
      DEVICE(vkCmdDrawIndexed)(commands, 36, 1, 0, 0, 0);
    }
  };
  const auto render = [&] { target.render(pipeline, drawAll, depth.view); };
  const auto frame = [&] {
    execute([&] {
      upload();
      render();
    });
  };
  if (!recordsOnce) return measure(job, budget, target, frame);
  frame();
  // Checking the output records other commands, so the frame is recorded in the second run too.
  measure(job, budget, target, [&, runs = 0]() mutable {
    if (runs++ < 2) recordCommands(render, 0);
    submitAndWait();
  });
}

void runJob(const std::string& job, double budget) {
  const std::string work = job.substr(0, job.find(':'));
  const auto size = static_cast<uint32_t>(std::stoul(job.substr(work.size() + 1)));
  if (work.starts_with("object")) return runObjects(job, budget, size, work == "objectList");
  const VkPushConstantRange range{VK_SHADER_STAGE_VERTEX_BIT, 0, 16};
  const VkPipelineLayoutCreateInfo layoutInfo{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &range};
  VkPipelineLayout layout;
  check(DEVICE(vkCreatePipelineLayout)(device, &layoutInfo, nullptr, &layout));

  if (work == "constants" || work == "roundTrip") {
    const Target target(side, side);
    auto* pipeline = createPipeline("pixel", layout, target.extent, nullptr);
    const auto draw = [&] {
      for (uint32_t i = 0; i < size; i++) {
        const float dot[4]{static_cast<float>(i % side), static_cast<float>(i / side % side),
                           static_cast<float>(i % 13 + 1) * 16 / 255};
        DEVICE(vkCmdPushConstants)(commands, layout, range.stageFlags, 0, sizeof(dot), dot);
        DEVICE(vkCmdDraw)(commands, 3, 1, 0, 0);
      }
    };
    measure(job, budget, target, [&] {
      execute([&] {
        target.render(pipeline, draw);
        if (work == "roundTrip") target.read();
      });
    });
  } else if (work == "transferInto") {
    const Target target(size * 16 / 9, size);
    const HostBuffer upload(target.readback.size);
    for (size_t i = 0; i < upload.size; i++) upload.bytes[i] = static_cast<char>(i * 31 + (i >> 11));
    const VkBufferImageCopy copy = target.region();
    // The bus alone: the data already lies in mapped memory, and stays there.
    measure(job, budget, target, [&] {
      execute([&] {
        DEVICE(vkCmdCopyBufferToImage)(commands, upload.handle, target.image, general, 1, &copy);
        target.read();
      });
    });
  } else if (work == "heavy") {
    const Target target(3840, 2160);
    const VkShadingRatePaletteEntryNV rate = size == 1   ? VK_SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_PIXEL_NV
                                             : size == 2 ? VK_SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_2X2_PIXELS_NV
                                                         : VK_SHADING_RATE_PALETTE_ENTRY_1_INVOCATION_PER_4X4_PIXELS_NV;
    const VkShadingRatePaletteNV palette{1, &rate};
    const VkPipelineViewportShadingRateImageStateCreateInfoNV rates{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV, nullptr, VK_TRUE, 1, &palette};
    auto* pipeline = createPipeline("heavy", layout, target.extent, &rates);
    measure(job, budget, target, [&] {
      execute([&] {
        DEVICE(vkCmdBindShadingRateImageNV)(commands, VK_NULL_HANDLE, general);
        target.render(pipeline, [] { DEVICE(vkCmdDraw)(commands, 3, 1, 0, 0); });
      });
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const auto start = Clock::now();
  const std::vector<std::string> jobs(argv + 4, argv + argc);
  bool shadingRate = false;
  for (const auto& job : jobs) shadingRate |= job.starts_with("heavy");
  folder = argv[2];
  VkPhysicalDeviceShadingRateImageFeaturesNV rates{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADING_RATE_IMAGE_FEATURES_NV,
                                                   nullptr, VK_TRUE};
  if (shadingRate)
    openDevice(argv[1], &rates, {VK_NV_SHADING_RATE_IMAGE_EXTENSION_NAME});
  else
    openDevice(argv[1], nullptr, {});
  if (jobs.empty()) std::printf("{\"milliseconds\":%.4g}\n", millisecondsSince(start));
  for (const auto& job : jobs) runJob(job, std::stod(argv[3]));
  std::fflush(stdout);
  std::_Exit(0);
}
