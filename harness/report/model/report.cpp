#include "harness/report/model/report.hpp"

#include <algorithm>

namespace xtc::report {
namespace {

std::string joined(const Key& key, char separator) {
  std::string text = key.name;
  for (const std::string* part : {&key.target, &key.substrate, &key.poller}) {
    if (!part->empty()) text += separator + *part;
  }
  return text;
}

}  // namespace

std::string_view name_of(Status status) {
  switch (status) {
    case Status::fail: return "fail";
    case Status::error: return "error";
    case Status::warn: return "warn";
    case Status::waived: return "waived";
    case Status::skip: return "skip";
    case Status::pass: return "pass";
  }
  return "error";
}

std::string variant_of(const Key& key) {
  return key.poller.empty() ? key.substrate : key.substrate + ' ' + key.poller;
}

std::string describe(const Key& key) { return joined(key, ' '); }

std::string benchmark_name(const Result& result) {
  const bool labelled = !result.emulated || result.key.name.ends_with("/emulated");
  return joined(result.key, '/') + (labelled ? "" : "/emulated");
}

Exit exit_status(const Report& report) {
  Status worst = Status::pass;
  for (const Check& check : report.checks) worst = std::min(worst, check.status);
  for (const Unmeasured& row : report.unmeasured) worst = std::min(worst, row.status);
  if (worst == Status::fail) return Exit::failed;
  return worst == Status::error ? Exit::inconclusive : Exit::ok;
}

}  // namespace xtc::report
