// Turns a stream of words, as lib/binding/stream.ts holds them, into Vulkan commands.
#pragma once

#include "queue.h"

namespace scoria {

void replay(Context& context, Frame& frame, Napi::Object stream);

}  // namespace scoria
