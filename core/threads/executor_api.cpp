// The executor's C API.
#include "core/base/lifetime.hpp"
#include "core/base/threads.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/threads/executor.hpp"

namespace xtc::core {

// For spawn_task.
static int spawn(xtc_exec_t* exec, const SpawnArgs& args, Handle& out) {
  if (exec == nullptr || !args.is_valid()) return XTC_E_INVAL;
  return static_cast<Executor*>(exec)->spawn(args, out);
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_exec_init(xtc_exec_t** out, int n_loops) {
  if (out == nullptr || n_loops < 0) return XTC_E_INVAL;
  if (n_loops > 1024) return XTC_E_RANGE;
  const unsigned loops =
      n_loops != 0 ? static_cast<unsigned>(n_loops) : std::min(usable_cores(), 1024U);
  std::unique_ptr<Executor> executor;
  const int status = Executor::create(loops, executor);
  *out = executor.release();
  return status;
}

int xtc_exec_fini(xtc_exec_t* exec) {
  auto* executor = static_cast<Executor*>(exec);
  if (executor == nullptr) return XTC_E_INVAL;
  if (executor->inbox().is_inherited || is_exiting_midway) return XTC_OK;
  if (!executor->close()) return XTC_E_INVAL;
  delete executor;
  return XTC_OK;
}

int xtc_exec_run(xtc_exec_t* exec) {
  return exec == nullptr ? XTC_E_INVAL : static_cast<Executor*>(exec)->run_to_the_end();
}

int xtc_exec_stop(xtc_exec_t* exec) {
  if (exec == nullptr || static_cast<Executor*>(exec)->inbox().is_inherited) return XTC_E_INVAL;
  static_cast<Executor*>(exec)->stop();
  return XTC_OK;
}

int xtc_exec_n_loops(const xtc_exec_t* exec) {
  if (exec == nullptr) return XTC_E_INVAL;
  return static_cast<int>(static_cast<const Executor*>(exec)->size());
}

int xtc_exec_loop_id(void) { return Executor::current_index(); }

xtc_loop_t* xtc_exec_loop(xtc_exec_t* exec, int index) {
  if (index < 0 || index >= xtc_exec_n_loops(exec)) return nullptr;
  return &static_cast<Executor*>(exec)->loop(static_cast<std::size_t>(index));
}

int xtc_exec_spawn(xtc_exec_t* exec, xtc_task_fn step, void* user, xtc_task_t** out) {
  return xtc_exec_spawn_with(exec, step, user, nullptr, out);
}

int xtc_exec_async(xtc_exec_t* exec, xtc_coro_fn fn, void* arg, xtc_task_t** out) {
  return xtc_exec_async_with(exec, fn, arg, nullptr, out);
}

int xtc_exec_spawn_with(xtc_exec_t* exec, xtc_task_fn step, void* user, void (*on_end)(void*),
                        xtc_task_t** out) {
  return spawn_task(exec, {.step_function = step, .argument = user, .on_end = on_end}, out);
}

int xtc_exec_async_with(xtc_exec_t* exec, xtc_coro_fn fn, void* arg, void (*on_end)(void*),
                        xtc_task_t** out) {
  return spawn_task(exec, {.fiber_function = fn, .argument = arg, .on_end = on_end}, out);
}

int xtc_exec_spawn_opts(xtc_exec_t* exec, xtc_task_fn step, void* user, void (*on_end)(void*),
                        const xtc_spawn_opts_t* opts, xtc_task_t** out) {
  return with_options(opts, {.step_function = step, .argument = user, .on_end = on_end},
                      [&](const SpawnArgs& args) { return spawn_task(exec, args, out); });
}

int xtc_exec_async_opts(xtc_exec_t* exec, xtc_coro_fn fn, void* arg, void (*on_end)(void*),
                        const xtc_spawn_opts_t* opts, xtc_task_t** out) {
  return with_options(opts, {.fiber_function = fn, .argument = arg, .on_end = on_end},
                      [&](const SpawnArgs& args) { return spawn_task(exec, args, out); });
}

int xtc_exec_spawn_on(xtc_exec_t* exec, int index, xtc_task_fn step, void* user, xtc_task_t** out) {
  return xtc_task_spawn(xtc_exec_loop(exec, index), step, user, out);
}

int xtc_exec_async_on(xtc_exec_t* exec, int index, xtc_coro_fn fn, void* arg, xtc_task_t** out) {
  return xtc_async(xtc_exec_loop(exec, index), fn, arg, out);
}
