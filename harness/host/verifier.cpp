#include "harness/host/verifier.hpp"

#include <fmt/core.h>

#include <atomic>
#include <map>

#include "harness/host/console.hpp"
#include "harness/host/parallel.hpp"

namespace xtc::host {
namespace {

using protocol::Verdict;

// A user's switch that hangs would otherwise cost a time limit for each of a hundred checks.
// The abi/* checks run regardless, since they are what finds the cause.
class Patience {
 public:
  void note_hang() { ++hangs_; }

  bool given_up_on(const PlannedCheck& check) const {
    return check.contender->user && hangs_ >= max_hangs && !check.info.name.starts_with("abi/");
  }

  Clock::duration limit_for(const Job& job, const PlannedCheck& check) const {
    if (given_up_on(check)) return {};
    const bool extended = check.info.slow && (!check.contender->user || hangs_ == 0);
    return job.time_limit() * (extended ? Job::slow_factor : 1);
  }

  static Verdict excuse() {
    return {protocol::Status::skip,
            fmt::format("not run: the switch hung in {} checks", max_hangs)};
  }

 private:
  static constexpr int max_hangs = 3;
  std::atomic<int> hangs_{0};
};

// Keeps a guest from one check to the next. It forks for each, at a tenth of the cost of starting
// an emulator again.
class Worker {
 public:
  explicit Worker(const Job& job) : job_(job) {}

  Verdict run(const PlannedCheck& check, Patience& patience) {
    if (!check.skip_reason.empty()) return {protocol::Status::skip, check.skip_reason};
    if (patience.given_up_on(check)) return Patience::excuse();

    const Transcript transcript = guest_for(check).check(
        request_for(job_, check), [&] { return patience.limit_for(job_, check); });
    const bool guest_survived = guest_->usable();
    if (!guest_survived) guest_.reset();
    if (transcript.hung_after == Clock::duration{}) return Patience::excuse();
    if (transcript.hung_after) patience.note_hang();

    Verdict verdict = judge_check(transcript);
    if (!guest_survived && transcript.ending &&
        check.contender->runner->broke(*transcript.ending)) {
      verdict = {protocol::Status::error, "the runner " + explain_failure(transcript).message};
    }
    return verdict;
  }

 private:
  Guest& guest_for(const PlannedCheck& check) {
    if (!guest_ || contender_ != check.contender) guest_.emplace(check.contender->invocation());
    contender_ = check.contender;
    return *guest_;
  }

  const Job& job_;
  std::optional<Guest> guest_;
  const Contender* contender_ = nullptr;
};

}  // namespace

report::Status to_status(protocol::Status status) {
  switch (status) {
    case protocol::Status::pass: return report::Status::pass;
    case protocol::Status::fail: return report::Status::fail;
    case protocol::Status::warn: return report::Status::warn;
    case protocol::Status::skip: return report::Status::skip;
    case protocol::Status::error: break;
  }
  return report::Status::error;
}

report::Check conclude(const Job& job, const PlannedCheck& check, const Verdict& verdict) {
  using report::Status;
  Status status = to_status(verdict.status);
  if (status == Status::fail || status == Status::warn) {
    const Words waivers = waivers_of(job, *check.contender);
    if (contains(waivers, check.info.name) || contains(waivers, check.info.depends_on)) {
      status = Status::waived;
    } else if (job.strict) {
      status = Status::fail;
    }
  }
  const bool to_look_at = status != Status::pass && status != Status::skip;
  return {check.key(), status, verdict.message, verdict.lost,
          to_look_at ? rerun_command(job, check) : ""};
}

protocol::RunCheck request_for(const Job& job, const PlannedCheck& check) {
  return {check.info.name, check.poller, waivers_of(job, *check.contender),
          check.contender->runner->emulated(), true};
}

std::vector<report::Check> verify(const Job& job, const std::vector<PlannedCheck>& plan,
                                  std::size_t workers) {
  std::map<const Contender*, Patience> patience;
  for (const PlannedCheck& check : plan) patience.try_emplace(check.contender);

  std::vector<report::Check> rows(plan.size());
  share_work(plan.size(), workers, [&](Tickets& tickets) {
    Worker worker(job);
    while (const auto index = tickets.take()) {
      const PlannedCheck& check = plan[*index];
      show_progress(fmt::format("verifying {}/{}: {}", *index + 1, plan.size(),
                                report::describe(check.key())));
      const Clock::time_point start = Clock::now();
      rows[*index] = conclude(job, check, worker.run(check, patience.at(check.contender)));
      say_if_verbose(fmt::format("{} {} in {} ms", name_of(rows[*index].status),
                                 report::describe(check.key()),
                                 (Clock::now() - start) / std::chrono::milliseconds(1)));
    }
  });
  return rows;
}

}  // namespace xtc::host
