// glslang and SPIRV-Tools, run off the JavaScript thread. lib/binding/shader-tools.ts describes the exports.
#pragma once

#include <napi.h>

namespace scoria {

void exportShaderTools(Napi::Env env, Napi::Object exports);

}  // namespace scoria
