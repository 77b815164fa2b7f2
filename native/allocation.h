// Buffers and images with their memory.
#pragma once

#include "context.h"

namespace scoria {

// As lib/binding/addon.ts describes it.
struct MemoryRequest {
  VkMemoryPropertyFlags required;
  VkMemoryPropertyFlags preferred;
  bool withinBudget;
  bool dedicatedIfPreferred;
};

void createAllocator(Context& context, VkPhysicalDevice adapter, bool hasBudget, bool hasDeviceAddress);
void destroyAllocator(Context& context);

Object createBuffer(Context& context, const VkBufferCreateInfo& info, MemoryRequest memory);
Object createImage(Context& context, const VkImageCreateInfo& info, MemoryRequest memory);
// A buffer over pages of our own, which may outlive the device.
Object createHostBuffer(Context& context, VkBufferCreateInfo info, MemoryRequest memory);
void freeMemory(Context& context, const Object& object);

}  // namespace scoria
