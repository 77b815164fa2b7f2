// Fills any Vulkan struct, with its pNext chain, from a plain object, and reads one back; all from the tables.
#pragma once

#include <napi.h>

#include <memory_resource>

#include "handles.h"
#include "tables.h"

namespace scoria {

// Owns every byte that a marshalled struct points to, so it may travel to a job thread.
class Marshaller {
 public:
  explicit Marshaller(Handles& handles) : handles_(handles) {}

  std::byte* build(const Layout& layout, Napi::Value value);

  template <typename Struct>
  Struct& build(std::string_view name, Napi::Value value) {
    return *reinterpret_cast<Struct*>(build(*findByName(structs, name), value));
  }

  // Allocates the outputs and calls the command. An enumeration is called twice, the first time for its length.
  VkResult invoke(const Command& command, PFN_vkVoidFunction function, std::byte* arguments);
  Napi::Object outputs(Napi::Env env, const Command& command, const std::byte* arguments);

 private:
  std::byte* allocate(size_t size);
  std::byte* allocateElements(const Field& field, size_t count);
  void writeStruct(const Layout& layout, Napi::Value value, std::byte* target);
  void writeField(const Layout& layout, const Field& field, Napi::Value value, std::byte* owner);
  size_t writeList(const Field& field, Napi::Value value, std::byte* target);
  size_t writePointers(const Field& field, Napi::Value value, std::byte* target);
  void writeElement(const Field& field, Napi::Value value, std::byte* target);
  void writeChain(Napi::Value value, std::byte* target);
  Napi::Object readStruct(Napi::Env env, const Layout& layout, const std::byte* source);
  Napi::Value readField(Napi::Env env, const Layout& layout, const Field& field, const std::byte* owner);
  Napi::Value readElement(Napi::Env env, const Field& field, const std::byte* source);

  Handles& handles_;
  std::pmr::monotonic_buffer_resource arena_;
  unsigned depth_ = 0;
};

std::span<std::byte> bytesOf(Napi::Value typedArray);

}  // namespace scoria
