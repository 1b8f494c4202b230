// A step task cannot be suspended in a call, so its destructors run the loop from within.
//
// Whatever waits above it on that stack keeps it from going on. That is harmless for the child that
// it waits for. Any other step task, or a timer's callback, might be its owner, so those run on
// carriers: fibers that lend their stacks, and can be suspended.
#include "core/scheduler/wait/children.hpp"

#include <cstdio>
#include <mutex>
#include <optional>

#include "core/base/lifetime.hpp"
#include "core/scheduler/cycle.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/join.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/step.hpp"
#include "core/scheduler/wait/thread_parker.hpp"

namespace xtc::core {
namespace {

// Each task that is run from within may do the same, so every so often a new stack is taken.
constexpr unsigned nested_runs_per_stack = 16;
constexpr std::size_t carrier_stack_size = sizeof(void*) == 8 ? 1 << 20 : 512 << 10;
constexpr std::int64_t longest_postponement = 1'000'000'000;

int run_nested(Loop& loop, Waiter& waiter);

// Takes the running task, if there is one, out of the queue for a while. It has a waiter only if
// the loop is to run above it on the same stack.
class Nesting {
 public:
  Nesting(Loop& loop, Waiter* waiter) : loop_(loop), task_(std::exchange(loop.current, nullptr)) {
    if (task_ == nullptr) return;
    loop.ready.pop(*task_);
    task_->state = Task::State::nested;
    task_->parked_in = waiter;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() {
    loop_.current = task_;
    loop_.turns.attend_at_next();
    if (task_ == nullptr) return;
    task_->state = Task::State::runnable;
    loop_.ready.push_front(*task_);
  }

 private:
  Loop& loop_;
  Task* task_;
};

// It is the next to run. Not through spawn, which a loop refuses while it is being freed.
Task* make_carrier(Loop& loop, xtc_coro_fn body, void* argument) {
  Task* carrier = loop.pools.storage.create(
      {.fiber_function = body, .argument = argument, .stack_size = carrier_stack_size},
      loop.inbox());
  if (carrier == nullptr) return nullptr;
  loop.counts.add(true, 1);
  loop.ready.push_front(*carrier);
  return carrier;
}

struct CarriedCall {
  void (*body)(void*);
  void* argument;
};

std::intptr_t carry(void* description) {
  const CarriedCall call = *static_cast<CarriedCall*>(description);
  Loop& loop = *current_loop();
  Task& self = *loop.current;
  self.holds = 1;
  self.cancel_requested = true;  // so that a run for clean-up alone resumes it too
  const Nesting out_of_the_way(loop, nullptr);
  loop.thread.carrier = &self;
  call.body(call.argument);
  loop.thread.carrier = nullptr;
  return 0;
}

// The carrier takes the caller's place, and waits as the fiber that it is.
int wait_in_carrier(Loop& loop, Wait& wait) {
  const Nesting caller(loop, nullptr);
  Task& carrier = *std::exchange(loop.thread.carrier, nullptr);
  carrier.state = Task::State::runnable;
  loop.ready.push_front(carrier);
  loop.current = &carrier;
  const int status = wait_in_fiber(loop, carrier, wait, -1);
  loop.ready.pop(carrier);
  carrier.state = Task::State::nested;
  carrier.parked_in = nullptr;
  loop.thread.carrier = &carrier;
  return status;
}

struct NestedCall {
  Waiter& waiter;
  std::optional<int> status;
};

// Empty if no stack could be had.
std::optional<int> run_nested_on_new_stack(Loop& loop, Waiter& waiter) {
  NestedCall call{waiter, {}};
  const auto body = [](void* argument) -> std::intptr_t {
    auto& self = *static_cast<NestedCall*>(argument);
    self.status = run_nested(*current_loop(), self.waiter);
    return 0;
  };
  Task* carrier = make_carrier(loop, body, &call);
  if (carrier == nullptr) return {};

  Waiter carrier_end(loop, nullptr, -1);
  carrier->handle_kept = true;
  JoinWait join(TaskPool::handle_of(*carrier), JoinWait::for_end, nullptr);
  while (carrier_end.advance(join, [] { return false; }) == Wait::pending)
    run_nested_cycle(loop, carrier_end);
  release(&loop, *carrier);
  return call.status;
}

int run_nested(Loop& loop, Waiter& waiter) {
  const Nesting nesting(loop, &waiter);
  std::optional<int> status;
  if (++loop.thread.nested_runs % nested_runs_per_stack == 0 && !loop.thread.only_cancelled) {
    status = run_nested_on_new_stack(loop, waiter);
  }
  if (!status) status = run_nested_cycle(loop, waiter);
  --loop.thread.nested_runs;
  return *status;
}

int wait_nested(Loop& loop, Wait& wait) {
  Waiter waiter(loop, nullptr, -1);
  for (;;) {
    int status = waiter.advance(wait, [] { return false; });
    if (status != Wait::pending) return status;
    if (loop.coordinator() != nullptr) loop.coordinator()->begin_nested_run();
    const Wait* const outer = std::exchange(loop.thread.nested_wait, &wait);
    const Deadline outer_until = std::exchange(loop.thread.postpones_until, never);
    const int failure = run_nested(loop, waiter);
    loop.thread.nested_wait = outer;
    loop.thread.postpones_until = outer_until;
    if (loop.coordinator() != nullptr) loop.coordinator()->end_nested_run();
    if (failure != XTC_OK) {
      status = waiter.conclude(wait);
      return status != Wait::retry ? status : failure;
    }
  }
}

bool is_idle_and_foreign(const Loop& loop, Inbox& root) {
  if (loop.inbox().root == &root) return false;
  const std::lock_guard lock(root);
  return !root.is_claimed;
}

int wait_once(Wait& wait, Inbox& root) {
  Loop* loop = current_loop();
  if (loop == nullptr || is_idle_and_foreign(*loop, root)) {
    ThreadParker parker;
    parker.allow_clean_up_anywhere();
    return wait_in_thread(parker, wait, -1);
  }
  if (Task* fiber = current_fiber()) return wait_in_fiber(*loop, *fiber, wait, -1);
  return loop->thread.carrier != nullptr ? wait_in_carrier(*loop, wait) : wait_nested(*loop, wait);
}

}  // namespace

int wait_for_children(Wait& wait, Inbox& root) {
  const bool is_held = xtc_cancel_hold() == XTC_OK;
  int status = XTC_E_AGAIN;
  while (status == XTC_E_AGAIN) status = wait_once(wait, root);  // somebody stopped the loop
  if (is_held) xtc_cancel_allow();
  return status;
}

void run_nested_step(Loop& loop, Task& step) {
  const auto run = [](void* task) {
    Loop& own = *current_loop();
    own.current = static_cast<Task*>(task);
    run_step(own, *own.current);
  };
  if (loop.thread.nested_wait->is_for(step)) return run(&step);
  if (call_on_carrier(loop, run, &step)) return;
  // With no memory for a carrier, it waits for this run to end: on this stack it could bury the
  // task beneath it. But the run may in turn be waiting for it, so in the end it takes that risk.
  ThreadState& thread = loop.thread;
  if (thread.postpones_until == never) thread.postpones_until = now() + longest_postponement;
  const bool borrows_stack =
      thread.nested_runs < nested_runs_per_stack && now() >= thread.postpones_until;
  borrows_stack ? run(&step) : loop.ready.rotate(step);
}

bool call_on_carrier(Loop& loop, void (*body)(void*), void* argument) {
  // Asking the system in vain is slow, so that is done once in each pass through the queue.
  if (loop.ready.position() < loop.pools.retry_carrier_at) return false;
  CarriedCall call{body, argument};
  Task* const carrier = make_carrier(loop, carry, &call);
  if (carrier == nullptr) {
    loop.pools.retry_carrier_at = loop.ready.end_position();
    return false;
  }
  loop.current = carrier;
  resume_fiber(loop, *loop.current);
  loop.current = nullptr;
  return true;
}

void hasten(Handle child) {
  Task* task = find_local(child);
  if (task == nullptr || current_fiber() != nullptr || task == current_task() ||
      task->state != Task::State::runnable)
    return;
  Loop& loop = *current_loop();
  const Nesting out_of_the_way(loop, nullptr);
  // The queue is singly linked. Children mostly stand in the order of their parents, or last.
  Task* from = loop.find(loop.thread.search_hint);
  if (from == nullptr || from->state != Task::State::runnable) from = &loop.ready.front();
  loop.thread.search_hint = TaskPool::handle_of(loop.ready.move_to_front(*task, *from));
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_cancel_and_wait(xtc_task_t* task) {
  const Handle child = handle_from(task);
  if (is_exiting_midway) return XTC_OK;
  Inbox* root = nullptr;
  if (find_local(child) != nullptr) {
    root = current_loop()->inbox().root;
  } else if (const OwnerLock owner(child); !owner.is_stale()) {
    root = owner.inbox().root;
  }
  if (root == nullptr || xtc_cancel(task) != XTC_OK) return XTC_E_INVAL;
  if (task == xtc_task_current()) return XTC_E_DEADLK;

  for (int deadlocks = 0; deadlocks < most_deadlocks; ++deadlocks) {
    hasten(child);
    JoinWait join(child, JoinWait::for_drop, nullptr);
    if (const int status = wait_for_children(join, *root); status != XTC_E_DEADLK) return status;
    request(child, RequestSlot::deadlocked);
  }
  std::fputs("xtc: deadlock: a task was dropped, and cannot end before its owner goes on\n",
             stderr);
  return XTC_E_DEADLK;
}
