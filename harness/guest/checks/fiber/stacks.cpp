// Stacks: their size, their reuse, their guards, and running out of them.
#include "harness/guest/build_traits.hpp"
#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/guards.hpp"
#include "harness/guest/system/system.hpp"

namespace xtc::guest {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t default_stack = (sizeof(void*) == 8 ? 256 : 64) * kibibyte;

std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

// Writes to the stack until it is `bytes` deeper than `top`, calls `at_bottom`, and returns.
[[gnu::noinline]] void descend(std::uintptr_t top, std::size_t bytes, void (*at_bottom)()) {
  volatile char frame[512];
  frame[0] = 1;
  frame[sizeof frame - 1] = 1;
  if (top - stack_position() < bytes) {
    descend(top, bytes, at_bottom);
  } else {
    at_bottom();
  }
  REQUIRE_EQ(frame[0] + frame[sizeof frame - 1], 2);
}

void use_stack(std::size_t bytes, void (*at_bottom)()) {
  descend(stack_position(), bytes, at_bottom);
}

CHECK("fiber/stack-size",
      "Stacks have their default size or the one set, and nearly all of it is usable") {
  REQUIRE_EQ(xtc_stack_size(), default_stack);
  const Scene scene;
  for (int round = 0; round < 2; ++round) {
    // The second round meets pooled stacks of every size.
    for (const std::size_t size : {16 * kibibyte, 256 * kibibyte + 1, 64 * kibibyte}) {
      REQUIRE_OK(xtc_set_stack_size(size));
      REQUIRE_GE(xtc_stack_size(), size);
      for (int i = 0; i < 3; ++i)
        scene.fiber([size] { use_stack(size - 12 * kibibyte, xtc_yield); });
    }
    scene.run();
  }
}

CHECK("fiber/stack-size-in-turn", "A fiber that starts as a smaller one ends gets its own size") {
  const Scene scene;
  for (const std::size_t size : {16 * kibibyte, 256 * kibibyte}) {
    REQUIRE_OK(xtc_set_stack_size(size));
    scene.fiber([size] { use_stack(size - 12 * kibibyte, [] {}); });
  }
  scene.run();
}

CHECK("fiber/stack-size-limits", "A stack size out of range is refused and changes nothing") {
  REQUIRE_EQ(xtc_set_stack_size(0), XTC_E_INVAL);
  REQUIRE_EQ(xtc_set_stack_size(16 * kibibyte - 1), XTC_E_INVAL);
  REQUIRE_EQ(xtc_set_stack_size(kibibyte * kibibyte * kibibyte + 1), XTC_E_RANGE);
  REQUIRE_EQ(xtc_set_stack_size(SIZE_MAX), XTC_E_RANGE);
  REQUIRE_EQ(xtc_stack_size(), default_stack);
}

CHECK("fiber/stack-reused",
      "A finished fiber's stack is reused at once, though its handle is kept") {
  skip_if_switch_brings_stacks();
  const Scene scene;
  std::uintptr_t lowest = UINTPTR_MAX;
  std::uintptr_t highest = 0;
  for (int i = 0; i < 50; ++i) {
    scene.fiber([&] {
      lowest = stack_position() < lowest ? stack_position() : lowest;
      highest = stack_position() > highest ? stack_position() : highest;
    });
    scene.run();
  }
  REQUIRE_LT(highest - lowest, xtc_stack_size());
}

CHECK("fiber/guarded", "Every stack has a guard below it, whether new or reused") {
  skip_if_system_makes_stacks();
  const Scene scene;
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 200; ++i) {
      scene.fiber([] {
        require_own_guard();
        xtc_yield();
      });
    }
    scene.run();
  }
}

CHECK("fiber/overflow", "An overflow ends the program, naming the fiber and the stack size") {
  skip_if_switch_brings_stacks();
  REQUIRE_OK(xtc_set_stack_size(128 * kibibyte));
  expect_death({"stack overflow", "runaway", "131072 bytes"});
  in_process([] { use_stack(SIZE_MAX, xtc_yield); }, {"runaway", 0});
}

CHECK("fiber/overflow-on-thread", "An overflow is reported on any thread that runs a loop") {
  skip_if_switch_brings_stacks();
  expect_death({"stack overflow", std::to_string(default_stack) + " bytes"});
  const Thread thread([] { in_fiber([] { use_stack(SIZE_MAX, xtc_yield); }); });
}

[[gnu::noinline]] void touch_far_end_of_large_frame() {
  volatile char frame[40'000];
  frame[0] = 1;
  asm volatile("" : : "r"(frame) : "memory");
}

CHECK("fiber/overflow-large-frame", "A 40,000-byte frame does not step over the guard") {
  skip_if_system_makes_stacks();
  expect_death({"stack overflow", "leaper"});
  const Scene scene;
  // With a stack on either side, a frame that stepped over would land in writable memory.
  scene.fiber(xtc_yield);
  scene.process(
      [] {
        xtc_yield();
        use_stack(default_stack - 12 * kibibyte, touch_far_end_of_large_frame);
      },
      {"leaper", 0});
  scene.fiber(xtc_yield);
  scene.run();
}

CHECK("fiber/out-of-stacks", "With no stack left a spawn is XTC_E_NOMEM, and the loop lives on") {
  const Scene scene;
  REQUIRE_OK(xtc_loop_set_fiber_limit(scene, 3));
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 3; ++i) {
      scene.fiber([] {
        REQUIRE_EQ(xtc_async(here(), idle_fiber, nullptr, nullptr), XTC_E_NOMEM);
        xtc_yield();
      });
    }
    xtc_task_t* task = nullptr;
    REQUIRE_EQ(xtc_async(scene, idle_fiber, nullptr, &task), XTC_E_NOMEM);
    REQUIRE_EQ(xtc_proc_spawn(scene, idle_call, nullptr, nullptr, nullptr), XTC_E_NOMEM);
    REQUIRE(task == nullptr);
    REQUIRE_EQ(xtc_loop_live(scene), 3);
    scene.run();
  }
}

CHECK("fiber/limit-across-threads", "The cap on fibers holds for spawns from another thread too") {
  in_fiber([] {
    REQUIRE_OK(xtc_loop_set_fiber_limit(here(), 1));
    const Thread thread([loop = xtc_loop_current()] {
      REQUIRE_EQ(xtc_async(loop, idle_fiber, nullptr, nullptr), XTC_E_NOMEM);
    });
  });
}

CHECK("fiber/memory-returned", "Memory goes back to the system after a burst of fibers",
      .native_only = true) {
  skip_if_switch_brings_stacks();
  if (sanitized) skip("a sanitizer keeps memory of its own");
  constexpr std::size_t fibers = 2000;
  constexpr std::size_t used = 16 * kibibyte;
  in_fiber([] {
    const std::uint64_t before = resident_bytes();
    for (std::size_t i = 0; i < fibers; ++i) here().fiber([] { use_stack(used, xtc_yield); });
    xtc_yield();
    REQUIRE_GE(resident_bytes(), before + fibers * used * 3 / 4);
    // The loop may keep the stacks for a moment, in case the burst comes again.
    for (int tries = 0; resident_bytes() > before + fibers * used / 4; ++tries) {
      REQUIRE_LT(tries, 500);
      REQUIRE_OK(xtc_proc_sleep(10 * millisecond));
    }
  });
}

}  // namespace
}  // namespace xtc::guest
