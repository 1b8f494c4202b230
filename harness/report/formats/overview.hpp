#pragma once

#include <array>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "harness/report/model/report.hpp"

// A report's rows, grouped and ordered as every readable format shows them.
namespace xtc::report {

class Tally {
 public:
  void add(Status status) { ++counts_[static_cast<std::size_t>(status)]; }
  std::size_t count(Status status) const { return counts_[static_cast<std::size_t>(status)]; }
  // The most urgent status. Skips count only when nothing passed.
  Status worst() const;
  // "1 fail, 40 pass, 2 skip"
  std::string text() const;

 private:
  std::array<std::size_t, std::size(all_statuses)> counts_{};
};

// What the abi/* checks showed of one substrate on one target, by their names without "abi/".
struct Guarantees {
  std::vector<std::string> kept;
  std::vector<std::string> broken;

  bool any_judged() const { return !kept.empty() || !broken.empty(); }

  // Of those kept, the two that substrates trade for speed. The rest matter only when broken.
  std::vector<std::string> notable() const;
  // "registers; not fp-control", or "not verified".
  std::string text() const;
};

struct Verification {
  Tally tally;
  Guarantees guarantees;
};

// By target, then substrate.
using Matrix = std::map<std::pair<std::string, std::string>, Verification>;
Matrix matrix_of(const Report& report);
Guarantees guarantees_of(const Matrix& matrix, const Key& key);

// The checks, then each workload that gave no result in the shape of a check.
std::vector<Check> outcomes_of(const Report& report);

// Rows that did not pass, for one reason: the same message, or a crash at the same place.
struct Finding {
  Check first;  // its message without the waiver
  std::vector<Key> rows;
  std::set<std::string> waivers = {};  // "--waive abi/teb", for each check that names one
  bool messages_differ = false;

  // "abi/fp-control of asm-lean on aarch64, arm"
  std::string where(std::size_t most_names) const;
};
// Most urgent first.
std::vector<Finding> findings_of(const Report& report);

// From the bare switch upward; a family of workloads that is not ours comes last.
std::vector<const Result*> results_in_order(const Report& report);

// The results that may stand side by side: one workload, one target, one kind of machine.
struct CostGroup {
  struct Row {
    const Result* result;
    Estimate cost;
  };
  std::vector<Row> rows;  // cheapest first, but emulated times are never ranked

  const Result& first() const { return *rows.front().result; }
};
// Native groups first. Results without samples are left out.
std::vector<CostGroup> cost_groups_of(const Report& report);

// "312 checks: 2 fail, 310 pass; 48 results"
std::string headline_of(const Report& report);

// "ns/switch"
std::string unit_of(const Result& result);
// "4.90 ns/switch"
std::string format_cost(double cost, const Result& result);
// "4.80 to 5.00"
std::string format_interval(const Estimate& estimate);
// "0.512x asm (0.500 to 0.520)"
std::string format_against(const PairedRatio& against);

inline constexpr const char* emulation_notice =
    "Emulated times measure the emulator, not the target. They are not ranked, and say nothing of "
    "real hardware.";

}  // namespace xtc::report
