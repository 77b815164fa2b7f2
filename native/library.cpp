#include "library.h"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#ifdef _WIN32
#include <windows.h>

#include <filesystem>
#else
#include <dlfcn.h>
#endif

namespace scoria {

#ifdef _WIN32

namespace {

std::wstring widen(const std::string& utf8) {
  return std::filesystem::path(std::u8string(utf8.begin(), utf8.end())).wstring();
}

}  // namespace

void* openLibrary(const std::string& path) {
  // Unlike the default search, this one leaves out the working directory and PATH.
  if (HMODULE library = LoadLibraryExW(widen(path).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) return library;
  const DWORD error = GetLastError();
  throw std::runtime_error(path + (error == ERROR_MOD_NOT_FOUND ? ": not found" : ": error " + std::to_string(error)));
}

void* findSymbol(void* library, const char* name) {
  if (FARPROC symbol = GetProcAddress(static_cast<HMODULE>(library), name)) return reinterpret_cast<void*>(symbol);
  throw std::runtime_error(std::string("undefined symbol: ") + name);
}

void keepAddonLoaded() {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(&keepAddonLoaded), &self);
}

// Node and the loader both read the system's copy of the environment, not the C runtime's.
void setEnvironment(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(widen(name).c_str(), widen(value).c_str());
}

// At exit Windows ends the other threads, then frees this thread's fiber-local values, and only then lets each DLL
// clean up. So the process is terminated from the callback of such a value.
void skipExitHandlers(int status) {
  static const int announced = status;
  // A later 'exit' listener may change the status. This idle thread is ended with the final one, and so reveals it.
  static const HANDLE witness =
      CreateThread(nullptr, 0, [](void*) -> DWORD { return 0; }, nullptr, CREATE_SUSPENDED, nullptr);
  const DWORD slot = FlsAlloc([](void*) {
    DWORD actual = STILL_ACTIVE;
    GetExitCodeThread(witness, &actual);
    TerminateProcess(GetCurrentProcess(), actual == STILL_ACTIVE ? announced : actual);
  });
  FlsSetValue(slot, witness);
}

#else

void* openLibrary(const std::string& path) {
  if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  throw std::runtime_error(dlerror());
}

void* findSymbol(void* library, const char* name) {
  if (void* symbol = dlsym(library, name)) return symbol;
  throw std::runtime_error(std::string("undefined symbol: ") + name);
}

void keepAddonLoaded() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&keepAddonLoaded), &self) != 0) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE);
}

void setEnvironment(const std::string& name, const std::string& value) {
  // Writing races with other threads' reads, so it happens only for a real change.
  const char* current = std::getenv(name.c_str());
  if (current == nullptr || value != current) setenv(name.c_str(), value.c_str(), 1);
}

// Handlers run in reverse order, so one that is added now comes before all others.
void skipExitHandlers([[maybe_unused]] int status) {
  static constexpr auto leave = [](int actual, void*) {
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(actual);
  };
#ifdef __GLIBC__
  on_exit(leave, nullptr);
#else
  static const int announced = status;
  std::atexit([] { leave(announced, nullptr); });
#endif
}

#endif

}  // namespace scoria
