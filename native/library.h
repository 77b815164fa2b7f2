// Shared libraries, opened at run time and never closed: drivers leave threads and exit handlers behind.
#pragma once

#include <string>

namespace scoria {

// Both throw std::runtime_error with the system's own explanation.
void* openLibrary(const std::string& path);
void* findSymbol(void* library, const char* name);

// Sets a variable for native code, which a worker's `process.env` does not reach.
void setEnvironment(const std::string& name, const std::string& value);

}  // namespace scoria
