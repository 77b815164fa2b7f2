// What the addon keeps for each Node environment: the main thread, or a worker.
#pragma once

#include "context.h"
#include "thread_pool.h"

namespace scoria {

struct Environment {
  // glslang and SPIRV-Tools recurse as deep as their input nests.
  static constexpr size_t compilerStackBytes = size_t{512} << 20;
  static constexpr unsigned maxPoolThreads = 12;

  explicit Environment(Napi::Env env)
      : mailbox(openMailbox(env)), compilers(mailbox, usefulThreads(maxCompilers), compilerStackBytes) {}
  static Environment& of(Napi::Env env) { return *env.GetInstanceData<Environment>(); }

  std::shared_ptr<Mailbox> mailbox;
  JobQueue compilers;
  ThreadPool threadPool{usefulThreads(maxPoolThreads)};
  std::vector<std::weak_ptr<Context>> contexts;
  // The library's error classes, which it hands over when it loads.
  Napi::FunctionReference vulkanError;
  Napi::FunctionReference validationError;
};

}  // namespace scoria
