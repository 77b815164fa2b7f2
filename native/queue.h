// Submits batches, each of which signals the next value of one timeline semaphore.
#pragma once

#include "context.h"
#include "thread_pool.h"

namespace scoria {

// What one batch records into; reused once the GPU has finished with it.
struct Frame {
  uint64_t serial = 0;  // 0 while it is empty
  // One of each for every thread that may record.
  std::vector<VkCommandPool> commandPools;
  std::vector<VkCommandBuffer> commandBuffers;
  size_t commandPoolsInUse = 0;
};

class Queue {
 public:
  Queue(Context& context, uint32_t family);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // Replays `head` on this thread, and then `segments` on several. Both are arrays of { words, length, calls }.
  // `last`, if there is one, runs after them.
  void submit(ThreadPool& threadPool, Napi::Array head, Napi::Array segments, VkCommandBuffer last);
  uint64_t completed();
  bool wait(uint64_t serial, uint64_t nanoseconds = UINT64_MAX);
  bool idleBy(std::chrono::steady_clock::time_point deadline);

 private:
  Frame& nextFrame();
  void reset(Frame& frame);
  void beginCommandBuffer(Frame& frame);
  void record(Frame& frame, ThreadPool& threadPool, Napi::Array head, Napi::Array segments);

  Context& context_;
  uint32_t family_;
  VkQueue queue_ = nullptr;
  VkSemaphore timeline_ = VK_NULL_HANDLE;
  uint64_t submitted_ = 0;
  // The highest serial that a wait has seen finish. Some drivers' semaphore counters lag behind that.
  std::atomic<uint64_t> waited_ = 0;
  std::deque<Frame> frames_;
};

}  // namespace scoria
