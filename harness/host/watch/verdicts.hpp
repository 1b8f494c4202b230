// From what was seen to the report's rows: one for each check, whatever the number of routines.
#pragma once

#include "harness/host/selection/waiver.hpp"
#include "harness/host/watch/request.hpp"
#include "harness/host/watch/session.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host::watch {

// "199 switches of jump_fcontext, at 3 call sites"
std::string what_was_seen(const Findings& findings);
std::string what_was_not_judged(const Findings& findings);

class Verdicts {
 public:
  // Throws an InputError for a waiver that names none of the checks, or of the target's registers.
  Verdicts(const Request& request, const Target& target);

  // `no_switch` says why none was seen, if so.
  void add_to(report::Report& report, const Program& program, const Findings& findings,
              const std::string& no_switch) const;

 private:
  std::string rerun_command() const;

  const Request& request_;
  std::vector<Waiver> waivers_;
};

}  // namespace xtc::host::watch
