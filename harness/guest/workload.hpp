// A workload does about `run.operations()` of something between start() and stop(), and then
// proves that it did. It may be run many times in one process.
//
//   WORKLOAD("yield/2", .per = "yield", .deterministic = true) {
//     ...set up...
//     run.start();
//     ...
//     run.stop(done);
//     REQUIRE_EQ(counted, done);
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "harness/guest/verdict.hpp"

namespace xtc::guest {

class Run {
 public:
  Run(std::uint64_t operations, std::shared_ptr<void>& kept) : asked_(operations), kept_(kept) {}

  // For a costly set-up: one object, made on the first run and kept while the same workload is
  // asked for again.
  template <class Fixture, class... Arguments>
  Fixture& keep(Arguments... arguments) {
    if (!kept_) kept_ = std::make_shared<Fixture>(arguments...);
    return *static_cast<Fixture*>(kept_.get());
  }

  // At least 1.
  std::uint64_t operations() const { return asked_; }
  // How many rounds of `size` operations cover operations().
  std::uint64_t rounds_of(std::uint64_t size) const { return (asked_ + size - 1) / size; }

  // Callable from any fiber or thread. Several pairs add up, to leave set-up between them out.
  void start();
  void stop(std::uint64_t done);

  // After stop(), where somebody else sets the pace.
  void count_cpu_time_only() { wall_ns_ = cpu_ns_; }
  // For work that another process has timed.
  void add(std::uint64_t done, std::uint64_t wall_ns, std::uint64_t cpu_ns) {
    done_ += done;
    wall_ns_ += wall_ns;
    cpu_ns_ += cpu_ns;
  }

  // In place of start() and stop(), where the unit is not "ns": the figure is total / count.
  void report(std::uint64_t total, std::uint64_t count) {
    value_ = total;
    done_ = count;
  }

  std::uint64_t done() const { return done_; }
  std::uint64_t wall_ns() const { return wall_ns_; }
  std::uint64_t cpu_ns() const { return cpu_ns_; }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t asked_;
  std::shared_ptr<void>& kept_;
  std::uint64_t done_ = 0;
  std::uint64_t wall_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
  std::uint64_t value_ = 0;
};

// protocol::WorkloadInfo explains the options. Give them in this order.
struct Workload {
  void (*body)(Run&);
  const char* name;
  const char* substrate = "";
  const char* unit = "ns";
  const char* per = "operation";
  bool per_poller = false;
  bool deterministic = false;
  bool native_only = false;
  bool on_request = false;
  bool whole_run = false;
};

// A workload of a fixed size, whose every sample is all of one run in a new process.
constexpr Workload whole_run(void (*body)(Run&), const char* name, const char* substrate,
                             const char* per, bool per_poller = false) {
  return {body, name, substrate, "ns", per, per_poller, false, true, true, true};
}

bool add_workload(const Workload& workload) noexcept;
bool add_workloads(std::initializer_list<Workload> table) noexcept;
const std::vector<Workload>& workloads();

}  // namespace xtc::guest

#define XTC_GUEST_WORKLOAD(function, workload_name, ...)                                      \
  static void function(::xtc::guest::Run&);                                                   \
  [[maybe_unused]] static const bool XTC_GUEST_JOIN(function, _added) =                       \
      ::xtc::guest::add_workload({.body = (function), .name = (workload_name), __VA_ARGS__}); \
  static void function(::xtc::guest::Run& run)

#define WORKLOAD(...) XTC_GUEST_WORKLOAD(XTC_GUEST_JOIN(workload_, __COUNTER__), __VA_ARGS__)
