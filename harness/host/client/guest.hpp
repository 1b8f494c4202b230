// A running guest, and the requests that it answers.
#pragma once

#include <functional>
#include <optional>

#include "harness/host/client/transcript.hpp"

namespace xtc::host {

// What a guest says that it can do.
struct Catalog {
  Words unpromised;  // checks outside its substrate's guarantees
  std::vector<protocol::PollerInfo> pollers;
  std::vector<protocol::CheckInfo> checks;
  std::vector<protocol::WorkloadInfo> workloads;
};

// Thrown in place of a catalog or a measurement.
struct GuestFailure : std::runtime_error {
  explicit GuestFailure(const Transcript& transcript);
  protocol::Status status;
  std::optional<Ending> ending;

 private:
  GuestFailure(const protocol::Verdict& verdict, std::optional<Ending> ending);
};

// The answer to a RunWorkload. Throws GuestFailure.
protocol::Measurement measurement_in(const Transcript& transcript);

class Guest {
 public:
  // Asked again and again during a wait, as a limit may shrink.
  using TimeLimit = std::function<Clock::duration()>;

  // A runner that ends or hangs before the guest has started is tried again, up to `tries` in all.
  // A time limit counts from the guest's start.
  explicit Guest(Invocation invocation, int tries = 3);

  Catalog describe(Clock::duration limit);
  Transcript check(const protocol::RunCheck& request, const TimeLimit& limit);
  protocol::Measurement measure(const protocol::RunWorkload& request, Clock::duration limit);

  // False once it has ended, hung or flooded.
  bool usable() const { return usable_; }

 private:
  template <class FinalReply>
  Transcript ask(const protocol::Request& request, const TimeLimit& limit);
  template <class FinalReply>
  Transcript ask_once(const protocol::Request& request, const TimeLimit& limit);

  Invocation invocation_;
  int tries_;
  std::optional<Child> child_;
  bool started_ = false;
  bool usable_ = true;
};

}  // namespace xtc::host
