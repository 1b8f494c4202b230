#include "harness/guest/checks/support/scene.hpp"

namespace xtc::guest {
namespace {

std::atomic<int> live_scenes;

xtc_loop_t* new_loop() {
  xtc_loop_t* loop = nullptr;
  REQUIRE_OK(xtc_loop_init(&loop));
  return loop;
}

}  // namespace

xtc_task_t* Cast::spawn(xtc_coro_fn function, void* argument) const {
  xtc_task_t* task = nullptr;
  REQUIRE_OK(xtc_async(loop_, function, argument, &task));
  return task;
}

xtc_task_t* Cast::spawn(xtc_task_fn function, void* argument) const {
  xtc_task_t* task = nullptr;
  REQUIRE_OK(xtc_task_spawn(loop_, function, argument, &task));
  return task;
}

xtc_pid_t Cast::spawn(xtc_proc_fn function, void* argument, const xtc_proc_opts_t& options) const {
  xtc_pid_t pid = XTC_PID_NONE;
  REQUIRE_OK(xtc_proc_spawn(loop_, function, argument, &options, &pid));
  return pid;
}

xtc_timer_t* Cast::set(std::int64_t ns, void (*function)(void*), void* argument) const {
  xtc_timer_t* timer = nullptr;
  REQUIRE_OK(xtc_timer_set(loop_, ns, function, argument, &timer));
  return timer;
}

Scene::Scene() : Cast(new_loop()) { ++live_scenes; }

Scene::~Scene() {
  if (open_) close();
  if (--live_scenes == 0) REQUIRE_EQ(unfinished_bodies.load(), 0);
}

void Scene::run() const {
  REQUIRE_OK(xtc_loop_run(*this));
  REQUIRE_EQ(xtc_loop_live(*this), 0);
}

void Scene::close() {
  REQUIRE_OK(xtc_loop_fini(*this));
  open_ = false;
}

std::intptr_t result_of(xtc_task_t* task) {
  std::intptr_t result = -1;
  REQUIRE_OK(xtc_await(task, &result));
  return result;
}

void wake(xtc_task_t* task) {
  xtc_waker_t waker;
  REQUIRE_OK(xtc_task_waker(task, &waker));
  REQUIRE_OK(xtc_waker_wake(&waker));
}

std::intptr_t idle_fiber(void*) { return 0; }
int idle_step(xtc_task_t*, void*) { return XTC_TASK_DONE; }
void idle_call(void*) {}

}  // namespace xtc::guest
