// What ci/steps/debugging looks at.
//
//   subject hang [SLEEPERS]   parks tasks in many ways, dumps them, and aborts in a fiber
//   subject stall             dumps while a fiber keeps another thread, and again afterwards
//   subject busy              yields and computes, for perf
#include <xtc/xtc.hpp>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

using namespace std::chrono_literals;

namespace {
volatile unsigned sink;  // written after each call, so that none is a tail call
}  // namespace

// The frames that the step looks for.
extern "C" {

[[gnu::noinline]] void inner_receive(xtc::Channel<int>& jobs) {
  const volatile int marker = 4242;
  jobs.receive();
  sink = marker;
}
[[gnu::noinline]] void outer_receive(xtc::Channel<int>& jobs) {
  inner_receive(jobs);
  sink = 1;
}
[[gnu::noinline]] void keep_yielding() {
  while (sink != 99) xtc::yield();
}
[[gnu::noinline]] void dump_and_abort() {
  xtc_dump(1);
  std::abort();
}
[[gnu::noinline]] void inner_work() {
  for (unsigned i = 0; i < 20; ++i) sink = i;
  xtc::yield();
  sink = 2;
}
[[gnu::noinline]] void outer_work() {
  for (int i = 0; i < 5'000'000; ++i) inner_work();
}
}

namespace {

xtc::Stackless<> doze() { co_await xtc::co::sleep_for(1h); }
xtc::Stackless<> await(const xtc::Task<>& task) {
  co_await xtc::co::select(xtc::on_end(task, [] {}));
}

int park_on_descriptor(xtc_task_t* self, void* socket) {
  xtc_task_park_on_fd(self, static_cast<xtc::Socket*>(socket)->fd(), XTC_IO_READABLE);
  return XTC_TASK_PENDING;
}

void hang(int sleepers) {
  xtc::Channel<int> jobs;
  xtc::Mutex mutex;
  xtc::Socket listener = xtc::Socket::listen("127.0.0.1", 0);
  const xtc::Executor idle(1);
  idle.spawn({.name = "unassigned"}, [] {}).detach();

  const xtc::Loop loop;
  const xtc::Task<> consumer = loop.spawn({.name = "consumer"}, [&] {
    const std::lock_guard lock(mutex);
    outer_receive(jobs);
  });
  loop.spawn({.name = "locker"}, [&] { mutex.lock(); }).detach();
  loop.spawn({.name = "yielder"}, keep_yielding).detach();
  loop.spawn({.name = "caf\xc3\xa9 \"1\"\n"}, [] { xtc::park(); }).detach();
  loop.spawn({.name = "dozer"}, doze()).detach();
  loop.spawn({.name = "awaiter"}, await(consumer)).detach();
  xtc_task_spawn(loop.native(), park_on_descriptor, &listener, nullptr);
  for (int i = 0; i < sleepers; ++i) loop.spawn([] { xtc::sleep_for(1h); }).detach();
  loop.spawn({.name = "last"}, [] { xtc::sleep_for(1h); }).detach();
  loop.spawn({.name = "culprit"}, dump_and_abort).get();
}

int stall() {
  std::atomic<int> stage = 0;
  const xtc::Loop loop;
  const xtc::Task<> hog = loop.spawn({.name = "hog"}, [&] {
    stage = 1;
    stage.notify_one();
    stage.wait(1);
    xtc::park();
  });
  const std::jthread runner([&] { loop.run(); });
  stage.wait(0);
  const int stalled = xtc_dump(1);
  stage = 2;
  stage.notify_one();
  while (xtc_dump(1) == XTC_E_AGAIN) {
  }
  hog.cancel();
  return stalled == XTC_E_AGAIN ? 0 : 1;
}

void busy() {
  const xtc::Loop loop;
  for (int i = 0; i < 2; ++i) loop.spawn(outer_work).detach();
  loop.run();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "stall") return stall();
  if (mode == "hang") hang(argc > 2 ? std::stoi(argv[2]) : 0);
  if (mode != "busy") return 2;
  busy();
} catch (const std::exception& error) {
  std::fprintf(stderr, "subject: %s\n", error.what());
  return 1;
}
