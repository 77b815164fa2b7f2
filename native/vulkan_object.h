// The class through which JavaScript uses a Context; lib/binding/addon.ts describes each method.
#pragma once

#include <napi.h>

namespace scoria {

Napi::Function defineVulkanClass(Napi::Env env);

}  // namespace scoria
