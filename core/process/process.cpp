// How processes begin and end.
#include "core/process/process.hpp"

#include <algorithm>
#include <string_view>

#include "core/scheduler/mail/routing.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

using namespace xtc::core;

namespace {

constexpr std::size_t default_mailbox = 4096;
constexpr std::size_t largest_mailbox = 1 << 30;

std::intptr_t run_process(void*) {
  const Process& process = *process_of(current_task());
  process.function(process.argument);
  return 0;
}

void end_process(void*) {
  Task& task = *current_task();
  Process* process = process_of(&task);
  if (process->on_end != nullptr) {
    call_contained("a process's on_end", [&] { process->on_end(process->argument); });
  }
  task.is_process = false;
  TaskPool::slot_of(task).set(TaskSlot::ended);  // before anybody is told, on any thread
  const int status = task.cancel_requested ? int{XTC_E_ABORTED} : int{task.status};
  post_farewells(*process, process->exit_reason.value_or(status));
  delete_block(process);
}

int exit_with(Loop* loop, Task& task, int reason) {
  Process* process = process_of(&task);
  if (process == nullptr) return XTC_E_INVAL;
  if (!process->exit_reason) process->exit_reason = reason;
  return cancel(loop, task);
}

}  // namespace

int xtc_proc_spawn(xtc_loop_t* loop, xtc_proc_fn fn, void* arg, const xtc_proc_opts_t* opts,
                   xtc_pid_t* out) {
  return xtc_proc_spawn_with(loop, fn, arg, nullptr, opts, out);
}

int xtc_proc_spawn_with(xtc_loop_t* loop, xtc_proc_fn fn, void* arg, void (*on_end)(void*),
                        const xtc_proc_opts_t* opts, xtc_pid_t* out) {
  if (fn == nullptr) return XTC_E_INVAL;
  const xtc_proc_opts_t options = opts != nullptr ? *opts : xtc_proc_opts_t{};
  const std::size_t capacity =
      options.mailbox_cap == 0 ? default_mailbox : std::min(options.mailbox_cap, largest_mailbox);

  auto* process = new_block<Process>();
  if (process == nullptr) return XTC_E_NOMEM;
  if (options.name != nullptr) {
    std::string_view(options.name).copy(process->name, sizeof process->name - 1);
  }
  process->function = fn;
  process->argument = arg;
  process->on_end = on_end;

  const Recipe recipe{.fiber_function = run_process,
                      .argument = static_cast<ProcessName*>(process),
                      .on_end = end_process,
                      .mailbox_capacity = static_cast<std::uint32_t>(capacity)};
  Handle handle{};
  const int status = spawn(loop, recipe, handle);
  if (status != XTC_OK) {
    delete_block(process);
  } else if (out != nullptr) {
    *out = to_pid(handle);
  }
  return status;
}

xtc_pid_t xtc_self(void) {
  const Task* task = current_task();
  return process_of(task) == nullptr ? XTC_PID_NONE : to_pid(TaskPool::handle_of(*task));
}

int xtc_exit_self(int reason) {
  Task* self = current_task();
  if (self == nullptr || exit_with(current_loop(), *self, reason) != XTC_OK) return XTC_E_INVAL;
  // In a destructor the process is on its way out already.
  if (current_loop()->host.exceptions->uncaught != 0) return XTC_OK;
  unwind(*self);
}

int xtc_exit_pid(xtc_pid_t pid, int reason) {
  return with_task(handle_from(pid),
                   [reason](Loop* loop, Task& task) { return exit_with(loop, task, reason); });
}

int xtc_proc_at_exit(void (*fn)(void*), void* arg) {
  return process_of(current_task()) == nullptr ? XTC_E_INVAL : xtc_defer(fn, arg);
}
