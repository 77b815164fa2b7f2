// Threads that share the JavaScript thread's work while it waits: a large copy, or a long replay.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace scoria {

class ThreadPool {
 public:
  explicit ThreadPool(unsigned size) : size(size) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Returns when `task` has run for every index below `count`, and throws what one of them threw. One thread calls at
  // a time.
  void share(size_t count, const std::function<void(size_t)>& task);

  // The number of threads, counting the one that calls `share`.
  const unsigned size;

 private:
  void serve();
  void work();

  std::vector<std::thread> threads_;
  const std::function<void(size_t)>* task_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::atomic<size_t> unclaimed_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  std::atomic<int> round_ = 0;
  std::atomic<bool> stopping_ = false;
};

}  // namespace scoria
