#include "harness/host/measure/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "harness/host/measure/benchmark_driver.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/parallel.hpp"

namespace xtc::host {
namespace {

using namespace std::chrono_literals;

// A sample is its process's fastest slice: interference only ever adds time, and on a shared core
// it lasts so long that even the lower quartile hid a slowdown of 10%. Short slices have the best
// chance to run undisturbed, but suit only work that is the same throughout. Other workloads get
// long ones, so that a cost that comes now and then is in every slice.
constexpr double even_slice_seconds = 150e-6;
constexpr double uneven_slice_seconds = 1e-3;
constexpr std::uint64_t min_periods = 2;
constexpr long min_slices = 3;
constexpr long max_slices = 40;
constexpr auto sample_budget = 8ms;

constexpr double reference_seconds = 50e-6;
constexpr long slices_per_reference = 4;

// Without --rounds. The few are the least that give a 95% interval for a median; they are for
// emulated workloads, and those whose processes take long to set up.
constexpr int many_rounds = 20;
constexpr int few_rounds = 6;
constexpr auto costly_sample = 40ms;
constexpr int whole_runs = 10;
// Memory use hardly varies.
constexpr int rounds_of_a_size = 3;

struct Series {
  Measured* row;
  std::uint64_t reference_operations = 0;
  Clock::duration set_up = Clock::duration::max();  // the quickest so far
};

// One process, giving one sample.
class Sampler {
 public:
  Sampler(const Job& job, Series& series)
      : job_(job), series_(series), row_(*series.row), guest_(row_.planned.subject->invocation()) {}

  Measured& row() { return row_; }

  // On the thread that made this object: a guest that is started again dies with its thread.
  void await_start() {
    reference_(1);
    time_to_start_ = Clock::now() - created_;
  }

  void set_up() {
    const Clock::time_point start = Clock::now();
    period_ = workload_(1).operations;
    series_.set_up = std::min(series_.set_up, time_to_start_ + (Clock::now() - start));
  }

  // In every process: the luck of a choice that is made once per run would be in no interval.
  void choose_batch_size() {
    const bool even = row_.planned.info.deterministic && !row_.result.emulated;
    const double seconds = even ? even_slice_seconds : uneven_slice_seconds;
    const std::uint64_t periods = (calibrate(workload_, seconds) + period_ - 1) / period_;
    row_.result.iterations = std::max(min_periods, periods) * period_;
    if (series_.reference_operations == 0) {
      series_.reference_operations = calibrate(reference_, reference_seconds);
    }
  }

  void take_turn(long turn) {
    if (turn >= min_slices && turn * quickest_turn_ > sample_budget) return;
    const Clock::time_point start = Clock::now();
    const Cost cost = time_batch(workload_, row_.result.iterations);
    quickest_turn_ = std::min(quickest_turn_, Clock::now() - start);
    if (!fastest_ || cost.wall_ns < fastest_->wall_ns) fastest_ = cost;
    if (turn % slices_per_reference == 0) {
      references_.push_back(time_batch(reference_, series_.reference_operations).wall_ns);
    }
  }

  void record() {
    report::Result& result = row_.result;
    result.samples.push_back(fastest_->wall_ns);
    result.cpu_samples.push_back(fastest_->cpu_ns);
    result.reference_samples.push_back(std::ranges::min(references_));
  }

  // Cold memory, and work that is done now and then, count too.
  void record_whole_run() {
    const protocol::Measurement measured = workload_(1);
    const auto operations = static_cast<double>(measured.operations);
    row_.result.iterations = measured.operations;
    row_.result.samples.push_back(static_cast<double>(measured.wall_ns) / operations);
    row_.result.cpu_samples.push_back(static_cast<double>(measured.cpu_ns) / operations);
  }

  void record_size() {
    const protocol::Measurement measured = workload_(1);
    row_.result.iterations = measured.operations;
    row_.result.samples.push_back(static_cast<double>(measured.value) /
                                  static_cast<double>(measured.operations));
  }

 private:
  protocol::Measurement ask(const protocol::RunWorkload& request) {
    const bool slow = row_.planned.info.native_only || row_.planned.info.on_request;
    return guest_.measure(request, job_.time_limit(slow));
  }

  const Job& job_;
  Series& series_;
  Measured& row_;
  Guest guest_;
  Clock::time_point created_ = Clock::now();
  Clock::duration time_to_start_{};
  Batch workload_ = [this](std::uint64_t operations) { return ask(row_.request(operations)); };
  Batch reference_ = [this](std::uint64_t operations) {
    return ask({.name = protocol::reference_workload, .operations = operations});
  };
  std::uint64_t period_ = 1;  // the least that the workload does, such as one lap of a ring
  Clock::duration quickest_turn_ = Clock::duration::max();
  std::optional<Cost> fastest_;
  std::vector<double> references_;
};

// The rows of one workload on one target.
using Group = std::vector<Series>;

bool is_whole_run(const Group& group) { return group.front().row->planned.info.whole_run; }
bool measures_time(const Group& group) { return group.front().row->result.unit == "ns"; }

int rounds_for(const Job& job, const Group& group) {
  if (!measures_time(group)) return rounds_of_a_size;
  if (job.rounds) return *job.rounds;
  if (is_whole_run(group)) return whole_runs;
  const auto is_costly = [](const Series& series) { return series.set_up > costly_sample; };
  const bool costly = 2 * std::ranges::count_if(group, is_costly) >= std::ssize(group);
  return costly || group.front().row->result.emulated ? few_rounds : many_rounds;
}

void take_round(const Job& job, Group& group, int round) {
  std::vector<std::unique_ptr<Sampler>> samplers;
  for (std::size_t i = 0; i < group.size(); ++i) {
    Series& series = group[(i + round) % group.size()];  // nobody always goes first
    if (!series.row->failure) samplers.push_back(std::make_unique<Sampler>(job, series));
  }
  using Step = std::function<void(Sampler&)>;
  const auto attempt = [&](std::unique_ptr<Sampler>& sampler, const Step& step) {
    if (!sampler) return;
    sampler->row().attempt(job, [&] { step(*sampler); });
    if (sampler->row().failure) sampler.reset();
  };
  const auto together = [&](const Step& step) {
    parallel_for(samplers.size(), processor_count(), [&](auto i) { attempt(samplers[i], step); });
  };
  const auto in_turn = [&](const Step& step) {
    for (auto& sampler : samplers) attempt(sampler, step);
  };

  in_turn(&Sampler::await_start);
  if (!measures_time(group)) return together(&Sampler::record_size);
  if (is_whole_run(group)) {
    // Each is gone before the next begins.
    for (auto& sampler : samplers) {
      attempt(sampler, &Sampler::record_whole_run);
      sampler.reset();
    }
    return;
  }
  together(&Sampler::set_up);
  in_turn(&Sampler::choose_batch_size);
  for (long turn = 0; turn < max_slices; ++turn) {
    in_turn([&](Sampler& sampler) { sampler.take_turn(turn); });
  }
  in_turn(&Sampler::record);
  const bool any_failed = std::erase(samplers, nullptr) > 0;
  // A process with thousands of stacks takes a while to die.
  parallel_for(samplers.size(), processor_count(), [&](auto i) { samplers[i].reset(); });
  if (any_failed) group.front().row->planned.subject->runner->end_strays();
}

}  // namespace

void time_workloads(const Job& job, std::vector<Measured>& rows) {
  std::map<std::string, Group> groups;
  for (Measured& row : rows) {
    if (!row.failure) groups[row.result.key.target + " " + row.result.key.name].push_back({&row});
  }
  const int rounds = job.rounds.value_or(many_rounds);
  for (int round = 0; round < rounds; ++round) {
    for (auto& [name, group] : groups) {
      // A group with fewer rounds has them spread over the whole run.
      const long share = rounds_for(job, group);
      if (round * share % rounds >= share) continue;
      show_progress(fmt::format("timing, round {}/{}: {}", round + 1, rounds, name));
      const Clock::time_point start = Clock::now();
      take_round(job, group, round);
      say_if_verbose(fmt::format("timed {} in {} ms", name, (Clock::now() - start) / 1ms));
    }
  }
}

}  // namespace xtc::host
