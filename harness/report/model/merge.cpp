#include "harness/report/model/merge.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

[[noreturn]] void conflict(const std::string& first, const std::string& second,
                           const std::string& problem) {
  throw InputError(printable(first + " and " + second + " conflict: " + problem));
}

// Each of these folds `more` into `kept`, or says why it cannot.
std::optional<std::string> fold(Check& kept, const Check& more) {
  if (kept.status != more.status) {
    return std::string(name_of(kept.status)) + " in one, " + std::string(name_of(more.status)) +
           " in the other";
  }
  if (kept.message != more.message || kept.lost != more.lost) return "the messages differ";
  return std::nullopt;
}

std::optional<std::string> fold(Unmeasured& kept, const Unmeasured& more) {
  if (kept.status == more.status && kept.reason == more.reason) return std::nullopt;
  return "the reasons for having no result differ";
}

// One shard may time what another counts.
std::optional<std::string> fold(Result& kept, const Result& more) {
  if (kept.instructions && more.instructions && kept.instructions != more.instructions) {
    return "the instruction counts differ";
  }
  const auto instructions = kept.instructions ? kept.instructions : more.instructions;
  Result other = more;
  kept.instructions = other.instructions = instructions;
  if (kept.samples.empty()) kept = other;
  if (!other.samples.empty() && kept != other) return "both measured it";
  return std::nullopt;
}

template <class Row>
std::vector<Row> merge_rows(const std::vector<Shard>& shards, std::vector<Row> Report::* rows) {
  std::vector<Row> merged;
  std::map<Key, std::pair<std::size_t, const Shard*>> first_seen;
  for (const Shard& shard : shards) {
    for (const Row& row : shard.report.*rows) {
      const auto [entry, added] = first_seen.try_emplace(row.key, merged.size(), &shard);
      const auto [index, source] = entry->second;
      if (added) {
        merged.push_back(row);
      } else if (const auto problem = fold(merged[index], row)) {
        conflict(source->file, shard.file, describe(row.key) + ": " + *problem);
      }
    }
  }
  return merged;
}

std::map<std::string, Target> merge_targets(const std::vector<Shard>& shards) {
  std::map<std::string, Target> merged;
  std::map<std::string, const Shard*> built_by;
  std::map<std::string, const Shard*> timed_by;
  for (const Shard& shard : shards) {
    std::set<std::string> timed;
    for (const Result& result : shard.report.results) {
      if (!result.samples.empty()) timed.insert(result.key.target);
    }
    for (const auto& [name, target] : shard.report.targets) {
      Target& kept = merged.try_emplace(name, target).first->second;
      const auto require_same = [&, name = name](const Shard* source, const char* what,
                                                 const std::string& one, const std::string& other) {
        if (one == other) return;
        conflict(source->file, shard.file,
                 fmt::format(R"(target {} has the {} "{}" in one, "{}" in the other)", name, what,
                             one, other));
      };
      const Shard* builder = built_by.try_emplace(name, &shard).first->second;
      require_same(builder, "compiler", kept.compiler, target.compiler);
      require_same(builder, "flags", kept.flags, target.flags);

      // Where a check ran or a count was taken does not change it. Where a time was taken does.
      if (!timed.contains(name)) continue;
      const auto [timer, first] = timed_by.try_emplace(name, &shard);
      if (first) kept = target;
      require_same(timer->second, "runner", kept.runner, target.runner);
      require_same(timer->second, "CPU", kept.cpu, target.cpu);
    }
  }
  return merged;
}

}  // namespace

Report merge(const std::vector<Shard>& shards) {
  Report merged;
  std::set<std::string> warned;
  for (const Shard& shard : shards) {
    if (shard.report.plain) {
      throw InputError(shard.file + ": has no \"xtc\" key; only xtcbench's reports can be merged");
    }
    for (const std::string& warning : shard.report.warnings) {
      if (warned.insert(warning).second) merged.warnings.push_back(warning);
    }
  }
  if (!shards.empty()) merged.context = shards.front().report.context;
  merged.targets = merge_targets(shards);
  merged.checks = merge_rows(shards, &Report::checks);
  merged.results = merge_rows(shards, &Report::results);
  merged.unmeasured = merge_rows(shards, &Report::unmeasured);
  return merged;
}

}  // namespace xtc::report
