// Work that goes on for ever must not grow.
#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/support.hpp"
#include "harness/guest/system/system.hpp"

namespace xtc::guest {
namespace {

// The bound is below the smallest block that could leak.
void require_flat(auto repeat) {
  if (sanitized) skip("a sanitizer keeps memory of its own");
  constexpr int times = 20'000;
  repeat(times);  // fills the caches
  const std::uint64_t before = resident_bytes();
  repeat(times);
  REQUIRE_LT(resident_bytes(), before + 12 * times);
}

void serve_one_request(void*) {
  xtc_timer_t* deadline = nullptr;
  REQUIRE_OK(xtc_timer_set(here(), hour, idle_call, nullptr, &deadline));
  REQUIRE_OK(xtc_timer_set(here(), 0, idle_call, nullptr, nullptr));
  REQUIRE_OK(xtc_defer(idle_call, nullptr));
  receive_text(hour);
  REQUIRE_OK(xtc_timer_cancel(deadline));
}

void serve_requests(int count) {
  for (int i = 0; i < count; ++i) {
    xtc_pid_t worker = XTC_PID_NONE;
    xtc_task_t* helper = nullptr;
    REQUIRE_OK(xtc_proc_spawn(here(), serve_one_request, nullptr, nullptr, &worker));
    REQUIRE_OK(xtc_monitor(worker, nullptr));
    REQUIRE_OK(xtc_task_spawn(here(), idle_step, nullptr, nullptr));
    REQUIRE_OK(xtc_async(here(), idle_fiber, nullptr, &helper));
    REQUIRE_OK(outcome_of(helper));
    REQUIRE_OK(xtc_task_release(helper));
    send_text(worker, "request");
    send_text(worker, "never read");
    receive_reason(xtc_down_decode, worker);
  }
}

CHECK("loop/flat-memory", "A server that spawns, times and sends for ever stays flat in memory",
      .native_only = true) {
  in_process([] { require_flat(serve_requests); });
}

CHECK("loop/flat-memory-given-up",
      "Awaits and monitors that end before their target leave nothing on it", .native_only = true) {
  const Scene other;
  xtc_task_t* lasting_task = other.doomed_fiber([] {});
  const xtc_pid_t lasting_process = other.doomed_process([] {});
  auto watch = [&] { REQUIRE_OK(xtc_monitor(lasting_process, nullptr)); };
  const Callback<void, decltype(watch)> watcher(watch);
  const Scene scene;
  require_flat([&](int times) {
    for (int i = 0; i < times; ++i) {
      const auto park_and_leave = [](xtc_task_t* self, void* target) -> int {
        REQUIRE_OK(xtc_task_park_on_task(self, static_cast<xtc_task_t*>(target)));
        return XTC_TASK_DONE;
      };
      REQUIRE_OK(xtc_task_spawn(scene, park_and_leave, lasting_task, nullptr));
      REQUIRE_OK(xtc_proc_spawn(scene, watcher.call, watcher.argument, nullptr, nullptr));
      scene.run();
    }
  });
}

}  // namespace
}  // namespace xtc::guest
