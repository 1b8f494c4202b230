// Boost.Asio, told that one thread uses it, so that it takes no locks.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "harness/guest/jobs/footprint.hpp"
#include "harness/guest/jobs/timer_churn.hpp"

namespace xtc::guest {
namespace {

namespace asio = boost::asio;
constexpr const char* peer = "boost-asio";

// Naming the executor avoids the cost of the type-erased default.
using Executor = asio::io_context::executor_type;
using Clock = std::chrono::steady_clock;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;

class Timers {
 public:
  explicit Timers(std::size_t count) {
    timers_.reserve(count);
    while (timers_.size() < count) timers_.emplace_back(context_.get_executor());
  }

  void set(std::size_t slot, std::int64_t ns) {
    timers_[slot].expires_after(std::chrono::nanoseconds(ns));
    timers_[slot].async_wait([this](boost::system::error_code error) {
      cancelled_ += error == asio::error::operation_aborted;
    });
  }
  void cancel(std::size_t slot) { timers_[slot].cancel(); }
  void turn() { context_.poll(); }
  std::uint64_t cancelled() const { return cancelled_; }

 private:
  asio::io_context context_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
  std::vector<Timer> timers_;
  std::uint64_t cancelled_ = 0;
};

class Parking {
 public:
  void park(std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
      asio::co_spawn(context_.get_executor(), wait(), asio::detached);
    }
    context_.poll();
  }
  std::uint64_t parked() const { return parked_; }

 private:
  asio::awaitable<void, Executor> wait() {
    ++parked_;
    co_await gate_.async_wait(asio::use_awaitable_t<Executor>());
    --parked_;
  }

  asio::io_context context_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
  Timer gate_{context_.get_executor(), std::chrono::hours(1)};
  std::uint64_t parked_ = 0;
};

[[maybe_unused]] const bool added = add_workloads({
    {churn_timers<Timers>, "timer/set-cancel", peer, "ns", "timer"},
    {measure_footprint<Parking>, "memory/parked", peer, "bytes", "fiber"},
});

}  // namespace
}  // namespace xtc::guest
