#include "jobs.h"

namespace scoria {

class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  void open(Napi::Env env) {
    auto close = [self = shared_from_this()](Napi::Env, void*, Mailbox*) {
      const std::lock_guard lock(self->mutex_);
      self->open_ = false;
    };
    channel_ = Channel::New(env, "scoria", 0, 1, this, close, static_cast<void*>(nullptr));
    channel_.Unref(env);
  }

  // Keeps the event loop alive until one more result has been delivered.
  void expect(Napi::Env env) {
    if (due_++ == 0) channel_.Ref(env);
  }

  void post(Napi::Promise::Deferred deferred, Finish finish) {
    const std::lock_guard lock(mutex_);
    if (!open_) return;
    auto* result = new Result{deferred, std::move(finish)};
    if (channel_.NonBlockingCall(result) != napi_ok) {
      delete result;
      open_ = false;
    }
  }

 private:
  struct Result {
    Napi::Promise::Deferred deferred;
    Finish finish;
  };

  static void deliver(Napi::Env env, Napi::Function, Mailbox* self, Result* posted) {
    const std::unique_ptr<Result> result(posted);
    if (static_cast<napi_env>(env) == nullptr) return;
    if (--self->due_ == 0) self->channel_.Unref(env);
    try {
      result->deferred.Resolve(result->finish(env));
    } catch (const Napi::Error& error) {
      result->deferred.Reject(error.Value());
    }
  }

  using Channel = Napi::TypedThreadSafeFunction<Mailbox, Result, deliver>;
  Channel channel_;
  std::mutex mutex_;
  bool open_ = true;
  size_t due_ = 0;
};

std::shared_ptr<Mailbox> openMailbox(Napi::Env env) {
  auto mailbox = std::make_shared<Mailbox>();
  mailbox->open(env);
  return mailbox;
}

JobQueue::JobQueue(std::shared_ptr<Mailbox> mailbox, unsigned maxThreads, size_t stackBytes)
    : mailbox_(std::move(mailbox)), maxThreads_(maxThreads), stackBytes_(stackBytes) {}

JobQueue::~JobQueue() { stop(); }

Napi::Promise JobQueue::run(Napi::Env env, Work work) {
  const auto deferred = Napi::Promise::Deferred::New(env);
  const std::lock_guard lock(mutex_);
  if (stopping_) throw Napi::Error::New(env, "the job queue has stopped");
  if (threads_.size() < maxThreads_ && threads_.size() <= running_ + jobs_.size()) {
    threads_.emplace_back(stackBytes_, [this] { serve(); });
  }
  mailbox_->expect(env);
  jobs_.emplace_back([this, deferred, work = std::move(work)] {
    Finish finish;
    try {
      finish = work();
    } catch (const std::exception& error) {
      finish = [message = std::string(error.what())](Napi::Env env) -> Napi::Value {
        throw Napi::Error::New(env, message);
      };
    }
    mailbox_->post(deferred, std::move(finish));
  });
  queued_.notify_one();
  return deferred.Promise();
}

void JobQueue::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    queued_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    running_++;
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    running_--;
    finished_.notify_all();
  }
}

bool JobQueue::idleBy(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return finished_.wait_until(lock, deadline, [this] { return running_ == 0 && jobs_.empty(); });
}

void JobQueue::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    jobs_.clear();
  }
  queued_.notify_all();
  threads_.clear();
}

}  // namespace scoria
