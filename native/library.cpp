#include "library.h"

#include <cstdlib>
#include <stdexcept>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace scoria {

#ifdef _WIN32

void* openLibrary(const std::string& path) {
  if (HMODULE library = LoadLibraryA(path.c_str())) return library;
  throw std::runtime_error(path + ": error " + std::to_string(GetLastError()));
}

void* findSymbol(void* library, const char* name) {
  if (FARPROC symbol = GetProcAddress(static_cast<HMODULE>(library), name)) return reinterpret_cast<void*>(symbol);
  throw std::runtime_error(std::string("undefined symbol: ") + name);
}

void setEnvironment(const std::string& name, const std::string& value) { _putenv_s(name.c_str(), value.c_str()); }

#else

void* openLibrary(const std::string& path) {
  if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  throw std::runtime_error(dlerror());
}

void* findSymbol(void* library, const char* name) {
  if (void* symbol = dlsym(library, name)) return symbol;
  throw std::runtime_error(std::string("undefined symbol: ") + name);
}

void setEnvironment(const std::string& name, const std::string& value) {
  // Writing races with other threads' reads, so it happens only for a real change.
  const char* current = std::getenv(name.c_str());
  if (current == nullptr || value != current) setenv(name.c_str(), value.c_str(), 1);
}

#endif

}  // namespace scoria
