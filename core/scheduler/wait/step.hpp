// Step tasks, which run on the loop's own stack and wait between their steps. Stackless fibers are
// built on them.
#pragma once

#include <cstddef>
#include <span>

#include "core/scheduler/loop.hpp"
#include "core/scheduler/wait/selection.hpp"

namespace xtc::core {

void run_step(Loop& loop, Task& task);

// A wait that outlasts the step which began it, and so is on the heap.
class alignas(std::max_align_t) StepWait {
 public:
  enum class Role : std::uint8_t {
    whole,       // xtc_task_wait: the next step comes once it is over
    descriptor,  // xtc_task_park_on_*: the next step ends it
    task,
    polled,  // its owner advances it in each step, and it is in no list
  };

  // For the running step task.
  static int create(Role role, std::span<const xtc_case_t> cases, std::int64_t timeout,
                    StepWait*& out);
  void destroy();

  // Wait::pending, or how it has ended. The first attempt is put off if the task has had its turn.
  int begin();
  int advance();
  // Makes the next step come in time for a wait that is pending.
  void schedule_next_step();
  void stop_waiting();

  Wait& only_wait() const { return selection_.only_wait(); }
  bool is_over() const { return status != Wait::pending; }

  StepWait* next = nullptr;
  Role role;
  bool is_read = false;  // the step that may ask for its result has begun
  int status = Wait::pending;
  int error_number = 0;
  std::size_t chosen = 0;
  Waiter waiter;

 private:
  StepWait(Role role, std::span<const xtc_case_t> cases, std::int64_t timeout, std::size_t bytes,
           unsigned cost);

  std::size_t bytes_;
  unsigned cost_;
  Selection selection_;
};

// xtc_task_park_on_fd and its like. Gives the status if the wait is over at once, or else XTC_OK.
int park_step_on(xtc_task_t* self, StepWait::Role role, const xtc_case_t& description);

// Null unless `self` is the handle of the running step task.
Task* running_step(xtc_task_t* self);

}  // namespace xtc::core
