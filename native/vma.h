// Vulkan Memory Allocator, set to find its functions at run time.
#pragma once

#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
#define VMA_VULKAN_VERSION 1003000
#include <vk_mem_alloc.h>
