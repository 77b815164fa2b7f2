// Turns streams of words, as lib/binding/stream.ts holds them, into Vulkan commands.
#pragma once

#include "context.h"

namespace scoria {

// A stream with its calls marshalled, ready for any thread. It borrows JavaScript's words.
struct Commands {
  Commands(Context& context, Marshaller& marshaller, Napi::Object stream);

  std::span<const uint32_t> words;
  std::vector<Call> calls;
};

// A batch's descriptor sets, by the numbers that its streams give them.
struct SetTable {
  std::vector<VkDescriptorSet> sets;
  // Empty once several threads read the table.
  std::function<VkDescriptorSet(VkDescriptorSetLayout)> allocate;
};

void replay(Context& context, VkCommandBuffer commandBuffer, SetTable& table, const Commands& commands);

}  // namespace scoria
