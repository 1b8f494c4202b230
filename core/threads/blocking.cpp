// The pool of threads for calls that would stall a loop.
#include <xtc_blocking.h>

#include <cerrno>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "core/base/immortal.hpp"
#include "core/base/ring.hpp"
#include "core/scheduler/fibers/park.hpp"
#include "core/scheduler/mail/routing.hpp"

using namespace xtc::core;

namespace {

// Lives on the waiting fiber's stack, and goes back to it as a letter.
struct Job : Letter, Ring<Job>::Node {
  int (*function)(void*) = nullptr;
  void* argument = nullptr;
  int result = 0;
  int error_number = 0;
  bool returned = false;
  bool is_back = false;

  void run() {
    errno = error_number;
    returned = call_contained("a blocking call", [&] { result = function(argument); });
    error_number = errno;
  }
};

class Pool {
 public:
  // Immortal, so that exit does not wait for a call that is blocked.
  static Pool& instance() {
#ifndef _WIN32
    // A forked child has none of the threads.
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { new (&immortal<Pool>()) Pool; });
#endif
    return immortal<Pool>();
  }

  int submit(Job& job) {
    const std::lock_guard lock(mutex_);
    if (queued_ >= idle_ && threads_.size() < most_threads_) {
      try {
        threads_.emplace_back([this, era = era_] { work(era); });
        ++idle_;
      } catch (const std::exception&) {
        if (threads_.empty()) return XTC_E_RESOURCE;
      }
    }
    jobs_.push(job);
    ++queued_;
    changed_.notify_one();
    return XTC_OK;
  }

  // False if a thread has taken the job.
  bool withdraw(Job& job) {
    const std::lock_guard lock(mutex_);
    if (!job.linked()) return false;
    jobs_.remove(job);
    --queued_;
    return true;
  }

  int resize(std::size_t threads) {
    const std::lock_guard lock(mutex_);
    if (!threads_.empty()) return XTC_E_INVAL;
    most_threads_ = threads;
    return XTC_OK;
  }

  void shut_down() {
    std::vector<std::thread> ending;
    {
      const std::lock_guard lock(mutex_);
      ending.swap(threads_);
      idle_ = 0;
      ++era_;
      changed_.notify_all();
    }
    for (std::thread& thread : ending) {
      if (thread.get_id() == std::this_thread::get_id()) {
        thread.detach();
      } else {
        thread.join();
      }
    }
  }

 private:
  // A thread of an earlier era has been shut down: it empties the queue and ends.
  void work(unsigned era) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !jobs_.empty() || era != era_; });
      if (jobs_.empty()) return;
      Job& job = jobs_.pop();
      --queued_;
      if (era == era_) --idle_;
      lock.unlock();
      job.run();
      lock.lock();
      if (era == era_) ++idle_;  // before the fiber can submit its next job
      lock.unlock();
      post(job);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Ring<Job> jobs_;
  std::vector<std::thread> threads_;
  std::size_t queued_ = 0;
  std::size_t idle_ = 0;
  std::size_t most_threads_ = 16;
  unsigned era_ = 0;
};

int run_on_pool(Task& self, Job& job) {
  check_cancel(self);
  job.to = TaskPool::handle_of(self);
  job.open = [](Letter& letter, Loop* loop, Task* task) -> Letter* {
    static_cast<Job&>(letter).is_back = true;
    loop->wake(*task);
    return nullptr;
  };
  if (const int status = Pool::instance().submit(job); status != XTC_OK) return status;
  if (park_openly(self) != Wake::cancelled) return XTC_OK;
  if (!job.is_back && !Pool::instance().withdraw(job)) {
    ++self.holds;  // the call may be using this stack
    park_openly(self);
    --self.holds;
  }
  unwind(self);
}

}  // namespace

int xtc_blocking_run(int (*fn)(void*), void* arg, int* result) {
  Task* self = current_fiber();
  if (fn == nullptr || (self == nullptr && current_loop() != nullptr)) return XTC_E_INVAL;
  Job job;
  job.function = fn;
  job.argument = arg;
  job.error_number = errno;
  if (self == nullptr) {
    job.run();
  } else if (const int status = run_on_pool(*self, job); status != XTC_OK) {
    return status;
  }
  errno = job.error_number;
  if (!job.returned) return XTC_E_INTERNAL;
  if (result != nullptr) *result = job.result;
  return XTC_OK;
}

int xtc_blocking_pool_size(int threads) {
  if (threads < 1) return XTC_E_INVAL;
  if (threads > 1024) return XTC_E_RANGE;
  return Pool::instance().resize(static_cast<std::size_t>(threads));
}

void xtc_blocking_shutdown(void) { Pool::instance().shut_down(); }
