#include "core/scheduler/tasks/wind_down.hpp"

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/timers/callbacks.hpp"

namespace xtc::core {

void cancel_everything(Loop& loop) {
  do_remote_work(loop);
  loop.timers.callbacks.for_each([&](Callback& callback) { drop_timer(loop, callback); });
  for_each_task(loop, [&](Task& task) { cancel(&loop, task); });
}

bool fail_awaits(Loop& loop, WaitKind kind) {
  bool has_failed_any = false;
  for_each_task(loop, [&](Task& task) {
    if (task.state != Task::State::parked) return;
    Waiter* waiter = task.waiter();
    if (waiter != nullptr && waiter->is_for_children() != (kind == WaitKind::dropped_task)) return;
    has_failed_any = true;
    if (waiter != nullptr) return waiter->fail(XTC_E_DEADLK);
    task.holds = 0;
    loop.unpark(task);
  });
  return has_failed_any;
}

}  // namespace xtc::core
