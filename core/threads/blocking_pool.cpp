#include "core/threads/blocking_pool.hpp"

#include <xtc_blocking.h>

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/immortal.hpp"
#include "core/base/lifetime.hpp"
#include "core/base/threads.hpp"
#include "core/scheduler/thread_setup.hpp"
#include "core/system/signals.hpp"

namespace xtc::core {
namespace {

class Pool {
 public:
  // Immortal, so that exit does not wait for a call that is blocked.
  static Pool& instance() {
    // A forked child has none of the threads.
    [[maybe_unused]] static const bool watches_forks =
        after_fork_in_child([] { new (&immortal<Pool>()) Pool; });
    return immortal<Pool>();
  }

  int submit(BlockingJob& job) {
    const std::lock_guard lock(mutex_);
    if (queued_ >= idle_ && threads_.size() < most_threads_) {
      try {
        threads_.reserve(most_threads_);
        threads_.push_back(start_thread([this, era = era_] { work(era); }));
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
  bool withdraw(BlockingJob& job) {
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
      BlockingJob& job = jobs_.pop();
      --queued_;
      if (era == era_) --idle_;
      lock.unlock();
      prepare_thread();
      {
        const BusyThread busy;
        const signals::Admission admission;
        job.run();
      }
      lock.lock();
      if (era == era_) ++idle_;  // before the fiber can submit its next job
      lock.unlock();
      job.finish();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  List<BlockingJob> jobs_;
  std::vector<std::thread> threads_;
  std::size_t queued_ = 0;
  std::size_t idle_ = 0;
  std::size_t most_threads_ = 16;
  unsigned era_ = 0;
};

}  // namespace

int BlockingJob::submit() { return Pool::instance().submit(*this); }

bool BlockingJob::take_back() { return Pool::instance().withdraw(*this); }

}  // namespace xtc::core

using namespace xtc::core;

int xtc_blocking_pool_size(int threads) {
  if (threads < 1) return XTC_E_INVAL;
  if (threads > 1024) return XTC_E_RANGE;
  return Pool::instance().resize(static_cast<std::size_t>(threads));
}

void xtc_blocking_shutdown(void) {
  if (!is_exiting_midway) Pool::instance().shut_down();
}
