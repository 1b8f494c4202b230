#include "harness/host/verify/waiving.hpp"

#include "harness/host/scripted_guest.hpp"
#include "harness/host/testing.hpp"
#include "harness/host/verify/conclusion.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using report::Status;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

struct Waiving : testing::Test {
  Waiving() {
    targets.emplace_back(ScriptedTarget());
    SubjectPlan& subject = targets[0].subjects.emplace_back(
        SubjectPlan{{&host_target(), "mine", Subject::Kind::own}, targets[0].runner.get()});
    subject.catalog.checks = {{"abi/registers"}, {"fiber/live", "", "abi/registers"}};
  }

  // Of a check that stops at the first stage that loses a register, and else ends as `then`.
  report::Check row(const Words& waivers, const std::vector<Words>& stages,
                    protocol::Status then = protocol::Status::pass, std::size_t index = 0) {
    const Job job{.waivers = waivers};
    const PlannedCheck check = plan_checks(job, targets[0].subjects[0]).at(index);
    const auto run = [&](const Words& ignored) -> CheckResult {
      for (Words lost : stages) {
        std::erase_if(lost, [&](const std::string& name) { return contains(ignored, name); });
        if (!lost.empty()) return {{protocol::Status::fail, join(lost, " "), lost}};
      }
      return {{then, "something else"}};
    };
    return conclude(job, check, run_with_register_waivers(job, check, run));
  }

  Words warnings(const Words& waivers, const std::vector<Words>& stages) {
    return unused_waiver_warnings({.waivers = waivers}, targets, {row(waivers, stages)});
  }

  std::vector<TargetPlan> targets;
};

TEST_F(Waiving, ARegisterWaiverAcceptsThoseRegistersAndNothingElse) {
  const Words waiver = {"abi/registers:f14-f31"};
  const report::Check waived = row(waiver, {{"f14", "f15"}, {"f31"}});
  EXPECT_EQ(waived.status, Status::waived);
  EXPECT_THAT(waived.lost, ElementsAre("f14", "f15", "f31"));
  for (const auto& stages : std::vector<std::vector<Words>>{{{"f14", "r14"}}, {{"f14"}, {"r14"}}}) {
    EXPECT_EQ(row(waiver, stages).status, Status::fail);
    EXPECT_THAT(row(waiver, stages).lost, ElementsAre("r14"));
  }
  EXPECT_EQ(row(waiver, {{"f14"}}, protocol::Status::fail).status, Status::fail);
  EXPECT_EQ(row(waiver, {{"f14"}}, protocol::Status::skip).status, Status::fail);
  EXPECT_EQ(row(waiver, {{"f14"}}, protocol::Status::warn).status, Status::warn);
  EXPECT_EQ(row(waiver, {}, protocol::Status::fail).status, Status::fail);
  EXPECT_EQ(row({"fiber/live:f14"}, {{"f14"}}).status, Status::fail);
  EXPECT_EQ(row(waiver, {}, protocol::Status::fail, 1).status, Status::waived);
}

TEST_F(Waiving, AFailureEndsWithTheWaiverThatWouldAcceptIt) {
  EXPECT_THAT(row({}, {{"f14", "f15", "f16"}, {"r14"}}).message,
              EndsWith("\naccept with: --waive abi/registers:f14-f16,r14"));
  EXPECT_THAT(row({"abi/registers:f14"}, {{"f14", "r14"}}).message, EndsWith("registers:r14"));
  EXPECT_THAT(row({}, {{"f14"}}, protocol::Status::fail).message,
              EndsWith("--waive abi/registers"));
}

TEST_F(Waiving, OnlyAWaiverThatItsChecksDidNotNeedIsPointedOut) {
  EXPECT_THAT(warnings({"abi/registers"}, {}), ElementsAre(HasSubstr("registers waived nothing")));
  EXPECT_THAT(warnings({"abi/registers"}, {{"f14"}}), IsEmpty());
  EXPECT_THAT(warnings({"abi/registers:f14", "abi/registers:r14"}, {{"f14"}}),
              ElementsAre(HasSubstr(":r14")));
  EXPECT_THAT(warnings({"abi/registers:f14"}, {{"f14", "r14"}}), IsEmpty());
  EXPECT_THAT(warnings({"fiber/live"}, {}), IsEmpty());  // which did not run
}

}  // namespace
}  // namespace xtc::host
