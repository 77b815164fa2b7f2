#include "allocation.h"

#include <memory>

#include "vma.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

namespace scoria {
namespace {

// A huge page, and a multiple of every driver's import alignment.
constexpr size_t pageSize = size_t{2} << 20;

VmaAllocationCreateInfo allocationInfo(MemoryRequest memory) {
  VmaAllocationCreateInfo info{};
  if (memory.withinBudget) info.flags = VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT;
  if ((memory.required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0) info.flags |= VMA_ALLOCATION_CREATE_MAPPED_BIT;
  info.requiredFlags = memory.required;
  info.preferredFlags = memory.preferred;
  return info;
}

// Not from malloc, which would keep the freed pages, and whose heap fragments under blocks with so large an alignment.
std::shared_ptr<std::byte> allocatePages(size_t size) {
  size_t reserved = size + pageSize;
#ifdef _WIN32
  void* start = VirtualAlloc(nullptr, reserved, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  const bool failed = start == nullptr;
  const auto release = [start](std::byte*) { VirtualFree(start, 0, MEM_RELEASE); };
#else
  void* start = mmap(nullptr, reserved, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const bool failed = start == MAP_FAILED;
  const auto release = [start, reserved](std::byte*) { munmap(start, reserved); };
#endif
  if (failed) throw VulkanFailure{"allocating host memory", VK_ERROR_OUT_OF_HOST_MEMORY};
  auto* pages = static_cast<std::byte*>(std::align(pageSize, size, start, reserved));
#ifdef __linux__
  madvise(pages, size, MADV_HUGEPAGE);
#endif
  return {pages, release};
}

void importPages(Context& context, Object& object, MemoryRequest memory) {
  constexpr auto handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  auto* const buffer = static_cast<VkBuffer>(object.value);
  VkMemoryHostPointerPropertiesEXT pointer{.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  VK_CHECKED(context, vkGetMemoryHostPointerPropertiesEXT, context.device, handleType, object.mapped, &pointer);
  VkMemoryRequirements requirements{};
  VK_FUNCTION(context, vkGetBufferMemoryRequirements)(context.device, buffer, &requirements);

  const VkImportMemoryHostPointerInfoEXT import{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                handleType, object.mapped};
  VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, object.size, 0};
  const auto request = allocationInfo(memory);
  check("importing host memory",
        vmaFindMemoryTypeIndex(context.allocator, pointer.memoryTypeBits & requirements.memoryTypeBits, &request,
                               &info.memoryTypeIndex));
  VK_CHECKED(context, vkAllocateMemory, context.device, &info, nullptr, &object.importedMemory);
  VK_CHECKED(context, vkBindBufferMemory, context.device, buffer, object.importedMemory, 0);
}

void bindImageMemory(Context& context, Object& object, MemoryRequest memory) {
  const auto request = allocationInfo(memory);
  auto* const image = static_cast<VkImage>(object.value);
  VkMemoryDedicatedRequirements dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 needs{.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &dedicated};
  const VkImageMemoryRequirementsInfo2 query{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, nullptr, image};
  VK_FUNCTION(context, vkGetImageMemoryRequirements2)(context.device, &query, &needs);
  check("creating an image",
        memory.dedicatedIfPreferred || dedicated.requiresDedicatedAllocation != VK_FALSE
            ? vmaAllocateMemoryForImage(context.allocator, image, &request, &object.allocation, nullptr)
            : vmaAllocateMemory(context.allocator, &needs.memoryRequirements, &request, &object.allocation, nullptr));
  object.size = needs.memoryRequirements.size;
  check("creating an image", vmaBindImageMemory(context.allocator, object.allocation, image));
}

}  // namespace

void createAllocator(Context& context, VkPhysicalDevice adapter, bool hasBudget, bool hasDeviceAddress) {
  VmaVulkanFunctions functions{};
  functions.vkGetInstanceProcAddr = context.loader;
  functions.vkGetDeviceProcAddr = VK_FUNCTION(context, vkGetDeviceProcAddr);
  VmaAllocatorCreateInfo info{};
  if (hasBudget) info.flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
  if (hasDeviceAddress) info.flags |= VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  info.physicalDevice = adapter;
  info.device = context.device;
  info.instance = context.instance;
  info.pVulkanFunctions = &functions;
  info.vulkanApiVersion = VK_API_VERSION_1_3;
  check("vmaCreateAllocator", vmaCreateAllocator(&info, &context.allocator));
}

void destroyAllocator(Context& context) { vmaDestroyAllocator(std::exchange(context.allocator, nullptr)); }

Object createBuffer(Context& context, const VkBufferCreateInfo& info, MemoryRequest memory) {
  const auto request = allocationInfo(memory);
  VkBuffer buffer = VK_NULL_HANDLE;
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo placed{};
  check("creating a buffer", vmaCreateBuffer(context.allocator, &info, &request, &buffer, &allocation, &placed));
  return {buffer, VK_OBJECT_TYPE_BUFFER, allocation, static_cast<std::byte*>(placed.pMappedData), info.size};
}

Object createImage(Context& context, const VkImageCreateInfo& info, MemoryRequest memory) {
  Object object{.type = VK_OBJECT_TYPE_IMAGE};
  VkImage image = VK_NULL_HANDLE;
  VK_CHECKED(context, vkCreateImage, context.device, &info, nullptr, &image);
  object.value = image;
  try {
    bindImageMemory(context, object, memory);
  } catch (const VulkanFailure&) {
    context.destroy(object);
    throw;
  }
  return object;
}

Object createHostBuffer(Context& context, VkBufferCreateInfo info, MemoryRequest memory) {
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                  VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT};
  info.pNext = &external;
  Object object{.type = VK_OBJECT_TYPE_BUFFER, .size = (info.size + pageSize - 1) / pageSize * pageSize};
  object.importedPages = allocatePages(object.size);
  object.mapped = object.importedPages.get();
  VkBuffer buffer = VK_NULL_HANDLE;
  VK_CHECKED(context, vkCreateBuffer, context.device, &info, nullptr, &buffer);
  object.value = buffer;
  try {
    importPages(context, object, memory);
  } catch (const VulkanFailure&) {
    context.destroy(object);
    throw;
  }
  return object;
}

void freeMemory(Context& context, const Object& object) {
  if (object.allocation != nullptr) vmaFreeMemory(context.allocator, object.allocation);
  if (object.importedMemory != VK_NULL_HANDLE) {
    VK_FUNCTION(context, vkFreeMemory)(context.device, object.importedMemory, nullptr);
  }
}

}  // namespace scoria
