#include "harness/host/verify/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "harness/host/system/console.hpp"
#include "harness/host/system/parallel.hpp"
#include "harness/host/verify/conclusion.hpp"
#include "harness/host/verify/crash.hpp"

namespace xtc::host {
namespace {

using protocol::Verdict;

// A user's switch that hangs would otherwise cost a time limit for each of a hundred checks.
// The abi/* checks run regardless, since they are what finds the cause.
class HangLimit {
 public:
  explicit HangLimit(SubjectPlan& subject) : hangs_(subject.hung_checks) {}

  void note_hang() { ++hangs_; }

  bool given_up_on(const PlannedCheck& check) const {
    return check.subject->user && hangs_ >= max_hangs &&
           guest_set_for(check.info.name) != GuestSet::abi;
  }

  Clock::duration limit_for(const Job& job, const PlannedCheck& check) const {
    if (given_up_on(check)) return {};
    const bool extended = check.info.slow && (!check.subject->user || hangs_ == 0);
    return job.time_limit(extended);
  }

  static Verdict not_run() {
    return {protocol::Status::skip,
            fmt::format("not run: the switch hung in {} checks", max_hangs)};
  }

 private:
  static constexpr int max_hangs = 3;
  std::atomic_ref<int> hangs_;
};

Verdict not_judged() { return {protocol::Status::skip, "not judged: the switch copies stacks"}; }

// Keeps a subject's guest from one check to the next. It forks for each, at a tenth of the cost
// of starting an emulator again.
class Worker {
 public:
  Worker(const Job& job, HangLimit& hang_limit) : job_(job), hang_limit_(hang_limit) {}

  CheckResult run(const PlannedCheck& check, const Words& ignored_registers) {
    if (!check.skip_reason.empty()) return {{protocol::Status::skip, check.skip_reason}};
    if (check.subject->startup_failure) return {*check.subject->startup_failure};
    if (check.subject->copies_stacks) return {not_judged()};
    if (hang_limit_.given_up_on(check)) return {HangLimit::not_run()};

    if (!guest_) guest_.emplace(check.subject->invocation());
    protocol::RunCheck request = request_for(job_, check);
    request.fork = true;
    request.ignored_registers = ignored_registers;
    const Transcript transcript =
        guest_->check(request, [&] { return hang_limit_.limit_for(job_, check); });
    const bool guest_survived = guest_->usable();
    if (!guest_survived) guest_.reset();
    if (transcript.hung_after == Clock::duration{}) return {HangLimit::not_run()};
    if (transcript.hung_after && transcript.started) hang_limit_.note_hang();

    if (!guest_survived && transcript.started && transcript.ending &&
        check.subject->runner->broke(*transcript.ending)) {
      return {{protocol::Status::error, "the runner " + explain_failure(transcript).message}};
    }
    CheckResult result{judge_check(transcript)};
    const auto* crash = transcript.first<protocol::CrashSite>();
    if (crash && result.verdict.status == protocol::Status::fail) {
      result.crash = *crash;
      const std::string last_words = transcript.last_words();
      if (!result.verdict.message.ends_with(last_words)) result.last_words = last_words;
    }
    return result;
  }

 private:
  const Job& job_;
  HangLimit& hang_limit_;
  std::optional<Guest> guest_;
};

// One subject's checks, which any number of threads may run together.
class Queue {
 public:
  Queue(const Job& job, SubjectPlan& subject, GuestSet set)
      : job_(job), subject_(subject), checks_(plan_checks(job, subject)), hang_limit_(subject) {
    std::erase_if(checks_,
                  [&](const auto& check) { return guest_set_for(check.info.name) != set; });
    results_.resize(checks_.size());
  }

  std::size_t size() const { return checks_.size(); }

  // Once every check has run.
  std::vector<report::Check> take_rows() {
    report_copying_once();
    for (std::size_t i = 0; i < checks_.size(); ++i) {
      const bool passed = results_[i].verdict.status == protocol::Status::pass;
      if (passed && checks_[i].info.name == "abi/registers") subject_.glue_in_doubt = false;
    }
    CrashExplainer crashes(subject_);
    std::vector<report::Check> rows;
    for (std::size_t i = 0; i < checks_.size(); ++i) {
      crashes.explain(results_[i]);
      rows.push_back(conclude(job_, checks_[i], results_[i]));
    }
    return rows;
  }

  // Returns when no check is left to start.
  void drain(const std::function<void(const PlannedCheck&)>& announce) {
    Worker worker(job_, hang_limit_);
    for (std::size_t index = next_++; index < checks_.size(); index = next_++) {
      const PlannedCheck& check = checks_[index];
      announce(check);
      const Clock::time_point start = Clock::now();
      results_[index] = run_with_register_waivers(
          job_, check, [&](const Words& ignored) { return worker.run(check, ignored); });
      say_if_verbose(fmt::format(
          "{} {} in {} ms", name_of(conclude(job_, check, results_[index]).status),
          report::describe(check.key()), (Clock::now() - start) / std::chrono::milliseconds(1)));
    }
  }

 private:
  // In place of whatever else came of it.
  void report_copying_once() {
    const auto first = std::ranges::find_if(results_, [](const CheckResult& result) {
      return result.verdict.message == protocol::copies_stacks;
    });
    if (first == results_.end()) return;
    subject_.copies_stacks = true;
    for (CheckResult& result : results_) {
      const protocol::Status status = result.verdict.status;
      const bool stands = status == protocol::Status::pass || status == protocol::Status::skip;
      if (!stands && &result != &*first) result = {not_judged()};
    }
  }

  const Job& job_;
  SubjectPlan& subject_;
  std::vector<PlannedCheck> checks_;
  std::vector<CheckResult> results_;
  std::atomic<std::size_t> next_{0};
  HangLimit hang_limit_;
};

std::size_t worker_count(const Job& job, const Runner& runner, std::size_t processors) {
  // Below the ten logins at once that sshd allows by default.
  constexpr std::size_t through_a_command = 4;
  // Natively the checks sleep ten times as long as they compute. An emulator evens that out.
  constexpr std::size_t per_processor = 8;
  constexpr std::size_t per_emulating_processor = 5;
  if (!job.runner.empty()) return through_a_command;
  return processors * (runner.emulated() ? per_emulating_processor : per_processor);
}

}  // namespace

std::vector<report::Check> verify(const Job& job, TargetPlan& plan, GuestSet set,
                                  std::size_t processors) {
  std::deque<Queue> queues;
  std::size_t total = 0;
  for (SubjectPlan& subject : plan.subjects) {
    const std::size_t checks = queues.emplace_back(job, subject, set).size();
    if (checks == 0) queues.pop_back();
    total += checks;
  }
  std::atomic<std::size_t> started{0};
  const auto announce = [&](const PlannedCheck& check) {
    show_progress(
        fmt::format("verifying {}/{}: {}", ++started, total, report::describe(check.key())));
  };

  // Each worker starts at a queue of its own and stays to its end, so that few guests are started.
  const std::size_t workers = std::min(total, worker_count(job, *plan.runner, processors));
  parallel_for(workers, workers, [&](std::size_t worker) {
    const std::size_t first = worker * queues.size() / workers;
    for (std::size_t i = 0; i < queues.size(); ++i) {
      queues[(first + i) % queues.size()].drain(announce);
    }
  });
  plan.runner->end_strays();

  std::vector<report::Check> rows;
  for (Queue& queue : queues) append(rows, queue.take_rows());
  return rows;
}

}  // namespace xtc::host
