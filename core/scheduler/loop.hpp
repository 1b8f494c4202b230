// One thread's scheduler.
//
// Fibers hand the thread straight to each other (fibers/switching.cpp). It comes back to the loop's
// own stack only to run a step task, or to attend to the poller, the timers or the inbox.
#pragma once

#include <xtc_loop.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/clock.hpp"
#include "core/base/exceptions.hpp"
#include "core/base/sanitizers.hpp"
#include "core/memory/block_cache.hpp"
#include "core/reactor/reactor.hpp"
#include "core/scheduler/mail/inbox.hpp"
#include "core/scheduler/run_queue.hpp"
#include "core/scheduler/tasks/storage.hpp"
#include "core/scheduler/tasks/task.hpp"
#include "core/scheduler/timers/timer_queue.hpp"
#include "substrates/fp_control.hpp"

struct xtc_loop {};

namespace xtc::core {

// What a loop asks of the executor that it is part of.
class Coordinator : public Runner {
 public:
  // Gives the loop a task that has not started, if there is one for it.
  virtual void supply(Loop& loop) = 0;
  virtual bool has_supply() const = 0;
  // Around a wait in the poller, which is skipped if begin_rest says no. A loop is `stuck` if only
  // another loop of the executor could wake it.
  virtual bool begin_rest(Loop& loop, bool stuck) = 0;
  virtual void end_rest(Loop& loop) = 0;

 protected:
  ~Coordinator() = default;
};

struct Callback : TimerNode {
  Callback() : TimerNode(Kind::callback) {}

  std::uint32_t index = 0;
  void (*function)(void*) = nullptr;
  void* user = nullptr;
};

using CallbackPool = HandlePool<Callback, Slot>;

// What switches need of the thread that runs the loop; filled in anew by each run.
struct Host {
  int* error_number = nullptr;
  ExceptionState* exceptions = nullptr;
  const void* latest_caller = nullptr;  // see waiting_call
  void* context = nullptr;
  const void* body_return_address = nullptr;  // see cancel.cpp
  Task* ended_fiber = nullptr;                // one that left its clean-up to the loop
  substrates::FpControl fp_control{};         // what new fibers start with
  bool sanitized = false;
  sanitizers::Place place;
};

struct YieldBudget {
  std::int64_t allowed = 0;
  Deadline turn_started = 0;
  std::uint64_t times_due = 0;
};

class Loop final : public xtc_loop, public Runner {
 public:
  static int create(const char* poller, Coordinator* coordinator, std::unique_ptr<Loop>& out);
  // The loop must be claimed, and have no live task.
  ~Loop();

  bool claim() override;
  bool claim_for_closing();
  int run_claimed() override;
  void unclaim() override;
  void stop() override;

  // Cancels every task and runs their clean-up, as run_claimed does. Call it until none is live.
  int wind_down();
  // Returns the memory of a burst before the loop falls idle for good.
  void shrink_after_run();

  Reactor& reactor() const { return *reactor_; }
  Inbox& inbox() const { return *inbox_; }
  Coordinator* coordinator() const { return coordinator_; }
  const Storage& storage() const { return storage_; }
  std::size_t live() const {
    return live_fibers_.load(std::memory_order_relaxed) +
           live_steps_.load(std::memory_order_relaxed);
  }

  // Tasks: lifecycle.hpp.
  int spawn(const Recipe& recipe, Handle& out);
  bool is_at_fiber_limit() const;
  void adopt(Task& task);
  void retire(Task& task);
  void destroy(Task& task);
  Task* find(Handle handle) const { return TaskPool::find(handle, *inbox_); }

  // Ends the running task's turn, and leaves it out of the queue.
  void set_aside(Task& task) {
    task.state = Task::State::parked;
    ready.pop(task);
  }
  // Schedules a parked task. A signal that comes while it is queued still counts.
  void wake(Task& task) {
    task.wake = Wake::signalled;
    unpark(task);
  }
  void unpark(Task& task) {
    if (task.state != Task::State::parked) return;
    task.state = Task::State::runnable;
    ready.push(task);
  }

  int set_timer(Deadline deadline, void (*function)(void*), void* user, xtc_timer_t** out);
  void cancel_timer(Callback& callback);

  // Whether another task may be taken from `ready`, or the loop has something to attend to first.
  bool may_switch() { return ready.position() < next_check_ || renew_switches(); }
  // The same in two parts, for a task whose turn is not over yet.
  bool turn_is_the_last() const { return ready.position() + 1 >= next_check_; }
  bool renew_switches();
  void attend_at_next_switch() { next_check_ = 0; }
  // A wait that does not go through the loop must look for letters itself.
  void open_letters();
  void expect_reply() { mail_is_likely_ = true; }

  // What a switch touches comes first.
  RunQueue ready;
  Task* current = nullptr;

 private:
  RunQueue::Position next_check_ = 0;

 public:
  Host host;
  TimerQueue timers;
  BlockCache blocks;
  YieldBudget budget;
  std::size_t open_waits = 0;  // waits that another thread could end, and so no deadlock
  std::size_t started_fibers = 0;
  std::atomic<std::size_t> fiber_limit{SIZE_MAX};
  std::atomic<std::size_t> fibers_in_the_post{0};

 private:
  Loop() = default;

  // loop.cpp
  int drive();
  void run_ready();
  bool needs_attention();
  bool watches_every_switch() const { return host.sanitized || budget.allowed > 0; }
  bool poll_is_due(Deadline time) const;
  int poll(std::int64_t timeout);
  int rest(bool stuck);
  bool spin_for_mail(Deadline deadline);
  void fire_timers();

  // capacity.cpp
  bool reserve_place() { return live() + callbacks_.demand().now() < places_ || grow_places(); }
  bool grow_places();
  bool resize_places(std::size_t places);
  std::size_t surplus() const;
  void shrink(std::size_t most_spare);
  void shrink_when_due();

  void count(bool fiber, int change);
  void admit(Task& task);
  void break_deadlock();
  template <class Visit>
  void for_each_task(Visit visit);

  Inbox* inbox_ = nullptr;
  std::unique_ptr<Reactor> reactor_;
  Coordinator* coordinator_ = nullptr;
  Storage storage_;
  CallbackPool callbacks_;

  // Only the owner writes these two.
  std::atomic<std::size_t> live_steps_{0};
  std::atomic<std::size_t> live_fibers_{0};
  std::size_t places_ = 0;  // the room in `timers`
  bool closing_ = false;
  bool wound_down_before_ = false;
  const void* home_thread_ = nullptr;  // where the started fibers must stay

  Deadline polled_at_ = 0;
  RunQueue::Position next_poll_position_ = 0;
  RunQueue::Position last_poll_position_ = 0;
  RunQueue::Position woken_sleepers_end_ = 0;
  Deadline shrink_at_ = never;
  bool mail_is_likely_ = false;
  unsigned spins_to_skip_ = 0;
  unsigned spin_backoff_ = 0;
};

// initial-exec keeps the shared library from calling __tls_get_addr on every switch.
#ifdef __ELF__
[[gnu::tls_model("initial-exec")]]
#endif
extern constinit thread_local Loop* running_loop;

inline Loop* current_loop() { return running_loop; }
inline Loop& loop_from(xtc_loop_t* loop) { return static_cast<Loop&>(*loop); }

inline Task* current_task() { return running_loop == nullptr ? nullptr : running_loop->current; }
inline Task* current_fiber() {
  Task* task = current_task();
  return task != nullptr && task->is_fiber() ? task : nullptr;
}

}  // namespace xtc::core
