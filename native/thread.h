// A thread with a stack of a chosen size, which std::thread does not offer.
#pragma once

#include <functional>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace scoria {

class Thread {
 public:
  // Only the pages of the stack that it touches take memory.
  Thread(size_t stackBytes, std::function<void()> body);
  // Waits for the body to return.
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

 private:
  std::function<void()> body_;
#ifdef _WIN32
  void* handle_ = nullptr;
#else
  pthread_t handle_{};
#endif
};

}  // namespace scoria
