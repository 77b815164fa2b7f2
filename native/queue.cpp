#include "queue.h"

#include "replay.h"

namespace scoria {

Queue::Queue(Context& context, uint32_t family, const VkDescriptorPoolCreateInfo& descriptorPool)
    : context_(context),
      family_(family),
      setsPerPool_(descriptorPool.maxSets),
      poolSizes_(descriptorPool.pPoolSizes, descriptorPool.pPoolSizes + descriptorPool.poolSizeCount) {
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
    for (auto* pool : frame.descriptorPools)
      VK_FUNCTION(context_, vkDestroyDescriptorPool)(context_.device, pool, nullptr);
  }
  VK_FUNCTION(context_, vkDestroySemaphore)(context_.device, timeline_, nullptr);
}

Frame& Queue::nextFrame() {
  const uint64_t done = completed();
  // All are emptied now, not as each is needed again, so that a burst leaves nothing behind.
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
  for (auto* pool : std::span(frame.descriptorPools).first(std::exchange(frame.descriptorPoolsInUse, 0))) {
    VK_CHECKED(context_, vkResetDescriptorPool, context_.device, pool, 0);
  }
}

VkDescriptorSet Queue::allocateSet(Frame& frame, VkDescriptorSetLayout layout) {
  VkDescriptorSet set = VK_NULL_HANDLE;
  const auto fromLastPool = [&] {
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           frame.descriptorPools[frame.descriptorPoolsInUse - 1], 1, &layout};
    return VK_FUNCTION(context_, vkAllocateDescriptorSets)(context_.device, &info, &set);
  };
  if (frame.descriptorPoolsInUse > 0 && fromLastPool() == VK_SUCCESS) return set;
  if (frame.descriptorPoolsInUse == frame.descriptorPools.size()) {
    const VkDescriptorPoolCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,          0, setsPerPool_,
        static_cast<uint32_t>(poolSizes_.size()),      poolSizes_.data()};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    VK_CHECKED(context_, vkCreateDescriptorPool, context_.device, &info, nullptr, &pool);
    frame.descriptorPools.push_back(pool);
  }
  frame.descriptorPoolsInUse++;
  check("vkAllocateDescriptorSets", fromLastPool());
  return set;
}

void Queue::record(Frame& frame, Crew& crew, Napi::Array head, Napi::Array parts) {
  Marshaller marshaller(context_.handles);
  const auto read = [&](Napi::Array streams) {
    std::vector<Commands> list;
    for (uint32_t i = 0, length = streams.Length(); i < length; i++)
      list.emplace_back(context_, marshaller, streams.Get(i).As<Napi::Object>());
    return list;
  };
  const std::vector<Commands> first = read(head);
  const std::vector<Commands> rest = read(parts);
  const size_t lanes = std::clamp<size_t>(rest.size(), 1, crew.size);
  while (frame.commandPoolsInUse < lanes) beginCommandBuffer(frame);

  SetTable table{{}, [&](VkDescriptorSetLayout layout) { return allocateSet(frame, layout); }};
  for (const Commands& each : first) replay(context_, frame.commandBuffers[0], table, each);
  table.allocate = nullptr;
  crew.share(lanes, [&](size_t lane) {
    for (size_t i = rest.size() * lane / lanes; i < rest.size() * (lane + 1) / lanes; i++) {
      replay(context_, frame.commandBuffers[lane], table, rest[i]);
    }
    VK_CHECKED(context_, vkEndCommandBuffer, frame.commandBuffers[lane]);
  });
}

void Queue::submit(Crew& crew, Napi::Array head, Napi::Array parts) {
  Frame& frame = nextFrame();
  record(frame, crew, head, parts);
  const uint64_t serial = submitted_ + 1;
  const VkTimelineSemaphoreSubmitInfo values{
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 0, nullptr, 1, &serial};
  const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          &values,
                          0,
                          nullptr,
                          nullptr,
                          static_cast<uint32_t>(frame.commandPoolsInUse),
                          frame.commandBuffers.data(),
                          1,
                          &timeline_};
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
