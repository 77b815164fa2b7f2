#include "thread_pool.h"

#include <chrono>
#include <utility>

namespace scoria {
namespace {

// How long a thread spins before it sleeps. An upload comes in strips, and a wake-up costs as much as copying one.
constexpr std::chrono::microseconds lingerTime{200};

}  // namespace

ThreadPool::~ThreadPool() {
  stopping_ = true;
  round_++;
  round_.notify_all();
  for (auto& thread : threads_) thread.join();
}

void ThreadPool::share(size_t count, const std::function<void(size_t)>& task) {
  if (count == 1) return task(0);
  while (threads_.size() + 1 < size) threads_.emplace_back([this] { serve(); });
  task_ = &task;
  unfinished_ = count;
  unclaimed_ = count;
  round_++;
  round_.notify_all();
  work();
  while (unfinished_ > 0) std::this_thread::yield();
  if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::work() {
  for (size_t left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    try {
      (*task_)(left - 1);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    unfinished_--;
    left = unclaimed_;
  }
}

void ThreadPool::serve() {
  for (int seen = round_; !stopping_; seen = round_) {
    work();
    const auto deadline = std::chrono::steady_clock::now() + lingerTime;
    while (round_ == seen && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    round_.wait(seen);
  }
}

}  // namespace scoria
