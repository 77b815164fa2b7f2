#include "thread.h"

#include <stdexcept>

#ifdef _WIN32
#include <windows.h>
#endif

namespace scoria {

Thread::Thread(size_t stackBytes, std::function<void()> body) : body_(std::move(body)) {
#ifdef _WIN32
  const auto start = [](void* self) -> DWORD { return static_cast<Thread*>(self)->body_(), 0; };
  handle_ = CreateThread(nullptr, stackBytes, start, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  const bool started = handle_ != nullptr;
#else
  const auto start = [](void* self) -> void* { return static_cast<Thread*>(self)->body_(), nullptr; };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  const bool started = pthread_create(&handle_, &attributes, start, this) == 0;
  pthread_attr_destroy(&attributes);
#endif
  if (!started) throw std::runtime_error("the system refused to start a thread");
}

Thread::~Thread() {
#ifdef _WIN32
  WaitForSingleObject(handle_, INFINITE);
  CloseHandle(handle_);
#else
  pthread_join(handle_, nullptr);
#endif
}

}  // namespace scoria
