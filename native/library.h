// Shared libraries, opened at run time and never closed: drivers leave threads and exit handlers behind.
#pragma once

#include <string>

namespace scoria {

// Both throw std::runtime_error with the system's own explanation.
void* openLibrary(const std::string& path);
void* findSymbol(void* library, const char* name);

// Node unloads an addon with the worker that loaded it, but the addon's threads and exit handlers may outlive that.
void keepAddonLoaded();

// Makes the exit that is under way, with `status`, end the process before any library can clean up.
void skipExitHandlers(int status);

// Sets a variable for native code, which a worker's `process.env` does not reach.
void setEnvironment(const std::string& name, const std::string& value);

}  // namespace scoria
