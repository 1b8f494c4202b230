// A task of either kind, as its loop sees it.
#pragma once

#include <xtc_async.h>

#include <cstddef>
#include <cstdint>

#include "core/base/ring.hpp"
#include "core/memory/handle_pool.hpp"
#include "core/memory/stack_pool.hpp"
#include "core/scheduler/tasks/task_slot.hpp"
#include "core/scheduler/timers/timer_queue.hpp"

namespace xtc::core {

struct Deferred;
struct StepParks;

// Somebody who is told when a task ends.
struct Waiter : Ring<Waiter>::Node {
  void (*notify)(Waiter&) = nullptr;
  int status = XTC_E_AGAIN;  // until then
  std::intptr_t result = 0;
};

// The start of the argument of a fiber that is a process.
struct ProcessName {
  char name[40] = {};
};

enum class Wake : std::uint8_t { none, signalled, timed_out, cancelled };

struct Task : TimerNode {
  enum class Form : std::uint8_t { started_fiber, new_fiber, step };
  enum class State : std::uint8_t { runnable, parked, ended };  // runnable: queued or running

  Task() : TimerNode(Kind::task) {}

  bool is_fiber() const { return form != Form::step; }

  // What a switch touches comes first.
  Form form = Form::step;
  State state = State::runnable;
  Wake wake = Wake::none;
  bool cancel_requested : 1 = false;
  bool handle_kept : 1 = false;
  bool from_depot : 1 = false;
  bool is_process : 1 = false;
  bool has_waker : 1 = false;   // a step task's has been handed out
  bool has_permit : 1 = false;  // a fiber's waker has fired
  bool awaits_waker : 1 = false;
  bool is_cleaning_up : 1 = false;  // its defers may wait, whatever a cancel says
  std::int8_t status = XTC_OK;
  std::uint16_t holds = 0;
  std::uint32_t index = 0;
  Task* next_ready = nullptr;

  // In these two, a task has the member for its form.
  union {
    void* context;           // a started fiber's, or any fiber's if the substrate owns the stacks
    StackPool* reservation;  // a new fiber's
    StepParks* parks;        // a step task's, or null
  };
  union {
    Stack* stack;
    xtc_coro_fn fiber_function;
    xtc_task_fn step_function;
  };

  union {
    void* argument;
    std::intptr_t result;  // once the clean-up is over
  };
  void (*on_end)(void* argument) = nullptr;
  Deferred* deferred = nullptr;
  Ring<Waiter> waiters;
};

static_assert(sizeof(Task) <= 72, "a parked stackless fiber has 256 bytes in all");

using TaskPool = HandlePool<Task, TaskSlot>;

}  // namespace xtc::core
