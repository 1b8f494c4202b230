// One thread's scheduler: the parts that it is made of, and who may run it.
//
// Fibers hand the thread straight to each other (fibers/switching.cpp). It comes back to the loop's
// own stack (cycle.cpp) only to run a step task, or to attend to the poller, timers or the inbox.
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
#include "core/scheduler/coordinator.hpp"
#include "core/scheduler/depth_first.hpp"
#include "core/scheduler/event_pump.hpp"
#include "core/scheduler/remote/inbox.hpp"
#include "core/scheduler/run_queue.hpp"
#include "core/scheduler/runner.hpp"
#include "core/scheduler/task.hpp"
#include "core/scheduler/tasks/storage.hpp"
#include "core/scheduler/timers/timer_queue.hpp"
#include "substrates/fp_control.hpp"

struct xtc_loop {};

namespace xtc::core {

// How long tasks may keep the thread among themselves, and one of them for itself.
struct Turns {
  // What a wait that is over at once costs its task, which gives way when it has spent the limit.
  static constexpr unsigned wait_in_memory = 1;
  static constexpr unsigned wait_with_system_call = 4;
  static constexpr unsigned limit = 256;

  bool spend(unsigned cost) { return __builtin_expect((spent += cost) <= limit, true); }
  void attend_at_next() { next_check = 0; }
  void give_way() {
    spent = 0;
    attend_at_next();
  }

  RunQueue::Position next_check = 0;  // at this turn, see whether the loop needs attention
  unsigned spent = 0;

  // xtc_yield_set_budget
  std::int64_t allowed_ns = 0;
  Deadline started = 0;
  std::uint64_t times_due = 0;
};

// What switches need of the thread that runs the loop; filled in anew by each run.
struct ThreadState {
  int* error_number = nullptr;
  ExceptionState* exceptions = nullptr;
  const void* latest_caller = nullptr;  // see waiting_call
  void* context = nullptr;
  const void* body_return_address = nullptr;  // see cancel.cpp
  Task* ended_fiber = nullptr;                // one that left its clean-up to the loop
  substrates::FpControl fp_control{};         // what new fibers start with
  bool sanitized = false;
  bool attends_every_turn = false;
  bool only_cancelled = false;  // see RunLimits
  unsigned nested_runs = 0;
  // See wait/children.cpp for these four.
  const Wait* nested_wait = nullptr;
  Deadline postpones_until = never;
  Handle search_hint{};
  Task* carrier = nullptr;  // the fiber on whose stack the running step is
  sanitizers::StackInfo own_stack;
};

// Only the owner writes the atomic ones, but for the limit.
struct TaskCounts {
  std::size_t live() const {
    return fibers.load(std::memory_order_relaxed) + steps.load(std::memory_order_relaxed);
  }
  void add(bool is_fiber, int change) {
    std::atomic<std::size_t>& count = is_fiber ? fibers : steps;
    count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
  }

  std::atomic<std::size_t> fibers{0};
  std::atomic<std::size_t> steps{0};
  std::atomic<std::size_t> fiber_limit{SIZE_MAX};
  std::size_t started_fibers = 0;
  std::size_t open_waits = 0;  // waits that something outside could end, and so no deadlock
};

// A timer that calls a function.
struct Callback : Timed {
  Callback() : Timed(Form::callback) {}

  std::uint32_t index = 0;
  void (*function)(void*) = nullptr;
  void* user = nullptr;
};

using CallbackPool = HandlePool<Callback, RequestSlot>;

struct Timers {
  TimerQueue queue;
  CallbackPool callbacks;
  RunQueue::Position woken_sleepers_end = 0;
};

// All the memory that a loop keeps for reuse. It goes back to the system after a burst.
struct Pools {
  BlockCache blocks;
  Storage storage;
  Deadline shrink_at = never;
  RunQueue::Position retry_carrier_at = 0;  // after one could not be had
};

class Loop final : public xtc_loop, public Runner {
 public:
  static int create(const char* poller, Coordinator* coordinator, std::unique_ptr<Loop>& out);
  // It must have no live task.
  ~Loop();

  int run(const RunLimits& limits) override;
  void stop() override { signal(Inbox::stop); }
  void pause() override { signal(Inbox::pause); }
  bool is_pinned() const override { return home_thread_ != nullptr; }
  bool may_run_here() const override;

  // Between the two, other threads leave their work in the inbox. `run` calls both.
  void set_running();
  void set_idle();

  // From then on it refuses new work. The inbox's `is_closing` says so to other threads.
  void begin_closing() { is_closing_ = true; }
  bool is_closing() const { return is_closing_; }

  Coordinator* coordinator() const { return coordinator_; }
  Task* find(Handle handle) const { return TaskPool::find(handle, *inbox_); }

  // Ends the running task's turn, and leaves it out of the queue.
  void park(Task& task, Waiter* waiter) {
    ready.pop(task);
    task.state = Task::State::parked;
    task.parked_in = waiter;
    turns.spent = 0;
  }
  void unpark(Task& task) {
    if (task.state != Task::State::parked) return;
    task.state = Task::State::runnable;
    ready.push(task);
  }

  // Queues a task to run as soon as no other is running.
  void queue_next(Task& task) {
    task.state = Task::State::runnable;
    current != nullptr ? ready.push_second(task) : ready.push_front(task);
  }
  // The same for a new task, which runs depth first if that is fair. Gives the bottom of what then
  // lies beneath it.
  Handle queue_depth_first(Task& task, Handle handle) {
    if (current == nullptr || depth_first.takes_turn_behind()) [[unlikely]] {
      ready.push(task);
      return DepthFirst::none;
    }
    ready.push_second(task);
    const Handle beneath = depth_first.bottom;
    if (beneath == DepthFirst::none) depth_first.bottom = handle;
    count_turn_ahead();
    return beneath;
  }
  void count_turn_ahead() {
    if (depth_first.count_turn()) turns.attend_at_next();
  }

  // Signals the loop, and has it look at once if it is running the caller.
  void signal(Inbox::Signal signal);

  // What a switch touches comes first.
  RunQueue ready;
  Task* current = nullptr;
  Turns turns;
  ThreadState thread;
  TaskCounts counts;
  DepthFirst depth_first;
  Timers timers;
  Pools pools;
  EventPump events{ready};
  StealQueue* stealable = nullptr;  // null unless there are other loops to steal from it

 private:
  Loop() = default;

  Coordinator* coordinator_ = nullptr;
  const void* home_thread_ = nullptr;  // where the started fibers must stay
  bool is_closing_ = false;
};

// initial-exec keeps the shared library from calling __tls_get_addr on every switch.
#ifdef __ELF__
#define XTC_FAST_THREAD_LOCAL [[gnu::tls_model("initial-exec")]]
#else
#define XTC_FAST_THREAD_LOCAL
#endif
XTC_FAST_THREAD_LOCAL extern constinit thread_local Loop* running_loop;

inline Loop* current_loop() { return running_loop; }
inline Loop& loop_from(xtc_loop_t* loop) { return static_cast<Loop&>(*loop); }

inline Task* current_task() { return running_loop == nullptr ? nullptr : running_loop->current; }
inline Task* current_fiber() {
  Task* task = current_task();
  return __builtin_expect(task != nullptr, true) && __builtin_expect(task->is_fiber(), true)
             ? task
             : nullptr;
}

}  // namespace xtc::core
