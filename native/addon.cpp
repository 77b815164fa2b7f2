// The addon's exports; lib/binding/addon.ts describes each.
#include "environment.h"
#include "library.h"
#include "shader_tools.h"
#include "vulkan_object.h"

namespace scoria {
namespace {

void useErrors(const Napi::CallbackInfo& args) {
  Environment& environment = Environment::of(args.Env());
  environment.vulkanError = Napi::Persistent(args[0].As<Napi::Function>());
  environment.validationError = Napi::Persistent(args[1].As<Napi::Function>());
}

Napi::Value loadLibrary(const Napi::CallbackInfo& args) {
  void* library = openLibrary(args[0].As<Napi::String>());
  if (args[1].IsUndefined()) return args[1];
  return Napi::External<void>::New(args.Env(), findSymbol(library, args[1].As<Napi::String>().Utf8Value().c_str()));
}

void setVariable(const Napi::CallbackInfo& args) {
  const std::lock_guard lock(lifecycleMutex());
  setEnvironment(args[0].As<Napi::String>(), args[1].As<Napi::String>());
}

// Exit handlers tear a driver down under its own busy threads, which crashes or hangs. So work gets a moment to
// finish, and otherwise the process ends without them.
void prepareForExit(const Napi::CallbackInfo& args) {
  Environment& environment = Environment::of(args.Env());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  const bool idle = std::ranges::all_of(environment.contexts, [deadline](const auto& each) {
    const auto context = each.lock();
    return !context || context->idleBy(deadline);
  });
  if (!idle || !environment.compilers.idleBy(deadline)) skipExitHandlers(args[0].As<Napi::Number>().Int32Value());
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  keepAddonLoaded();
  env.SetInstanceData(new Environment(env));
  exports.Set("Vulkan", defineVulkanClass(env));
  exports.Set("useErrors", Napi::Function::New<useErrors>(env));
  exports.Set("loadLibrary", Napi::Function::New<loadLibrary>(env));
  exports.Set("setEnvironment", Napi::Function::New<setVariable>(env));
  exports.Set("prepareForExit", Napi::Function::New<prepareForExit>(env));
  exportShaderTools(env, exports);
  return exports;
}

}  // namespace

JobQueue& compilerJobs(Napi::Env env) { return Environment::of(env).compilers; }

NODE_API_MODULE(scoria, initialize)

}  // namespace scoria
