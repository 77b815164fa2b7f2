// The shape of the tables that tools/generate writes from vk.xml. Those with names are sorted by name.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "generated/ids.h"

namespace scoria {

enum class Kind : uint8_t { Unsigned, Signed, Float, Bool, BigInt, Handle, Struct, Text, Bytes, Chain, Opaque };

struct Field {
  const char* name;
  uint32_t offset;
  uint32_t elementSize;
  uint32_t type;  // an index into `structs`, or a VkObjectType
  uint16_t fixedLength;
  int16_t countField;
  uint16_t countOffset;  // where the count field points to a struct, of the member that holds the length
  Kind kind;
  bool isPointer;
  bool isList;
  bool isOutput;
  bool isIndirect;  // a list of pointers, each to one element or to several
};

struct Layout {
  const char* name;
  uint32_t size;
  int32_t sType;  // negative where the struct has none
  std::span<const Field> fields;
};

// A command's parameters are laid out as a struct, so the one marshaller serves them too. A return value other
// than a VkResult is one more field of it.
struct Command : Layout {
  VkResult (*call)(PFN_vkVoidFunction, void* arguments);
};

struct Constant {
  const char* name;
  uint64_t value;
};

struct Alias {
  const char* name;
  CommandId command;
};

struct Destroyer {
  VkObjectType type;
  CommandId command;
};

extern const std::span<const Layout> structs;
extern const std::span<const Command> commands;
extern const std::span<const Constant> constants;
extern const std::span<const Alias> aliases;
extern const std::span<const Destroyer> destroyers;

template <typename Row>
const Row* findByName(std::span<const Row> rows, std::string_view name) {
  const auto found =
      std::ranges::lower_bound(rows, name, {}, [](const Row& row) { return std::string_view(row.name); });
  return found != rows.end() && found->name == name ? &*found : nullptr;
}

}  // namespace scoria
