// Many stacks, and the end of memory.
#include <vector>

#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/guards.hpp"
#include "harness/guest/checks/support/memory_probe.hpp"
#include "harness/guest/system/system.hpp"

namespace xtc::guest {
namespace {

void require_room_for_many_stacks() {
  if (sanitized) skip("a sanitizer has no room for so many fibers");
  if (!has_guard_regions()) skip("this system has no guard regions, which came with Linux 6.13");
  if (sizeof(void*) < 8) skip("a 32-bit address space has no room for so many stacks");
}

CHECK("stress/million-fibers",
      "A million fibers live at once, each guarded; then the memory goes back", .native_only = true,
      .slow = true) {
  require_room_for_many_stacks();
  static constexpr int count = 1'000'000;
  const auto page = std::uint64_t{page_size()};
  if (physical_pages() < std::uint64_t{count} * 3 / 2) {
    skip("this machine has too little memory for a million stacks");
  }
  const Scene scene;
  int started = 0;
  const auto live = [](void* counter) -> std::intptr_t {
    require_own_guard();
    ++*static_cast<int*>(counter);
    xtc_yield();
    REQUIRE_EQ(*static_cast<int*>(counter), count);
    return 0;
  };
  for (int i = 0; i < count; ++i) REQUIRE_OK(xtc_async(scene, live, &started, nullptr));
  scene.run();
  REQUIRE_EQ(started, count);
  REQUIRE_LT(resident_bytes(), count * page / 8);
}

CHECK("stress/many-processes", "There is no limit of 65,536 on processes", .native_only = true,
      .slow = true) {
  require_room_for_many_stacks();
  const Scene scene;
  std::vector<xtc_pid_t> pids(70'000);
  for (std::size_t i = 0; i < pids.size(); ++i) {
    pids[i] = scene.process([i] { REQUIRE_EQ(receive_text(), std::to_string(i)); });
  }
  scene.fiber([&] {
    for (std::size_t i = 0; i < pids.size(); ++i) send_text(pids[i], std::to_string(i));
  });
  scene.run();
}

// Spawns until it is refused, and requires that all who were accepted finish, with their guards.
void spawn_until_refused(const Scene& scene) {
  int running = 0;
  const auto body = [](void* count) -> std::intptr_t {
    require_own_guard();
    xtc_yield();
    return --*static_cast<int*>(count);
  };
  int code = XTC_OK;
  while ((code = xtc_async(scene, body, &running, nullptr)) == XTC_OK) {
    REQUIRE_LT(++running, 100'000);
  }
  REQUIRE_EQ(code, XTC_E_NOMEM);
  REQUIRE_GE(running, 1);
  scene.run();
  REQUIRE_EQ(running, 0);
}

CHECK("stress/out-of-memory",
      "With the address space used up a spawn is XTC_E_NOMEM, and all finish",
      .native_only = true) {
  if (sanitized) skip("a sanitizer needs address space of its own");
  const Scene scene;
  scene.process([] {});  // or the one below would depend on what the stacks leave over
  scene.run();
  limit_address_space(256 << 20);
  spawn_until_refused(scene);
  spawn_until_refused(scene);

  stage("timers, step tasks and messages until the heap is full");
  scene.process(
      [&] {
        static const char block[1 << 16] = {};
        const auto refusal = [](auto attempt) {
          int code = XTC_OK;
          while (code == XTC_OK) code = attempt();
          return code;
        };
        REQUIRE_EQ(refusal([] { return xtc_send(xtc_self(), block, sizeof block); }), XTC_E_NOMEM);
        REQUIRE_EQ(refusal([&] { return xtc_timer_set(scene, 0, idle_call, nullptr, nullptr); }),
                   XTC_E_NOMEM);
        REQUIRE_EQ(refusal([&] { return xtc_task_spawn(scene, idle_step, nullptr, nullptr); }),
                   XTC_E_NOMEM);
      },
      {nullptr, INT32_MAX});
  scene.run();
}

CHECK("stress/out-of-mappings", "With the mappings used up a spawn is XTC_E_NOMEM, and all finish",
      .native_only = true, .slow = true) {
  if (sanitized) skip("a sanitizer needs mappings of its own");
  const Scene scene;
  scene.fiber([] {});
  scene.run();
  use_up_mappings();
  spawn_until_refused(scene);
}

}  // namespace
}  // namespace xtc::guest
