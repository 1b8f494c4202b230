#include "harness/guest/checks/support.hpp"

#include <cstdlib>
#include <cstring>
#include <thread>

#include "harness/guest/identity.hpp"

namespace xtc::guest {
namespace {

std::atomic<int> live_scenes;

xtc_loop_t* new_loop() {
  xtc_loop_t* loop = nullptr;
  REQUIRE_OK(xtc_loop_init(&loop));
  return loop;
}

}  // namespace

std::atomic<int> unfinished_bodies;

void Log::operator()(std::string_view word) {
  if (!words_.empty()) words_ += ' ';
  words_ += word;
}

void Log::operator()(std::string_view word, long long number) {
  (*this)(word);
  words_ += std::to_string(number);
}

void* stash(const void* bytes, std::size_t size) {
  // Chained, so that a leak checker can reach them.
  struct alignas(std::max_align_t) Header {
    Header* next;
  };
  static std::atomic<Header*> newest;
  auto* header = static_cast<Header*>(std::malloc(sizeof(Header) + size));
  REQUIRE(header != nullptr);
  header->next = newest.exchange(header, std::memory_order_relaxed);
  return std::memcpy(header + 1, bytes, size);
}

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

void send_text(xtc_pid_t to, std::string_view text) {
  REQUIRE_OK(xtc_send(to, text.data(), text.size()));
}

std::string receive_text(std::int64_t timeout) {
  void* data = nullptr;
  std::size_t size = 0;
  const int code = xtc_recv(&data, &size, timeout);
  if (code == XTC_E_AGAIN) return "(none)";
  REQUIRE_OK(code);
  std::string message(static_cast<const char*>(data), size);
  xtc_free(data);
  return message;
}

int receive_reason(decltype(xtc_down_decode) decode, xtc_pid_t pid) {
  void* data = nullptr;
  std::size_t size = 0;
  REQUIRE_OK(xtc_recv(&data, &size, no_timeout));
  xtc_pid_t ended = XTC_PID_NONE;
  int reason = INT32_MIN;
  REQUIRE_OK(decode(data, size, &ended, &reason));
  REQUIRE(xtc_pid_eq(ended, pid));
  xtc_free(data);
  return reason;
}

void Thread::start(void (*function)(void*), void* argument) {
  thread_ = new std::thread(function, argument);
}

Thread::~Thread() {
  auto* thread = static_cast<std::thread*>(thread_);
  thread->join();
  delete thread;
}

void wait_for(const std::atomic<bool>& flag) {
  while (!flag) xtc_sleep_ns(100 * microsecond);
}

[[gnu::noinline]] const void* thread_tag() {
  static thread_local char tag;
  const void* address = &tag;
  asm volatile("" : "+r"(address));
  return address;
}

void skip_if_system_makes_stacks() {
  if (identity().substrate == "win32")
    skip("Windows sizes and guards a Win32 fiber's stack itself");
}

std::intptr_t idle_fiber(void*) { return 0; }
int idle_step(xtc_task_t*, void*) { return XTC_TASK_DONE; }
void idle_call(void*) {}

}  // namespace xtc::guest
