#pragma once

#include <string>
#include <vector>

#include "harness/report/model/report.hpp"

namespace xtc::report {

struct Shard {
  std::string file;
  Report report;
};

// Every row of every shard, in their order, with the first one's context. A row that two shards
// agree on is kept once. One that they disagree on, or a target that they built or timed
// differently, is an InputError that names both files.
Report merge(const std::vector<Shard>& shards);

}  // namespace xtc::report
