// One Vulkan instance, at most one device, and every object made from them.
#pragma once

#include <array>
#include <atomic>

#include "jobs.h"
#include "marshal.h"

struct VmaAllocator_T;

// A Vulkan function of `context`, with its own type.
#define VK_FUNCTION(context, name) reinterpret_cast<PFN_##name>((context).function(::scoria::CommandId::name))
#define VK_CHECKED(context, name, ...) ::scoria::check(#name, VK_FUNCTION(context, name)(__VA_ARGS__))

namespace scoria {

class Queue;

struct Message {
  uint32_t severity;
  std::string id;
  std::string text;
};

// A command with its arguments, which a marshaller owns. It is ready for any thread.
struct Call {
  const Command* command;
  std::byte* arguments;

  [[nodiscard]] CommandId id() const { return static_cast<CommandId>(command - commands.data()); }
};

class Context {
 public:
  Context(PFN_vkGetInstanceProcAddr loader, const std::shared_ptr<Mailbox>& mailbox);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  PFN_vkVoidFunction function(CommandId id) {
    const auto known = functions_[static_cast<size_t>(id)].load(std::memory_order_relaxed);
    return known != nullptr ? known : resolve(id);
  }

  // Fills in the instance or device that the command takes first.
  Call prepare(Marshaller& marshaller, Napi::Value name, Napi::Value arguments);
  void invoke(Marshaller& marshaller, const Call& call);
  void destroy(const Object& object);
  // Whether the GPU and the job threads finish their work before `deadline`.
  bool idleBy(std::chrono::steady_clock::time_point deadline);

  static VKAPI_ATTR VkBool32 VKAPI_CALL receiveMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                       VkDebugUtilsMessageTypeFlagsEXT types,
                                                       const VkDebugUtilsMessengerCallbackDataEXT* data, void* context);
  std::vector<Message> takeMessages();
  // Waits for the GPU and destroys everything; the messages that this raises can still be taken.
  void close();

  const PFN_vkGetInstanceProcAddr loader;
  VkInstance instance = nullptr;
  VkDevice device = nullptr;
  VmaAllocator_T* allocator = nullptr;
  // The one layout that every image stays in.
  VkImageLayout imageLayout = VK_IMAGE_LAYOUT_UNDEFINED;
  std::unique_ptr<Queue> queue;
  Handles handles;
  JobQueue driverJobs;
  JobQueue waitJobs;

 private:
  PFN_vkVoidFunction resolve(CommandId id);

  std::array<std::atomic<PFN_vkVoidFunction>, static_cast<size_t>(CommandId::Count)> functions_{};
  std::mutex messagesMutex_;
  std::vector<Message> messages_;
};

constexpr unsigned maxCompilers = 8;
// One thread for each core, up to `most`.
unsigned usefulThreads(unsigned most);
// Held while a loader or driver starts or stops. They have crashed when that happened on several threads at once.
std::mutex& lifecycleMutex();

}  // namespace scoria
