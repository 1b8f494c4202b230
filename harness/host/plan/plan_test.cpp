#include "harness/host/plan/plan.hpp"

#include "harness/host/plan/rerun.hpp"
#include "harness/host/testing.hpp"
#include "harness/host/verify/conclusion.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

struct FakeRunner : Runner {
  Invocation invocation(const std::string&) const override { return {}; }
  bool emulated() const override { return is_emulated; }
  std::string description() const override { return ""; }
  bool is_emulated = false;
};

template <class Row>
std::string listed(const std::vector<Row>& rows) {
  Words words;
  for (const Row& row : rows) {
    words.push_back(row.info.name + (row.poller.empty() ? "" : "@" + row.poller) +
                    (row.skip_reason.empty() ? "" : "(skip)"));
  }
  return join(words, " ");
}

struct Plan : testing::Test {
  Plan() {
    subject.catalog.pollers = {{"io_uring", "refused"}, {"epoll"}, {"iocp", "not built"}, {"poll"}};
    subject.catalog.checks = {{.name = "abi/fp-control"},
                              {.name = "fiber/rounding", .depends_on = "abi/fp-control"},
                              {.name = "loop/wake", .per_poller = true},
                              {.name = "proc/link"},
                              {.name = "stress/million", .native_only = true}};
    subject.catalog.workloads = {{.name = "switch/live", .deterministic = true},
                                 {.name = "yield/2", .substrate = "stackless"},
                                 {.name = "echo/1", .per_poller = true},
                                 {.name = "scale/huge", .on_request = true}};
  }

  std::string checks(const Job& job) { return listed(plan_checks(job, subject)); }
  std::string workloads(const Job& job) { return listed(plan_workloads(job, subject)); }
  std::string concluded(const Job& job, std::size_t check, protocol::Status status) {
    return std::string(
        name_of(conclude(job, plan_checks(job, subject).at(check), {{status}}).status));
  }

  FakeRunner runner;
  SubjectPlan subject{{&host_target(), "asm", Subject::Kind::own}, &runner};
};

TEST_F(Plan, OurSubstratesGetEveryCheckOnEveryPollerButStress) {
  const std::string all =
      "abi/fp-control fiber/rounding loop/wake@io_uring(skip) loop/wake@epoll loop/wake@poll "
      "proc/link";
  EXPECT_EQ(checks({}), all);
  EXPECT_EQ(checks({.checks = {"*"}}), all);
  EXPECT_EQ(checks({.pollers = {"POLL"}, .checks = {"loop/*,Stress/*"}}),
            "loop/wake@poll stress/million");
  runner.is_emulated = true;
  EXPECT_EQ(checks({.checks = {"stress/*"}}), "stress/million(skip)");
}

TEST_F(Plan, AUsersSwitchGetsThreeGroupsOnOnePollerAndTheRestOnRequest) {
  subject.user = std::make_shared<UserSwitch>();
  EXPECT_EQ(checks({}), "abi/fp-control fiber/rounding loop/wake@epoll");
  EXPECT_EQ(checks({.checks = {"proc/*"}}), "proc/link");
  EXPECT_EQ(workloads({}), "switch/live");
}

TEST_F(Plan, WorkloadsDependOnTheTargetAndTheSubstrate) {
  const std::string all = "switch/live echo/1@io_uring(skip) echo/1@epoll echo/1@poll";
  EXPECT_EQ(workloads({}), all);
  EXPECT_EQ(workloads({.workloads = {"scale/*"}}), "scale/huge");
  EXPECT_EQ(workloads({.instructions = true}), "switch/live");
  subject.target = find_target("sparc64");
  EXPECT_EQ(workloads({}), "switch/live");
  EXPECT_EQ(workloads({.workloads = {"*"}}), all);
  subject.substrate = "ucontext";
  EXPECT_EQ(workloads({.workloads = {"echo/*"}}), "echo/1@epoll");
}

TEST_F(Plan, AWaiverCoversDependentChecksAndOutranksStrict) {
  using protocol::Status;
  const Job waived{.waivers = {"abi/fp-*"}, .strict = true};
  EXPECT_EQ(concluded({}, 0, Status::warn), "warn");
  EXPECT_EQ(concluded({.strict = true}, 0, Status::warn), "fail");
  EXPECT_EQ(concluded(waived, 0, Status::warn), "waived");
  EXPECT_EQ(concluded(waived, 1, Status::fail), "waived");
  EXPECT_EQ(concluded(waived, 1, Status::pass), "pass");
  EXPECT_EQ(concluded(waived, 1, Status::error), "error");
  EXPECT_EQ(concluded(waived, 3, Status::fail), "fail");
  subject.catalog.unpromised = {"abi/fp-control"};
  EXPECT_EQ(concluded({}, 1, Status::fail), "waived");
}

TEST_F(Plan, AManifestWaivesToo) {
  subject.user = std::make_shared<UserSwitch>(UserSwitch{.common = {.waive = {"abi/fp-*"}}});
  EXPECT_EQ(concluded({}, 0, protocol::Status::fail), "waived");
}

TEST_F(Plan, StacklessRepeatsItsOwnGroupOnlyWhenNamed) {
  subject.catalog.checks.push_back({.name = "stackless/sleep"});
  subject.kind = Subject::Kind::stackless;
  EXPECT_EQ(checks({}), "");
  subject.named = true;
  EXPECT_EQ(checks({}), "stackless/sleep");
}

TEST_F(Plan, TheRerunLineHasAllThatDecidedTheVerdict) {
  subject.target = find_target("arm");
  subject.user = std::make_shared<UserSwitch>(
      switch_from_options({{"a b.S"}, "fcontext", {"make=m"}, {"-DA"}, {"-lb"}, "mine"})
          .value_or(UserSwitch{}));
  const Job job{.runner = "ssh board",
                .time_limit_seconds = 2.5,
                .checks = {"loop/*"},
                .waivers = {"abi/*"},
                .strict = true};
  EXPECT_EQ(rerun_command(job, plan_checks(job, subject).at(0)),
            "xtcbench verify --target arm --source 'a b.S' --shape fcontext --symbol make=m "
            "--cflag=-DA --ldflag=-lb --name=mine --check loop/wake --poller epoll "
            "--runner 'ssh board' --time-limit 2.5 --waive 'abi/*' --strict");
}

}  // namespace
}  // namespace xtc::host
