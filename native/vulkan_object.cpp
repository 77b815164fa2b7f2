#include "vulkan_object.h"

#include "allocation.h"
#include "copy.h"
#include "environment.h"
#include "queue.h"
#include "replay.h"

namespace scoria {
namespace {

using Arguments = const Napi::CallbackInfo&;

uint32_t toWord(Napi::Value value) { return value.As<Napi::Number>().Uint32Value(); }
uint64_t toSize(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }

MemoryRequest toMemoryRequest(Napi::Value value) {
  const auto request = value.As<Napi::Object>();
  return {toWord(request["required"]), toWord(request["preferred"]), request.Get("withinBudget").ToBoolean(),
          request.Get("dedicatedIfPreferred").ToBoolean()};
}

std::string resultName(VkResult result) {
  const auto found = std::ranges::find_if(constants, [result](const Constant& constant) {
    return constant.value == static_cast<uint64_t>(result) && std::string_view(constant.name).starts_with("VK_ERROR_");
  });
  return found != constants.end() ? found->name : "VkResult " + std::to_string(result);
}

template <typename Body>
Napi::Value withLibraryErrors(Napi::Env env, Body body) {
  const auto error = [env](Napi::FunctionReference& type, const std::string& first, const std::string& second) {
    return Napi::Error(env, type.New({Napi::String::New(env, first), Napi::String::New(env, second)}));
  };
  try {
    return body();
  } catch (const VulkanFailure& failure) {
    throw error(Environment::of(env).vulkanError, failure.operation, resultName(failure.result));
  } catch (const BadArgument& failure) {
    const std::string path = failure.path.empty() ? "handle" : failure.path.substr(1);
    throw error(Environment::of(env).validationError, path, failure.problem);
  }
}

// Carries a failure of `work` from the job thread to the promise.
template <typename Work>
Napi::Promise runJob(Napi::Env env, JobQueue& jobs, const Work& work, Finish finish) {
  return jobs.run(env, [work, finish = std::move(finish)]() -> Finish {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    return [failure, finish](Napi::Env env) {
      return withLibraryErrors(env, [&] {
        if (failure) std::rethrow_exception(failure);
        return finish(env);
      });
    };
  });
}

Napi::Array messagesOf(Napi::Env env, Context& context) {
  auto array = Napi::Array::New(env);
  for (const Message& message : context.takeMessages()) {
    auto object = Napi::Object::New(env);
    object.Set("severity", message.severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT ? "error" : "warning");
    object.Set("id", message.id);
    object.Set("text", message.text);
    array.Set(array.Length(), object);
  }
  return array;
}

class Vulkan : public Napi::ObjectWrap<Vulkan> {
 public:
  explicit Vulkan(Arguments args) : ObjectWrap(args) {
    Environment& environment = Environment::of(args.Env());
    const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(args[0].As<Napi::External<void>>().Data());
    context_ = std::make_shared<Context>(loader, environment.mailbox);
    std::erase_if(environment.contexts, [](const auto& context) { return context.expired(); });
    environment.contexts.push_back(context_);
  }

  void Finalize(Napi::Env env) override { reportMemory(env, -reported_); }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Vulkan",
                       {method<&Vulkan::call>("call"),
                        method<&Vulkan::callAsync>("callAsync"),
                        method<&Vulkan::messageSink>("messageSink"),
                        method<&Vulkan::takeMessages>("takeMessages"),
                        method<&Vulkan::start>("start"),
                        method<&Vulkan::createBuffer>("createBuffer"),
                        method<&Vulkan::createImage>("createImage"),
                        method<&Vulkan::createHostBuffer>("createHostBuffer"),
                        method<&Vulkan::map>("map"),
                        method<&Vulkan::countDescriptorSets>("countDescriptorSets"),
                        method<&Vulkan::lend>("lend"),
                        method<&Vulkan::takeReturns>("takeReturns"),
                        method<&Vulkan::copyIn>("copyIn"),
                        method<&Vulkan::copyOut>("copyOut"),
                        method<&Vulkan::setLabel>("setLabel"),
                        method<&Vulkan::destroy>("destroy"),
                        method<&Vulkan::submit>("submit"),
                        method<&Vulkan::replay>("replay"),
                        method<&Vulkan::completed>("completed"),
                        method<&Vulkan::yieldCore>("yieldCore"),
                        method<&Vulkan::wait>("wait"),
                        method<&Vulkan::waitSync>("waitSync"),
                        method<&Vulkan::close>("close")});
  }

 private:
  template <auto Body>
  Napi::Value guarded(Arguments args) {
    return withLibraryErrors(args.Env(), [&]() -> Napi::Value {
      if (!context_) throw BadArgument{".device", "the device has been disposed"};
      if constexpr (std::is_void_v<decltype((this->*Body)(args))>) {
        (this->*Body)(args);
        return args.Env().Undefined();
      } else {
        return Napi::Value::From(args.Env(), (this->*Body)(args));
      }
    });
  }

  template <auto Body>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod<&Vulkan::guarded<Body>>(name, napi_default_method);
  }

  Queue& queue() {
    if (!context_->queue) throw BadArgument{".device", "the device has not started"};
    return *context_->queue;
  }

  // Tells V8 of the GPU memory that JavaScript's objects hold, so that it collects them sooner.
  void reportMemory(Napi::Env env, int64_t change) {
    reported_ += change;
    if (change != 0) Napi::MemoryManagement::AdjustExternalMemory(env, change);
  }

  static int64_t collectableSize(const Object& object) {
    return object.mapped == nullptr ? static_cast<int64_t>(object.size) : 0;
  }

  uint32_t keep(Napi::Env env, Object object) {
    reportMemory(env, collectableSize(object));
    return context_->handles.add(std::move(object));
  }

  std::byte* mappedRange(Napi::Value handle, uint64_t offset, size_t size) {
    const Object& object = context_->handles.at(toWord(handle));
    if (object.mapped == nullptr || offset > object.size || size > object.size - offset) {
      throw BadArgument{"", "outside the mapped memory"};
    }
    return object.mapped + offset;
  }

  Napi::Value call(Arguments args) {
    Marshaller marshaller(context_->handles);
    const Call call = context_->prepare(marshaller, args[0], args[1]);
    context_->invoke(marshaller, call);
    return marshaller.outputs(args.Env(), *call.command, call.arguments);
  }

  Napi::Value callAsync(Arguments args) {
    const auto marshaller = std::make_shared<Marshaller>(context_->handles);
    const Call call = context_->prepare(*marshaller, args[0], args[1]);
    const auto work = [marshaller, call, context = context_.get()] { context->invoke(*marshaller, call); };
    const auto finish = [marshaller, call, owner = std::weak_ptr(context_)](Napi::Env env) -> Napi::Value {
      if (owner.expired()) throw BadArgument{".device", "the device has been disposed"};
      return marshaller->outputs(env, *call.command, call.arguments);
    };
    return runJob(args.Env(), context_->driverJobs, work, finish);
  }

  Napi::Value messageSink(Arguments args) {
    auto sink = Napi::Object::New(args.Env());
    sink.Set("pfnUserCallback",
             Napi::External<void>::New(args.Env(), reinterpret_cast<void*>(&Context::receiveMessage)));
    sink.Set("pUserData", Napi::External<void>::New(args.Env(), context_.get()));
    return sink;
  }

  Napi::Value takeMessages(Arguments args) { return messagesOf(args.Env(), *context_); }

  void start(Arguments args) {
    const auto options = args[0].As<Napi::Object>();
    auto* adapter = context_->handles.get<VkPhysicalDevice>(toWord(options["adapter"]), VK_OBJECT_TYPE_PHYSICAL_DEVICE);
    createAllocator(*context_, adapter, options.Get("memoryBudget").ToBoolean(),
                    options.Get("deviceAddress").ToBoolean());
    uploadReader_ = options.Get("uploadsBypassCache").ToBoolean() ? Reader::Gpu : Reader::Processor;
    context_->imageLayout = static_cast<VkImageLayout>(toWord(options["imageLayout"]));
    context_->queue = std::make_unique<Queue>(*context_, toWord(options["queueFamily"]));
  }

  static VkBufferCreateInfo bufferInfo(Arguments args) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = toSize(args[0]), .usage = toWord(args[1])};
  }

  uint32_t createBuffer(Arguments args) {
    return keep(args.Env(), scoria::createBuffer(*context_, bufferInfo(args), toMemoryRequest(args[2])));
  }

  uint32_t createImage(Arguments args) {
    Marshaller marshaller(context_->handles);
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .samples = VK_SAMPLE_COUNT_1_BIT};
    if (args[1].IsObject()) info.pNext = marshaller.build<VkImageCreateInfo>("VkImageCreateInfo", args[1]).pNext;
    constexpr size_t first = offsetof(VkImageCreateInfo, flags);
    const auto fields = bytesOf(args[0]);
    if (fields.size() != offsetof(VkImageCreateInfo, sharingMode) - first) throw BadArgument{".fields", "wrong length"};
    std::ranges::copy(fields, reinterpret_cast<std::byte*>(&info) + first);
    return keep(args.Env(), scoria::createImage(*context_, info, toMemoryRequest(args[2])));
  }

  uint32_t createHostBuffer(Arguments args) {
    return keep(args.Env(), scoria::createHostBuffer(*context_, bufferInfo(args), toMemoryRequest(args[2])));
  }

  Napi::Value map(Arguments args) {
    const size_t size = toSize(args[1]);
    napi_value buffer = nullptr;
    const napi_status status =
        napi_create_external_arraybuffer(args.Env(), mappedRange(args[0], 0, size), size, nullptr, nullptr, &buffer);
    return status == napi_ok ? Napi::Value(args.Env(), buffer) : args.Env().Undefined();
  }

  uint32_t countDescriptorSets(Arguments /*args*/) { return Handles::descriptorSetCount; }

  Napi::Value lend(Arguments args) {
    struct Loan {
      std::shared_ptr<std::byte> pages;
      std::shared_ptr<std::vector<double>> returns;
      double ticket;
    };
    const size_t size = toSize(args[2]);
    std::byte* data = mappedRange(args[0], toSize(args[1]), size);
    auto* loan = new Loan{context_->handles.at(toWord(args[0])).importedPages, returns_, args[3].As<Napi::Number>()};
    const auto giveBack = [](napi_env /*env*/, void* /*data*/, void* hint) {
      const std::unique_ptr<Loan> ended(static_cast<Loan*>(hint));
      ended->returns->push_back(ended->ticket);
    };
    napi_value buffer = nullptr;
    if (napi_create_external_arraybuffer(args.Env(), data, size, giveBack, loan, &buffer) == napi_ok) {
      return {args.Env(), buffer};
    }
    delete loan;
    return args.Env().Undefined();
  }

  Napi::Value takeReturns(Arguments args) {
    auto array = Napi::Array::New(args.Env());
    uint32_t length = 0;
    for (const double ticket : std::exchange(*returns_, {})) array.Set(length++, ticket);
    return array;
  }

  void copyIn(Arguments args) {
    const auto source = bytesOf(args[2]);
    std::byte* target = mappedRange(args[0], toSize(args[1]), source.size());
    copyBytes(Environment::of(args.Env()).threadPool, target, source, uploadReader_);
  }

  void copyOut(Arguments args) {
    const auto target = bytesOf(args[2]);
    const std::byte* source = mappedRange(args[0], toSize(args[1]), target.size());
    copyBytes(Environment::of(args.Env()).threadPool, target.data(), {source, target.size()}, Reader::Processor);
  }

  void setLabel(Arguments args) {
    const Object& object = context_->handles.at(toWord(args[0]));
    const std::string label = args[1].As<Napi::String>();
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, object.type,
                                             reinterpret_cast<uint64_t>(object.value), label.c_str()};
    VK_CHECKED(*context_, vkSetDebugUtilsObjectNameEXT, context_->device, &info);
  }

  void destroy(Arguments args) {
    const Object object = context_->handles.remove(toWord(args[0]));
    context_->destroy(object);
    reportMemory(args.Env(), -collectableSize(object));
  }

  VkCommandBuffer commandBuffer(Napi::Value handle) {
    return context_->handles.get<VkCommandBuffer>(toWord(handle), VK_OBJECT_TYPE_COMMAND_BUFFER);
  }

  void submit(Arguments args) {
    queue().submit(Environment::of(args.Env()).threadPool, args[0].As<Napi::Array>(), args[1].As<Napi::Array>(),
                   commandBuffer(args[2]));
  }

  void replay(Arguments args) {
    Marshaller marshaller(context_->handles);
    SetTable table;
    for (const Commands& each : readStreams(*context_, marshaller, args[1].As<Napi::Array>())) {
      scoria::replay(*context_, commandBuffer(args[0]), table, each);
    }
  }

  double completed(Arguments /*args*/) { return static_cast<double>(queue().completed()); }
  void yieldCore(Arguments /*args*/) { std::this_thread::yield(); }
  void waitSync(Arguments args) { queue().wait(toSize(args[0])); }

  Napi::Value wait(Arguments args) {
    const auto work = [&queue = queue(), serial = toSize(args[0])] { queue.wait(serial); };
    return runJob(args.Env(), context_->waitJobs, work, [](Napi::Env env) { return env.Undefined(); });
  }

  Napi::Value close(Arguments args) {
    reportMemory(args.Env(), -reported_);
    const std::shared_ptr<Context> context = std::move(context_);
    // From here on a job thread owns it, and exit waits for that job instead.
    std::erase_if(Environment::of(args.Env()).contexts, [&](const auto& each) { return each.lock() == context; });
    return runJob(
        args.Env(), compilerJobs(args.Env()), [context] { context->close(); },
        [context](Napi::Env env) { return messagesOf(env, *context); });
  }

  std::shared_ptr<Context> context_;
  std::shared_ptr<std::vector<double>> returns_ = std::make_shared<std::vector<double>>();
  int64_t reported_ = 0;
  Reader uploadReader_ = Reader::Processor;
};

}  // namespace

Napi::Function defineVulkanClass(Napi::Env env) { return Vulkan::define(env); }

}  // namespace scoria
