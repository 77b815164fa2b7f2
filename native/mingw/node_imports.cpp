// Binds Node-API to whichever program loads the addon. An import table would have to name that program's file, and so
// would fail in Electron and in any other renamed Node.
#include <windows.h>

namespace {

FARPROC findInHost(const char* name) noexcept {
  HMODULE library = GetModuleHandleW(L"libnode.dll");
  return GetProcAddress(library != nullptr ? library : GetModuleHandleW(nullptr), name);
}

}  // namespace

// The compiler calls each imported function through a pointer of this name. The build lists the functions.
extern "C" {
#define X(name) FARPROC __imp_##name = findInHost(#name);
NODE_API_SYMBOLS
}
