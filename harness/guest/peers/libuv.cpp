// libuv. Its timers count whole milliseconds from the loop's cached time, so it reads no clock.
#include <uv.h>

#include "harness/guest/jobs/timer_churn.hpp"

namespace xtc::guest {
namespace {

class Timers {
 public:
  explicit Timers(std::size_t count) : timers_(count) {
    REQUIRE_OK(uv_loop_init(&loop_));
    for (uv_timer_t& timer : timers_) REQUIRE_OK(uv_timer_init(&loop_, &timer));
  }
  ~Timers() {
    for (uv_timer_t& timer : timers_) uv_close(reinterpret_cast<uv_handle_t*>(&timer), nullptr);
    turn();
    REQUIRE_OK(uv_loop_close(&loop_));
  }

  void set(std::size_t slot, std::int64_t ns) {
    const auto fired = [](uv_timer_t*) { fail("a timer fired an hour early"); };
    REQUIRE_OK(uv_timer_start(&timers_[slot], fired, ns / 1'000'000, 0));
  }
  void cancel(std::size_t slot) { cancelled_ += uv_timer_stop(&timers_[slot]) == 0; }
  void turn() { uv_run(&loop_, UV_RUN_NOWAIT); }
  std::uint64_t cancelled() const { return cancelled_; }

 private:
  uv_loop_t loop_{};
  std::vector<uv_timer_t> timers_;
  std::uint64_t cancelled_ = 0;
};

WORKLOAD("timer/set-cancel", .substrate = "libuv", .per = "timer") { churn_timers<Timers>(run); }

}  // namespace
}  // namespace xtc::guest
