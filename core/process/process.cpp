// How processes begin and end.
#include "core/process/process.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "core/base/immortal.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

namespace xtc::core {

namespace {

constexpr std::size_t default_mailbox = 4096;
constexpr std::size_t largest_mailbox = 1 << 30;
constexpr std::size_t spare_processes = 1024;

Process* create_process() {
  const std::lock_guard lock(global_lock(Global::processes));
  Process* process = immortal<ProcessPool>().create(process_table);
  if (process != nullptr) process->lock = &ProcessPool::slot_of(*process).lock;
  return process;
}

void destroy_process(Process& process) {
  for (Message* message = process.mailbox.first; message != nullptr;) {
    Message::Free()(std::exchange(message, message->next));
  }
  const SourceGuard guard(*process.lock);
  const std::lock_guard lock(global_lock(Global::processes));
  auto& pool = immortal<ProcessPool>();
  pool.destroy(process);
  if (pool.demand().surplus() > pool.demand().now() + 2 * spare_processes)
    pool.shrink(spare_processes);
}

std::intptr_t run_process(void* argument) {
  const Process& process = *static_cast<Process*>(argument);
  process.function(process.argument);
  return 0;
}

int step_process(xtc_task_t* self, void* argument) {
  const Process& process = *static_cast<Process*>(argument);
  return process.step(self, process.argument);
}

int spawn_process(xtc_loop_t* loop, xtc_proc_fn function, xtc_task_fn step, void* argument,
                  void (*on_end)(void*), const xtc_proc_opts_t* opts, xtc_pid_t* out) {
  if (function == nullptr && step == nullptr) return XTC_E_INVAL;
  const xtc_proc_opts_t options = opts != nullptr ? *opts : xtc_proc_opts_t{};
  Process* process = create_process();
  if (process == nullptr) return XTC_E_NOMEM;
  process->mailbox.capacity = static_cast<std::uint32_t>(
      options.mailbox_cap == 0 ? default_mailbox : std::min(options.mailbox_cap, largest_mailbox));
  process->function = function;
  process->step = step;
  process->argument = argument;
  process->on_end = on_end;

  const Handle pid = ProcessPool::handle_of(*process);
  const xtc_spawn_opts_t task_options{options.name, 0};
  const SpawnArgs args{.fiber_function = function != nullptr ? run_process : nullptr,
                       .step_function = step != nullptr ? step_process : nullptr,
                       .argument = process,
                       .on_end = end_process};
  int status = XTC_OK;
  {
    // It may start on another thread, and hand out its pid, before `task` is known.
    const SourceGuard guard(*process->lock);
    status = with_options(&task_options, args, [&](const SpawnArgs& named) {
      return spawn(loop, named, process->task);
    });
  }
  if (status != XTC_OK) {
    destroy_process(*process);
  } else if (out != nullptr) {
    *out = to_pid(pid);
  }
  return status;
}

int exit_with(Handle pid, int reason) {
  return with_process(pid, [reason](Process& process, WakeList&) {
    if (!process.exit_reason) process.exit_reason = reason;
    return request(process.task, RequestSlot::cancelled);
  });
}

}  // namespace

void end_process(void* argument) {
  Task& task = *current_task();
  Process& process = *static_cast<Process*>(argument);
  if (process.on_end != nullptr) {
    call_contained("a process's on_end", [&] { process.on_end(process.argument); });
  }
  task.on_end = nullptr;
  {
    WakeList wakes;
    const SourceGuard guard(*process.lock);
    process.has_ended = true;
    WaitQueue senders(process.mailbox.senders);
    senders.end_all(wakes, XTC_E_INVAL);
    senders.forget_leaving();
  }
  if (const std::unique_ptr<ExitNotices> notices{process.notices}) {
    const int status = task.cancel_requested ? int{XTC_E_ABORTED} : int{task.status};
    send_exit_notices(*notices, process.exit_reason.value_or(status));
  }
  destroy_process(process);
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_proc_spawn(xtc_loop_t* loop, xtc_proc_fn fn, void* arg, const xtc_proc_opts_t* opts,
                   xtc_pid_t* out) {
  return xtc_proc_spawn_with(loop, fn, arg, nullptr, opts, out);
}

int xtc_proc_spawn_with(xtc_loop_t* loop, xtc_proc_fn fn, void* arg, void (*on_end)(void*),
                        const xtc_proc_opts_t* opts, xtc_pid_t* out) {
  return spawn_process(loop, fn, nullptr, arg, on_end, opts, out);
}

int xtc_proc_spawn_step(xtc_loop_t* loop, xtc_task_fn step, void* user, void (*on_end)(void*),
                        const xtc_proc_opts_t* opts, xtc_pid_t* out) {
  return spawn_process(loop, nullptr, step, user, on_end, opts, out);
}

xtc_pid_t xtc_self(void) {
  const Process* process = current_process();
  return process == nullptr ? XTC_PID_NONE : to_pid(ProcessPool::handle_of(*process));
}

int xtc_exit_self(int reason) {
  if (exit_with(handle_from(xtc_self()), reason) != XTC_OK) return XTC_E_INVAL;
  // In a destructor the process is on its way out already, and a step task ends at its next wait.
  if (current_fiber() == nullptr || current_loop()->thread.exceptions->uncaught != 0) return XTC_OK;
  unwind(current_fiber());
}

int xtc_exit_pid(xtc_pid_t pid, int reason) { return exit_with(handle_from(pid), reason); }

int xtc_proc_at_exit(void (*fn)(void*), void* arg) {
  return current_process() == nullptr ? XTC_E_INVAL : xtc_defer(fn, arg);
}
