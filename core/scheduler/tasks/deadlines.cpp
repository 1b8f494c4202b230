#include "core/scheduler/tasks/deadlines.hpp"

#include <xtc/error.hpp>

#include <algorithm>

#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/thread_setup.hpp"

namespace xtc::core {
namespace {

unsigned holds_of(const Task* self) { return self != nullptr ? self->holds : plain_thread.holds; }

template <class Visit>
void for_each_in_force(const Task* self, Visit visit) {
  if (self != nullptr && (!self->has_deadline || self->is_owed_result)) return;
  xtc_deadline_t* deadline = (self != nullptr ? *self->extras : plain_thread.extras).deadline;
  // A timer's callback is not under the deadlines of the thread that runs its loop.
  if (deadline == nullptr || (self == nullptr && deadline->loop != current_loop())) return;
  const unsigned uncaught = ExceptionState::of_this_thread().uncaught;
  for (; deadline != nullptr; deadline = deadline->outer) {
    if (deadline->holds == holds_of(self) && deadline->uncaught == uncaught) visit(*deadline);
  }
}

}  // namespace

Deadline interrupt_time(const Task* self) {
  Deadline earliest = never;
  for_each_in_force(
      self, [&](xtc_deadline_t& deadline) { earliest = std::min(earliest, deadline.time); });
  return earliest;
}

xtc_deadline_t* expired_deadline(const Task* self) {
  xtc_deadline_t* outermost = nullptr;
  Deadline time = 0;
  for_each_in_force(self, [&](xtc_deadline_t& deadline) {
    if (time == 0) time = now();
    if (deadline.time <= time) outermost = &deadline;
  });
  return outermost;
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_deadline_begin(xtc_deadline_t* deadline, int64_t timeout) {
  if (deadline == nullptr) return XTC_E_INVAL;
  Task* self = current_task();
  Extras* extras = self != nullptr ? extras_of(*self) : &plain_thread.extras;
  if (extras == nullptr) return XTC_E_NOMEM;
  *deadline = {extras->deadline,
               current_loop(),
               deadline_after(timeout),
               holds_of(self),
               ExceptionState::of_this_thread().uncaught,
               0};
  extras->deadline = deadline;
  if (self != nullptr) self->has_deadline = true;
  return XTC_OK;
}

void xtc_deadline_end(xtc_deadline_t* deadline) {
  Task* self = current_task();
  Extras& extras = self != nullptr ? *self->extras : plain_thread.extras;
  assert(extras.deadline == deadline);
  extras.deadline = deadline->outer;
  if (self != nullptr) self->has_deadline = extras.deadline != nullptr;
}

xtc_deadline_t* xtc_deadline_expired(void) { return expired_deadline(current_task()); }

int xtc_with_timeout(int64_t timeout, void (*fn)(void*), void* arg) {
  if (fn == nullptr || (current_loop() != nullptr && current_fiber() == nullptr))
    return XTC_E_INVAL;
  xtc_deadline_t deadline;
  if (const int status = xtc_deadline_begin(&deadline, timeout); status != XTC_OK) return status;
  try {
    struct End {
      ~End() { xtc_deadline_end(deadline); }
      xtc_deadline_t* deadline;
    } const end{&deadline};
    fn(arg);
    return XTC_OK;
  } catch (const xtc::Cancelled&) {
    if (deadline.has_interrupted == 0) throw;
    if (Task* self = current_task()) self->has_unwound = false;
  }
  // Or a loop of calls whose time has already run out would never give way.
  xtc_yield();
  return XTC_E_AGAIN;
}
