// Copies between JavaScript's memory and the driver's. One core alone is far slower than the bus.
#pragma once

#include <span>

#include "thread_pool.h"

namespace scoria {

// Memory that only a GPU will read is best written past the processor's caches.
enum class Reader : uint8_t { Processor, Gpu };

void copyBytes(ThreadPool& threadPool, std::byte* target, std::span<const std::byte> source, Reader reader);

}  // namespace scoria
