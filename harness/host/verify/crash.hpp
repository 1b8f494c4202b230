// Words for a crash: where it happened, and what the usual causes are.
#pragma once

#include <map>

#include "harness/host/verify/waiving.hpp"

namespace xtc::host {

// For the results of one guest, in the order of its checks.
class CrashExplainer {
 public:
  explicit CrashExplainer(SubjectPlan& subject) : subject_(subject) {}

  // Adds lines to the message of a check that crashed.
  void explain(CheckResult& result);

 private:
  std::string place_of(const protocol::CrashSite& site) const;

  SubjectPlan& subject_;
  std::map<std::uint64_t, std::string> places_;  // by address
};

}  // namespace xtc::host
