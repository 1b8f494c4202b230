// A task of either kind, as its loop sees it.
#pragma once

#include <xtc_async.h>
#include <xtc_wait.h>

#include <cassert>
#include <cstddef>
#include <cstdint>

#include "core/base/list.hpp"
#include "core/memory/handle_pool.hpp"
#include "core/memory/stack_pool.hpp"
#include "core/scheduler/request_slot.hpp"
#include "core/scheduler/timers/timer_queue.hpp"

namespace xtc::core {

struct Deferred;
class StepWait;

class Wait;
class Waiter;

// What few tasks have, and so is allocated on first use. A plain thread has one too.
struct Extras {
  Deferred* deferred = nullptr;        // latest first
  Deferred* locals = nullptr;          // fiber-local values
  xtc_deadline_t* deadline = nullptr;  // the innermost
  char name[32] = {};
};

enum class Form : std::uint8_t { started_fiber, new_fiber, step, callback };

// What a loop's timers hold: a task, or a Callback.
struct Timed : TimerNode {
  explicit Timed(Form initial) : form(initial) {}
  Form form;
};

struct Task : Timed {
  enum class State : std::uint8_t {
    runnable,  // queued or running
    parked,
    nested,  // in a call that runs the loop from within; see wait/children.cpp
    ended,
  };

  using Flag = std::uint8_t;  // GCC tests several at once, which it does not for bool

  Task() : Timed(Form::step) {}

  bool is_fiber() const { return form != Form::step; }
  bool may_be_interrupted() const {
    return __builtin_expect(cancel_requested || has_deadline, false);
  }
  // Whether nothing that has run in this fiber, or been done to it, has left a mark.
  bool is_as_new() const {
    return !cancel_requested && !has_deadline && !has_unwound && !is_watched && !has_permit &&
           !has_waker && holds == 0 && extras == nullptr && joiners.empty();
  }
  const char* name() const { return extras != nullptr ? extras->name : ""; }

  // Null for a step task that only sleeps, or waits for what it said with xtc_task_park_on_*.
  Waiter* waiter() const {
    assert(state == State::parked || state == State::nested);
    return parked_in;
  }

  // What a switch touches comes first.
  State state = State::runnable;
  Flag cancel_requested : 1 = false;
  Flag has_deadline : 1 = false;
  Flag handle_kept : 1 = false;
  Flag from_shared_storage : 1 = false;
  Flag is_cleaning_up : 1 = false;  // its defers may wait, whatever a cancel says
  Flag has_unwound : 1 = false;     // so another unwinding means that one was swallowed
  Flag is_watched : 1 = false;      // from another thread, so the inbox's lock guards `joiners`
  Flag has_permit : 1 = false;      // its waker has fired
  Flag awaits_waker : 1 = false;
  // These are for step tasks.
  Flag has_waker : 1 = false;         // it has been handed out
  Flag was_woken : 1 = false;         // during this step
  Flag is_open_to_waker : 1 = false;  // and counted among the open waits for that
  Flag is_sleeping : 1 = false;
  Flag parked_on_timer : 1 = false;
  Flag is_owed_result : 1 = false;  // a wait has handed it something that a cancel would lose
  Flag has_succeeded_at_once : 1 = false;  // its latest wait, which therefore has no record
  std::int8_t status = XTC_OK;
  std::uint16_t holds = 0;
  std::uint32_t index = 0;

  union {               // by `state`
    Task* next_ready;   // runnable
    Waiter* parked_in;  // parked, nested
  };
  // A context is held as a number, since it may lie in a frame that has returned.
  union {                    // by `form`
    std::uintptr_t context;  // started_fiber; any fiber if the substrate owns the stacks
    StackPool* reservation;  // new_fiber
    StepWait* step_waits;    // step
  };
  union {                        // by `form`
    Stack* stack;                // started_fiber
    xtc_coro_fn fiber_function;  // new_fiber
    xtc_task_fn step_function;   // step
  };
  union {                  // by `state`
    void* argument;        // until the clean-up is over
    std::intptr_t result;  // ended
  };
  void (*on_end)(void* argument) = nullptr;
  Extras* extras = nullptr;
  List<Wait> joiners;  // see WaitQueue
};

static_assert(sizeof(Task) <= 72, "a parked stackless fiber has 256 bytes in all");

using TaskPool = HandlePool<Task, RequestSlot>;

}  // namespace xtc::core
