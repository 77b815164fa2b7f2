// What the addon throws internally; vulkan_object.cpp turns each into the library's own error class.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

namespace scoria {

struct VulkanFailure {
  const char* operation;
  VkResult result;
};

struct BadArgument {
  std::string path;
  std::string problem;
};

inline VkResult check(const char* operation, VkResult result) {
  if (result < 0) throw VulkanFailure{operation, result};
  return result;
}

}  // namespace scoria
