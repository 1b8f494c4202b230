#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/report/model/statistics.hpp"
#include "harness/utility/error.hpp"

// What a run found. It holds measurements only: medians and intervals are computed from them.
namespace xtc::report {

inline constexpr int schema_version = 1;

// In order of how urgently a reader should look.
enum class Status { fail, error, warn, waived, skip, pass };
inline constexpr Status all_statuses[] = {Status::fail,   Status::error, Status::warn,
                                          Status::waived, Status::skip,  Status::pass};
std::string_view name_of(Status status);

// Identifies a row. A report has at most one check and one result with a given key.
struct Key {
  std::string name;  // of the check or the workload
  std::string target;
  std::string substrate;
  std::string poller;  // empty when the row does not depend on one

  auto operator<=>(const Key&) const = default;
};
// "asm epoll", or "asm": what tells apart the rows of one workload on one target.
std::string variant_of(const Key& key);
// "yield/2 aarch64 asm epoll", for messages.
std::string describe(const Key& key);

// Lines of a check's message that start so are recognised when rows are grouped.
inline constexpr std::string_view crash_place_label = "crashed in ";
inline constexpr std::string_view waiver_label = "accept with: ";

struct Check {
  Key key;
  Status status = Status::error;
  std::string message;            // may have several lines; the first is the summary
  std::vector<std::string> lost;  // registers
  std::string rerun;              // the command that runs this row alone

  bool operator==(const Check&) const = default;
};

// This result's cost over another substrate's, from rounds in which both were timed.
struct PairedRatio {
  std::string substrate;
  std::string poller;
  Estimate ratio;

  bool operator==(const PairedRatio&) const = default;
};

struct Result {
  Key key;
  bool emulated = false;
  std::string unit = "ns";  // or "bytes"
  std::string per;          // one operation: "switch", "yield", "round trip"

  // Units per operation. Each comes from its own guest process, so that they are independent, and
  // the nth samples of one run come from the same round. Empty when only instructions were counted.
  std::vector<double> samples;
  // The guest's CPU time per operation: one per sample, or empty.
  std::vector<double> cpu_samples;
  // The time of a fixed loop, taken beside each sample: one per sample, or empty. It lets a
  // comparison tell a slower machine from slower code.
  std::vector<double> reference_samples;
  std::uint64_t iterations = 1;  // operations in one timed batch

  // Set when a Google Benchmark file kept only aggregates: `samples` then holds their centre.
  std::optional<Spread> spread;

  std::optional<double> instructions;  // per operation
  std::optional<PairedRatio> against;

  bool operator==(const Result&) const = default;
};
// Its name among Google Benchmark's rows, whose readers see nothing else of the key:
// "yield/2/aarch64/asm/emulated".
std::string benchmark_name(const Result& result);

// A selected workload that gave no result.
struct Unmeasured {
  Key key;
  Status status = Status::skip;  // or `error`, or `fail` when the workload crashed or miscounted
  std::string reason;
  std::string rerun;

  bool operator==(const Unmeasured&) const = default;
};

struct Target {
  std::string compiler;  // "g++ 12.2.0"
  std::string flags;
  std::string runner;  // "qemu-aarch64 7.2"; empty when the guest runs by itself
  bool emulated = false;
  std::string cpu;  // the model that ran the guest or its emulator; empty when unknown

  bool operator==(const Target&) const = default;
};

// Google Benchmark's "context", without the host name and the executable's path.
struct Context {
  struct Cache {
    std::string type;
    int level = 0;
    std::int64_t size = 0;
    int num_sharing = 0;

    bool operator==(const Cache&) const = default;
  };

  std::string date;     // ISO 8601
  std::string version;  // of xtcbench
  int num_cpus = 0;
  int mhz_per_cpu = 0;
  bool cpu_scaling_enabled = false;
  std::vector<Cache> caches;
  std::vector<double> load_avg;

  bool operator==(const Context&) const = default;
};

struct Report {
  Context context;
  std::map<std::string, Target> targets;
  std::vector<Check> checks;
  std::vector<Result> results;
  std::vector<Unmeasured> unmeasured;
  std::vector<std::string> warnings;  // about noise or unused waivers; each says what to do
  bool plain = false;  // read from a plain Google Benchmark file, whose keys are only names

  bool operator==(const Report&) const = default;
};

// `failed` if any row failed, else `inconclusive` if any could not be run, else `ok`.
Exit exit_status(const Report& report);

}  // namespace xtc::report
