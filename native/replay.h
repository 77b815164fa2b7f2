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

std::vector<Commands> readStreams(Context& context, Marshaller& marshaller, Napi::Array streams);

// The descriptor sets that `Op::UseSets` last listed, by the numbers that `Op::BindSet` gives them.
using SetTable = std::vector<VkDescriptorSet>;

void replay(Context& context, VkCommandBuffer commandBuffer, SetTable& table, const Commands& commands);

}  // namespace scoria
