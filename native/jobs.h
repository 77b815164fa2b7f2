// Work off the JavaScript thread, on threads of our own so that libuv's pool stays free for `fs`.
#pragma once

#include <napi.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "thread.h"

namespace scoria {

// Runs on the JavaScript thread; its value resolves the promise and a Napi::Error rejects it.
using Finish = std::function<Napi::Value(Napi::Env)>;
// Runs on a job thread and must not touch JavaScript; a std::exception rejects the promise.
using Work = std::function<Finish()>;

// Carries results to the JavaScript thread, and keeps Node alive only while one is due.
class Mailbox;
std::shared_ptr<Mailbox> openMailbox(Napi::Env env);

class JobQueue {
 public:
  JobQueue(std::shared_ptr<Mailbox> mailbox, unsigned maxThreads, size_t stackBytes = size_t{8} << 20);
  ~JobQueue();
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;

  Napi::Promise run(Napi::Env env, Work work);
  bool idleBy(std::chrono::steady_clock::time_point deadline);
  // Drops the jobs that have not started and waits for the rest.
  void stop();

 private:
  void serve();

  std::shared_ptr<Mailbox> mailbox_;
  unsigned maxThreads_;
  size_t stackBytes_;
  unsigned running_ = 0;
  bool stopping_ = false;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable finished_;
  std::deque<std::function<void()>> jobs_;
  std::deque<Thread> threads_;
};

// The queue that this Node environment's compilers share.
JobQueue& compilerJobs(Napi::Env env);

}  // namespace scoria
