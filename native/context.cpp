#include "context.h"

#include <thread>

#include "allocation.h"
#include "queue.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace scoria {
namespace {

constexpr size_t maxMessages = 1000;

VkObjectType firstParameter(const Command& command) {
  const Field& first = command.fields.front();
  return first.kind == Kind::Handle ? static_cast<VkObjectType>(first.type) : VK_OBJECT_TYPE_UNKNOWN;
}

template <typename Handle>
Handle lastOutput(const Call& call) {
  return **reinterpret_cast<Handle**>(call.arguments + call.command->fields.back().offset);
}

}  // namespace

std::mutex& lifecycleMutex() {
  static auto* mutex = new std::mutex;
  return *mutex;
}

unsigned usefulThreads(unsigned most) { return std::clamp(std::thread::hardware_concurrency(), 1U, most); }

Context::Context(PFN_vkGetInstanceProcAddr loader, const std::shared_ptr<Mailbox>& mailbox)
    : loader(loader), driverJobs(mailbox, usefulThreads(maxCompilers)), waitJobs(mailbox, 1) {}

// NOLINTNEXTLINE(bugprone-exception-escape): a driver that made an object has the function that destroys it.
Context::~Context() { close(); }

PFN_vkVoidFunction Context::resolve(CommandId id) {
  const Command& command = commands[static_cast<size_t>(id)];
  const VkObjectType owner = firstParameter(command);
  const bool ofDevice = id != CommandId::vkGetDeviceProcAddr && owner != VK_OBJECT_TYPE_UNKNOWN &&
                        owner != VK_OBJECT_TYPE_INSTANCE && owner != VK_OBJECT_TYPE_PHYSICAL_DEVICE;
  const auto lookUp = [&](const char* name) -> PFN_vkVoidFunction {
    if (!ofDevice) return loader(owner == VK_OBJECT_TYPE_UNKNOWN ? nullptr : instance, name);
    return device == nullptr ? nullptr : VK_FUNCTION(*this, vkGetDeviceProcAddr)(device, name);
  };
  PFN_vkVoidFunction found = lookUp(command.name);
  // A driver may know a promoted command only by its extension's name.
  for (const Alias& alias : aliases) {
    if (found == nullptr && alias.command == id) found = lookUp(alias.name);
  }
  if (found == nullptr) throw VulkanFailure{command.name, VK_ERROR_EXTENSION_NOT_PRESENT};
  functions_[static_cast<size_t>(id)] = found;
  return found;
}

Call Context::prepare(Marshaller& marshaller, Napi::Value name, Napi::Value arguments) {
  const Command* command = findByName(commands, name.As<Napi::String>().Utf8Value());
  if (command == nullptr) throw BadArgument{"", "not a Vulkan command"};
  const Call call{command, marshaller.build(*command, arguments)};
  const VkObjectType owner = firstParameter(*command);
  void*& first = *reinterpret_cast<void**>(call.arguments);
  if (owner == VK_OBJECT_TYPE_INSTANCE) first = instance;
  if (owner == VK_OBJECT_TYPE_DEVICE) first = device;
  return call;
}

void Context::invoke(Marshaller& marshaller, const Call& call) {
  const CommandId id = call.id();
  std::unique_lock lock(lifecycleMutex(), std::defer_lock);
  if (id == CommandId::vkCreateInstance || id == CommandId::vkEnumeratePhysicalDevices ||
      id == CommandId::vkCreateDevice) {
    lock.lock();
  }
  marshaller.invoke(*call.command, function(id), call.arguments);
  if (id == CommandId::vkCreateInstance) instance = lastOutput<VkInstance>(call);
  if (id == CommandId::vkCreateDevice) device = lastOutput<VkDevice>(call);
}

void Context::destroy(const Object& object) {
  // A descriptor set is freed with its pool.
  if (object.type == VK_OBJECT_TYPE_DESCRIPTOR_SET) return;
  const auto destroyer = std::ranges::find(destroyers, object.type, &Destroyer::type);
  if (destroyer == destroyers.end()) return;
  const bool ofInstance = firstParameter(commands[static_cast<size_t>(destroyer->command)]) == VK_OBJECT_TYPE_INSTANCE;
  struct {
    void* parent;
    void* object;
    const VkAllocationCallbacks* callbacks;
  } arguments{ofInstance ? static_cast<void*>(instance) : device, object.value, nullptr};
  commands[static_cast<size_t>(destroyer->command)].call(function(destroyer->command), &arguments);
  freeMemory(*this, object);
}

bool Context::idleBy(std::chrono::steady_clock::time_point deadline) {
  return driverJobs.idleBy(deadline) && (!queue || queue->idleBy(deadline)) && waitJobs.idleBy(deadline);
}

void Context::close() {
  driverJobs.stop();
  waitJobs.stop();
  [[maybe_unused]] const bool hadDevice = queue != nullptr;
  queue.reset();
  const std::lock_guard lock(lifecycleMutex());
  const std::vector<Object> objects = handles.removeAll();
  const auto destroyAll = [&](auto matches) {
    for (const Object& object : objects) {
      if (matches(object.type)) destroy(object);
    }
  };
  const auto isView = [](VkObjectType type) { return type == VK_OBJECT_TYPE_IMAGE_VIEW; };
  const auto isMessenger = [](VkObjectType type) { return type == VK_OBJECT_TYPE_DEBUG_UTILS_MESSENGER_EXT; };
  destroyAll(isView);
  destroyAll([&](VkObjectType type) { return !isView(type) && !isMessenger(type); });
  destroyAllocator(*this);
  if (device != nullptr) VK_FUNCTION(*this, vkDestroyDevice)(device, nullptr);
  device = nullptr;
  destroyAll(isMessenger);
  if (instance != nullptr) VK_FUNCTION(*this, vkDestroyInstance)(instance, nullptr);
  instance = nullptr;
#ifdef __GLIBC__
  // The next device's threads use other malloc arenas, so the memory that this one freed would stay resident, unused.
  if (hadDevice) malloc_trim(0);
#endif
}

VKAPI_ATTR VkBool32 VKAPI_CALL Context::receiveMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                       VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                                       const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                       void* context) {
  auto& self = *static_cast<Context*>(context);
  std::string text = data->pMessage != nullptr ? data->pMessage : "";
  for (const auto& object : std::span(data->pObjects, data->objectCount)) {
    if (object.pObjectName != nullptr) text += std::string("\n  object: ") + object.pObjectName;
  }
  for (const auto& label : std::span(data->pCmdBufLabels, data->cmdBufLabelCount)) {
    text += std::string("\n  within: ") + label.pLabelName;
  }
  const std::lock_guard lock(self.messagesMutex_);
  if (self.messages_.size() < maxMessages) {
    self.messages_.push_back({severity, data->pMessageIdName != nullptr ? data->pMessageIdName : "", std::move(text)});
  }
  return VK_FALSE;
}

std::vector<Message> Context::takeMessages() {
  const std::lock_guard lock(messagesMutex_);
  return std::exchange(messages_, {});
}

}  // namespace scoria
