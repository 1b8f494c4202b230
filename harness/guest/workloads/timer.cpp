// Timers that are cancelled, and timers that fire.
#include <vector>

#include "harness/guest/jobs/timer_churn.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

class Timers {
 public:
  explicit Timers(std::size_t count) : timers_(count) {}
  // If a cancel had missed, this run would wait for its timer.
  ~Timers() {
    for (xtc_timer_t* timer : timers_) REQUIRE_OK(xtc_timer_cancel(timer));
    loop_.run();
  }

  void set(std::size_t slot, std::int64_t ns) {
    const auto fired = [](void*) { fail("a timer fired an hour early"); };
    REQUIRE_OK(xtc_timer_set(loop_, ns, fired, nullptr, &timers_[slot]));
  }
  void cancel(std::size_t slot) { cancelled_ += xtc_timer_cancel(timers_[slot]) == XTC_OK; }
  void turn() { loop_.turn(); }
  std::uint64_t cancelled() const { return cancelled_; }

 private:
  OwnLoop loop_;
  std::vector<xtc_timer_t*> timers_;
  std::uint64_t cancelled_ = 0;
};

WORKLOAD("timer/set-cancel", .per = "timer") { churn_timers<Timers>(run); }
WORKLOAD("scale/timer-million", .per = "timer", .on_request = true) {
  churn_timers<Timers, 1'000'000>(run);
}

// Sets timers with random deadlines and fires them. The wait between the two is not timed.
template <std::uint64_t Size>
void fire_timers(Run& run) {
  constexpr std::int64_t spread = 10 * Size;
  const OwnLoop& loop = run.keep<OwnLoop>();
  const auto count = [](void* counter) { ++*static_cast<std::uint64_t*>(counter); };
  std::uint64_t fired = 0;
  std::uint32_t random = 1;
  while (run.done() < run.operations()) {
    run.start();
    for (std::uint64_t i = 0; i < Size; ++i) {
      random = random * 1664525 + 1013904223;
      REQUIRE_OK(xtc_timer_set(loop, random % spread, count, &fired, nullptr));
    }
    run.stop(0);
    REQUIRE_OK(xtc_sleep_ns(spread));
    run.start();
    loop.run();
    run.stop(Size);
  }
  REQUIRE_EQ(fired, run.done());
}

WORKLOAD("scale/timer-fire-10000", .per = "timer", .on_request = true) { fire_timers<10'000>(run); }
WORKLOAD("scale/timer-fire-1000000", .per = "timer", .on_request = true) {
  fire_timers<1'000'000>(run);
}

}  // namespace
}  // namespace xtc::guest
