// What belongs to a fiber and not to its thread.
#include <xtc_sync.h>

#include <cerrno>
#include <cfenv>
#include <exception>

#include "harness/guest/checks/support.hpp"

namespace xtc::guest {
namespace {

CHECK("fiber/errno", "Each fiber has its own errno, across every kind of wait") {
  const Scene scene;
  for (const int mine : {EDOM, ERANGE, EILSEQ}) {
    scene.fiber([mine] {
      xtc_task_t* child = here().fiber([] { errno = EPERM; });
      errno = mine;
      const int awaited = outcome_of(child);
      REQUIRE_EQ(errno, mine);
      REQUIRE_OK(awaited);
      for (int i = 0; i < 70; ++i) xtc_yield();
      REQUIRE_EQ(errno, mine);
      REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
      REQUIRE_EQ(errno, mine);
    });
  }
  scene.run();
}

[[gnu::noinline]] void throw_from_depth(int depth, int value, int& unwound) {
  const OnExit count{[&] { ++unwound; }};
  xtc_yield();
  if (depth == 0) throw value;
  throw_from_depth(depth - 1, value, unwound);
}

CHECK("fiber/exception-caught", "An exception thrown after a yield unwinds to its own handler") {
  const Scene scene;
  for (const int mine : {1, 2}) {
    scene.fiber([mine] {
      int unwound = 0;
      try {
        throw_from_depth(4, mine, unwound);
      } catch (int caught) {
        REQUIRE_EQ(caught, mine);
      }
      REQUIRE_EQ(unwound, 5);
    });
  }
  scene.run();
}

CHECK("fiber/exception-escapes", "An exception that leaves a fiber ends that fiber alone") {
  const Scene scene;
  Log log;
  xtc_task_t* thrower = scene.doomed_fiber([&] {
    defer_call([&] { log("defer"); });
    throw 1;
  });
  scene.fiber([&] { log("other"); });
  scene.run();
  REQUIRE_EQ(outcome_of(thrower), XTC_E_INTERNAL);
  REQUIRE_EQ(xtc_cancelled(thrower), 0);
  REQUIRE_EQ(log, "defer other");
}

int rethrown() {
  try {
    throw;
  } catch (int value) {
    return value;
  }
}

CHECK("fiber/yield-in-catch",
      "A fiber that yields inside a catch block rethrows its own exception") {
  const Scene scene;
  for (const int mine : {1, 2, 3}) {
    scene.fiber([mine] {
      REQUIRE(!std::current_exception());
      try {
        throw int{mine};
      } catch (int) {
        // Different counts, so that the handlers do not end last first.
        for (int i = 0; i < mine; ++i) xtc_yield();
        REQUIRE_EQ(rethrown(), mine);
        REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
        REQUIRE_EQ(rethrown(), mine);
      }
      xtc_yield();
      REQUIRE(!std::current_exception());
    });
  }
  scene.run();
}

CHECK("fiber/yield-while-unwinding", "Only the fiber that unwinds sees an uncaught exception") {
  const Scene scene;
  scene.fiber([] {
    try {
      const OnExit waits{[] {
        xtc_yield();
        REQUIRE_EQ(std::uncaught_exceptions(), 1);
      }};
      throw 1;
    } catch (int) {
      REQUIRE_EQ(std::uncaught_exceptions(), 0);
    }
  });
  scene.fiber([] {
    REQUIRE_EQ(std::uncaught_exceptions(), 0);
    xtc_yield();
    REQUIRE_EQ(std::uncaught_exceptions(), 0);
  });
  scene.run();
}

CHECK("fiber/run-in-catch", "A loop run from a catch block neither sees nor loses that exception") {
  try {
    throw 1;
  } catch (int) {
    in_fiber([] {
      REQUIRE(!std::current_exception());
      try {
        throw 2;
      } catch (int) {
        REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
        REQUIRE_EQ(rethrown(), 2);
      }
    });
    REQUIRE_EQ(rethrown(), 1);
  }
}

// More values than any target has registers, so that the compiler uses every one that it can.
template <class Number>
[[gnu::noinline]] Number mix(Number seed, void (*between)()) {
  Number a = seed, b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7;
  Number i = a + 8, j = a + 9, k = a + 10, l = a + 11, m = a + 12, n = a + 13, o = a + 14;
  Number p = a + 15, q = a + 16, r = a + 17, s = a + 18, t = a + 19;
  for (int round = 0; round < 3; ++round) {
    between();
    a += b, b += c, c += d, d += e, e += f, f += g, g += h, h += i, i += j, j += k;
    k += l, l += m, m += n, n += o, o += p, p += q, q += r, r += s, s += t, t += a;
  }
  return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t;
}

template <class Number>
void require_values_survive() {
  const Scene scene;
  for (const int seed : {100, 20'000, 3'000'000}) {
    scene.fiber([seed] {
      void (*volatile stay)() = [] {};
      void (*volatile leave)() = xtc_yield;
      REQUIRE(mix<Number>(seed, leave) == mix<Number>(seed, stay));
    });
  }
  scene.run();
}

CHECK("fiber/live-integers", "Integers that are live across a yield keep their values",
      .depends_on = "abi/registers") {
  require_values_survive<std::uintptr_t>();
}

CHECK("fiber/live-floats", "Floating-point numbers that are live across a yield keep their values",
      .depends_on = "abi/registers") {
  require_values_survive<double>();
}

// Only the x86 ABIs make a switch keep the rounding mode; on the others a leak is just a hazard.
#if defined(__x86_64__) || defined(__i386__)
constexpr auto on_rounding_leak = [](const char* message) { fail(message); };
#else
constexpr auto on_rounding_leak = warn;
#endif

CHECK("fiber/rounding-mode", "A fiber's rounding mode reaches neither other fibers nor the thread",
      .depends_on = "abi/fp-control") {
  const Scene scene;
  bool leaked = false;
  for (const int mine : {FE_UPWARD, FE_DOWNWARD}) {
    scene.fiber([&leaked, mine] {
      std::fesetround(mine);
      xtc_yield();
      leaked |= std::fegetround() != mine;
      REQUIRE_OK(xtc_proc_sleep(100 * microsecond));
      leaked |= std::fegetround() != mine;
    });
  }
  scene.run();
  leaked |= std::fegetround() != FE_TONEAREST;
  if (leaked) on_rounding_leak("a rounding mode set in one fiber was seen outside it");
}

CHECK("fiber/fresh-start", "A fiber that starts as another ends gets none of that one's state",
      .depends_on = "abi/fp-control") {
  const Scene scene;
  bool leaked = false;
  const auto body = [](void* has_leaked) {
    REQUIRE_EQ(errno, 0);
    *static_cast<bool*>(has_leaked) |= std::fegetround() != FE_TONEAREST;
    std::fesetround(FE_UPWARD);
    errno = EDOM;
  };
  for (int i = 0; i < 3; ++i) scene.fiber([&] { body(&leaked); });
  scene.fiber([&] {
    xtc_group_t group;
    REQUIRE_OK(xtc_group_init(&group, nullptr));
    for (int i = 0; i < 5; ++i) REQUIRE_OK(xtc_group_spawn(&group, body, &leaked, nullptr));
    REQUIRE_OK(xtc_group_wait(&group, no_timeout));
    REQUIRE_OK(xtc_group_fini(&group));
  });
  scene.run();
  if (leaked) on_rounding_leak("a new fiber began with the rounding mode of one that had ended");
}

}  // namespace
}  // namespace xtc::guest
