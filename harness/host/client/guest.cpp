#include "harness/host/client/guest.hpp"

#include <utility>

#include "harness/host/system/interrupt.hpp"

namespace xtc::host {

using namespace std::chrono_literals;

GuestFailure::GuestFailure(const Transcript& transcript)
    : GuestFailure(explain_failure(transcript), transcript.ending) {}

GuestFailure::GuestFailure(const protocol::Verdict& verdict, std::optional<Ending> ending)
    : std::runtime_error(verdict.message), status(verdict.status), ending(std::move(ending)) {}

protocol::Measurement measurement_in(const Transcript& transcript) {
  const auto* measurement = transcript.last<protocol::Measurement>();
  if (!measurement || measurement->operations == 0) throw GuestFailure(transcript);
  return *measurement;
}

Guest::Guest(Invocation invocation, int tries)
    : invocation_(std::move(invocation)), tries_(tries), child_(std::in_place, invocation_) {}

template <class FinalReply>
Transcript Guest::ask_once(const protocol::Request& request, const TimeLimit& limit) {
  // Wine may take many seconds to start a program on a busy machine.
  constexpr Clock::duration least_time_to_start = 30s;
  Transcript transcript;
  child_->send(protocol::encode(request));
  Clock::time_point start = Clock::now();
  usable_ = false;
  while (!transcript.flooded()) {
    const Child::Event event = child_->wait(Clock::now() + 100ms);
    transcript.take_output(child_->output());
    transcript.take_errors(child_->errors());
    if (!transcript.replies.empty() && !std::exchange(started_, true)) start = Clock::now();
    if (transcript.last<FinalReply>()) {
      usable_ = !transcript.flooded();
      break;
    }
    if (event == Child::Event::ended) {
      transcript.take_errors(child_->output());
      transcript.ending = child_->ending();
      break;
    }
    const Clock::duration allowed = started_ ? limit() : std::max(limit(), least_time_to_start);
    if (Clock::now() - start > allowed) {
      transcript.hung_after = allowed;
      break;
    }
  }
  transcript.started = started_;
  return transcript;
}

template <class FinalReply>
Transcript Guest::ask(const protocol::Request& request, const TimeLimit& limit) {
  for (int tried = 1;; ++tried) {
    Transcript transcript = ask_once<FinalReply>(request, limit);
    // A hang is slow to find out, so it has one try less.
    if (started_ || tried + (transcript.hung_after ? 1 : 0) >= tries_) return transcript;
    sleep_interruptibly(tried * 200ms);
    child_.emplace(invocation_);
  }
}

Catalog Guest::describe(Clock::duration limit) {
  const Transcript transcript = ask<protocol::Verdict>(protocol::Describe{}, [&] { return limit; });
  const auto* identity = transcript.last<protocol::Identity>();
  if (!usable_ || !identity) throw GuestFailure(transcript);

  Catalog catalog;
  catalog.unpromised = identity->unpromised;
  for (const protocol::Reply& reply : transcript.replies) {
    if (const auto* poller = std::get_if<protocol::PollerInfo>(&reply)) {
      catalog.pollers.push_back(*poller);
    } else if (const auto* check = std::get_if<protocol::CheckInfo>(&reply)) {
      catalog.checks.push_back(*check);
    } else if (const auto* workload = std::get_if<protocol::WorkloadInfo>(&reply)) {
      catalog.workloads.push_back(*workload);
    }
  }
  return catalog;
}

Transcript Guest::check(const protocol::RunCheck& request, const TimeLimit& limit) {
  Transcript transcript = ask<protocol::Ended>(request, limit);
  // Through ssh, standard error may trail standard output.
  const Deadline deadline = Clock::now() + 2s;
  while (usable_ && !transcript.missing_last_words().empty() && !transcript.flooded() &&
         child_->wait(deadline) == Child::Event::text) {
    transcript.take_output(child_->output());
    transcript.take_errors(child_->errors());
  }
  return transcript;
}

protocol::Measurement Guest::measure(const protocol::RunWorkload& request, Clock::duration limit) {
  return measurement_in(ask<protocol::Measurement>(request, [&] { return limit; }));
}

}  // namespace xtc::host
