// The JavaScript face of a Context; lib/binding/addon.ts describes each method.
#pragma once

#include <napi.h>

namespace scoria {

Napi::Function defineVulkanClass(Napi::Env env);

}  // namespace scoria
