// JavaScript holds small integers; this table checks each before it becomes a Vulkan handle.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "failure.h"

struct VmaAllocation_T;

namespace scoria {

struct Object {
  void* value = nullptr;
  VkObjectType type = VK_OBJECT_TYPE_UNKNOWN;
  VmaAllocation_T* allocation = nullptr;
  std::byte* mapped = nullptr;
  uint64_t size = 0;
  VkDeviceMemory importedMemory = VK_NULL_HANDLE;
  std::shared_ptr<std::byte> importedPages = nullptr;
};

class Handles {
 public:
  // Counts the sets of every device in the process, on any thread, since lavapipe's limit is for the whole process.
  static inline std::atomic<uint32_t> descriptorSetCount = 0;

  uint32_t add(Object object) {
    if (isSet(object)) descriptorSetCount++;
    if (vacant_.empty()) {
      objects_.push_back(std::move(object));
      return static_cast<uint32_t>(objects_.size() - 1);
    }
    const uint32_t id = vacant_.back();
    vacant_.pop_back();
    objects_[id] = std::move(object);
    return id;
  }

  Object& at(uint32_t id) {
    if (id >= objects_.size() || objects_[id].type == VK_OBJECT_TYPE_UNKNOWN) reject();
    return objects_[id];
  }

  // Id 0 is the null handle of every type.
  template <typename Handle = void*>
  [[nodiscard]] Handle get(uint32_t id, VkObjectType type) const {
    if (id >= objects_.size() || (objects_[id].type != type && id != 0)) [[unlikely]]
      reject();
    return static_cast<Handle>(objects_[id].value);
  }

  Object remove(uint32_t id) {
    Object object = std::exchange(at(id), {});
    if (isSet(object)) descriptorSetCount--;
    vacant_.push_back(id);
    return object;
  }

  std::vector<Object> removeAll() {
    descriptorSetCount -= std::ranges::count_if(objects_, isSet);
    vacant_.clear();
    return std::exchange(objects_, std::vector<Object>(1));
  }

 private:
  static bool isSet(const Object& object) { return object.type == VK_OBJECT_TYPE_DESCRIPTOR_SET; }
  [[noreturn]] static void reject() { throw BadArgument{"", "not a live handle of the expected type"}; }

  std::vector<Object> objects_{1};
  std::vector<uint32_t> vacant_;
};

}  // namespace scoria
