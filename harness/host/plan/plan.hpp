// Which checks and workloads each subject gets: --check, --workload, --poller and --waive.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "harness/host/plan/subject_plan.hpp"
#include "harness/host/selection/waiver.hpp"
#include "harness/host/toolchain/guest_set.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

// One row of the report, before it is run.
template <class Info>
struct Planned {
  const SubjectPlan* subject;
  Info info;
  std::string poller;
  std::string skip_reason;  // empty if it can run

  report::Key key() const { return {info.name, subject->target->name, subject->substrate, poller}; }
};
using PlannedCheck = Planned<protocol::CheckInfo>;
using PlannedWorkload = Planned<protocol::WorkloadInfo>;

std::vector<PlannedCheck> plan_checks(const Job& job, const SubjectPlan& subject);
std::vector<PlannedWorkload> plan_workloads(const Job& job, const SubjectPlan& subject);

// Whether anything in `catalog` that the job asks of the subject runs in that set of guests.
bool needs_guest(const Job& job, const SubjectPlan& subject, GuestSet set, const Catalog& catalog);

// From the command line and the subject's manifest.
std::vector<Waiver> waivers_given(const Job& job, const SubjectPlan& subject);
// The checks whose whole guarantees are dropped, by the user or by the substrate itself.
Words waived_checks(const Job& job, const SubjectPlan& subject);

// Throws an InputError for a pattern or a name that matches nothing in the catalog.
void require_known_names(const Job& job, const std::vector<Subject>& subjects,
                         const Catalog& catalog);

// Sorted, and each once.
template <class Info>
Words names_in(const std::vector<Info>& infos) {
  Words names;
  for (const Info& info : infos) add_once(names, info.name);
  std::ranges::sort(names);
  return names;
}

}  // namespace xtc::host
