#include "queue.h"

#include "replay.h"

namespace scoria {

Queue::Queue(Context& context, uint32_t family) : context_(context), family_(family) {
  VK_FUNCTION(context_, vkGetDeviceQueue)(context_.device, family, 0, &queue_);
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE, 0};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
  VK_CHECKED(context_, vkCreateSemaphore, context_.device, &info, nullptr, &timeline_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): every driver has these functions.
Queue::~Queue() {
  VK_FUNCTION(context_, vkQueueWaitIdle)(queue_);
  for (const Frame& frame : frames_) {
    for (auto* pool : frame.commandPools) VK_FUNCTION(context_, vkDestroyCommandPool)(context_.device, pool, nullptr);
  }
  VK_FUNCTION(context_, vkDestroySemaphore)(context_.device, timeline_, nullptr);
}

Frame& Queue::nextFrame() {
  const uint64_t done = completed();
  // Every finished frame is reset now, not when it is next needed, so that a burst of submits leaves no memory held.
  for (Frame& frame : frames_) {
    if (frame.serial != 0 && frame.serial <= done) reset(frame);
  }
  const auto idle = std::ranges::find(frames_, 0, &Frame::serial);
  return idle != frames_.end() ? *idle : frames_.emplace_back();
}

void Queue::beginCommandBuffer(Frame& frame) {
  if (frame.commandPoolsInUse == frame.commandPools.size()) {
    const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                           VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, family_};
    VK_CHECKED(context_, vkCreateCommandPool, context_.device, &poolInfo, nullptr, &frame.commandPools.emplace_back());
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           frame.commandPools.back(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VK_CHECKED(context_, vkAllocateCommandBuffers, context_.device, &info, &frame.commandBuffers.emplace_back());
  }
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, nullptr};
  VK_CHECKED(context_, vkBeginCommandBuffer, frame.commandBuffers[frame.commandPoolsInUse++], &begin);
}

void Queue::reset(Frame& frame) {
  frame.serial = 0;
  for (auto* pool : std::span(frame.commandPools).first(std::exchange(frame.commandPoolsInUse, 0))) {
    VK_CHECKED(context_, vkResetCommandPool, context_.device, pool, 0);
  }
}

void Queue::record(Frame& frame, ThreadPool& threadPool, Napi::Array head, Napi::Array segments) {
  Marshaller marshaller(context_.handles);
  const std::vector<Commands> first = readStreams(context_, marshaller, head);
  const std::vector<Commands> rest = readStreams(context_, marshaller, segments);
  const size_t lanes = std::clamp<size_t>(rest.size(), 1, threadPool.size);
  while (frame.commandPoolsInUse < lanes) beginCommandBuffer(frame);

  SetTable table;
  for (const Commands& each : first) replay(context_, frame.commandBuffers[0], table, each);
  threadPool.share(lanes, [&](size_t lane) {
    for (size_t i = rest.size() * lane / lanes; i < rest.size() * (lane + 1) / lanes; i++) {
      replay(context_, frame.commandBuffers[lane], table, rest[i]);
    }
    VK_CHECKED(context_, vkEndCommandBuffer, frame.commandBuffers[lane]);
  });
}

void Queue::submit(ThreadPool& threadPool, Napi::Array head, Napi::Array segments, VkCommandBuffer last) {
  Frame& frame = nextFrame();
  record(frame, threadPool, head, segments);
  std::vector commandBuffers = frame.commandBuffers;
  commandBuffers.resize(frame.commandPoolsInUse);
  if (last != nullptr) commandBuffers.push_back(last);
  const uint64_t serial = submitted_ + 1;
  const VkTimelineSemaphoreSubmitInfo values{
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 0, nullptr, 1, &serial};
  const VkSubmitInfo info{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 0,         nullptr, nullptr, static_cast<uint32_t>(commandBuffers.size()),
      commandBuffers.data(),         1,       &timeline_};
  VK_CHECKED(context_, vkQueueSubmit, queue_, 1, &info, VK_NULL_HANDLE);
  frame.serial = submitted_ = serial;
}

uint64_t Queue::completed() {
  uint64_t value = 0;
  VK_CHECKED(context_, vkGetSemaphoreCounterValue, context_.device, timeline_, &value);
  return std::max(value, waited_.load());
}

bool Queue::wait(uint64_t serial, uint64_t nanoseconds) {
  const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline_, &serial};
  if (VK_CHECKED(context_, vkWaitSemaphores, context_.device, &info, nanoseconds) != VK_SUCCESS) return false;
  for (uint64_t known = waited_; known < serial && !waited_.compare_exchange_weak(known, serial);) {
  }
  return true;
}

bool Queue::idleBy(std::chrono::steady_clock::time_point deadline) {
  const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
  try {
    return wait(submitted_, std::max<int64_t>(left.count(), 0));
  } catch (const VulkanFailure&) {
    return false;
  }
}

}  // namespace scoria
