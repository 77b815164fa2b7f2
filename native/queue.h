// Submits batches, each of which signals the next value of one timeline semaphore.
#pragma once

#include "context.h"
#include "crew.h"

namespace scoria {

// What one batch records into; reused once the GPU has finished with it.
struct Frame {
  uint64_t serial = 0;  // 0 while it is empty
  // One of each for every thread that may record.
  std::vector<VkCommandPool> commandPools;
  std::vector<VkCommandBuffer> commandBuffers;
  size_t commandPoolsInUse = 0;
  std::vector<VkDescriptorPool> descriptorPools;
  size_t descriptorPoolsInUse = 0;
};

class Queue {
 public:
  Queue(Context& context, uint32_t family, const VkDescriptorPoolCreateInfo& descriptorPool);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // Replays `head` on this thread, and then `parts` on several. Both are arrays of { words, length, calls }.
  void submit(Crew& crew, Napi::Array head, Napi::Array parts);
  uint64_t completed();
  bool wait(uint64_t serial, uint64_t nanoseconds = UINT64_MAX);
  bool idleBy(std::chrono::steady_clock::time_point deadline);

 private:
  Frame& nextFrame();
  void reset(Frame& frame);
  void beginCommandBuffer(Frame& frame);
  VkDescriptorSet allocateSet(Frame& frame, VkDescriptorSetLayout layout);
  void record(Frame& frame, Crew& crew, Napi::Array head, Napi::Array parts);

  Context& context_;
  uint32_t family_;
  uint32_t setsPerPool_;
  std::vector<VkDescriptorPoolSize> poolSizes_;
  VkQueue queue_ = nullptr;
  VkSemaphore timeline_ = VK_NULL_HANDLE;
  uint64_t submitted_ = 0;
  // Some drivers' counters lag behind a wait that has already succeeded.
  std::atomic<uint64_t> waited_ = 0;
  std::deque<Frame> frames_;
};

}  // namespace scoria
