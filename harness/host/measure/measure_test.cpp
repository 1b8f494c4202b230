#include "harness/host/measure/measure.hpp"

#include <fmt/format.h>

#include "harness/host/scripted_guest.hpp"
#include "harness/host/testing.hpp"
#include "harness/utility/files.hpp"

namespace xtc::host {
namespace {

using testing::Each;
using testing::ElementsAre;

// Answers with the operations asked for, each of which took so long. The empty substrate and poller
// drop out of the request's fields, which leaves the count in $4.
std::string takes(const std::string& nanoseconds) {
  return "echo $1 measurement $4 $(($4 * (" + nanoseconds + "))) 1 0";
}

report::Report measured(ScriptedTarget& plan, report::Report report = {}) {
  std::vector<TargetPlan> targets;
  targets.push_back(std::move(plan));
  measure({.rounds = 2}, targets, report);
  return report;
}

const Catalog timed{.workloads = {{.name = "spin", .unit = "ns"}}};

TEST(Measure, ASampleIsTheFastestSlice) {
  ScriptedTarget plan;
  plan.add("asm", takes("(count += 1) % 2 ? 100 : 900"), timed);
  EXPECT_THAT(measured(plan).results.at(0).samples, Each(testing::DoubleNear(100, 1e-6)));
}

TEST(Measure, SubjectsTakeTurnsToGoFirst) {
  const Scratch scratch;
  const std::string log = scratch.path() / "log";
  ScriptedTarget plan;
  for (const std::string name : {"a", "b"}) {
    // Set-up, which is each process's second request, happens in parallel.
    plan.add(name,
             fmt::format("[ $((count += 1)) = 3 ] && echo {} >>{}; {}", name, log, takes("100")),
             timed);
  }
  measured(plan);
  EXPECT_EQ(read_file(log, 100), "a\nb\nb\na\n");
}

TEST(Measure, AWholeRunIsAskedOnceOfEachProcess) {
  ScriptedTarget plan;
  plan.add("asm", "[ $3 = tree ] || count=-1; " + takes("(count += 1) * 900"),
           {.workloads = {{.name = "tree", .unit = "ns", .whole_run = true}}});
  EXPECT_THAT(measured(plan).results.at(0).samples, ElementsAre(900, 900));
}

TEST(Measure, ASizeIsDividedByItsCount) {
  ScriptedTarget plan;
  plan.add("asm", sends(protocol::Measurement{.operations = 4, .value = 1000}),
           {.workloads = {{.name = "memory", .unit = "bytes"}}});
  EXPECT_THAT(measured(plan).results.at(0).samples, ElementsAre(250, 250));
}

TEST(Measure, NoOperationsIsAFailureAndNotAFigure) {
  ScriptedTarget plan;
  plan.add("asm", sends(protocol::Measurement{}),
           {.workloads = {{.name = "memory", .unit = "bytes"}}});
  EXPECT_EQ(measured(plan).unmeasured.at(0).status, report::Status::fail);
}

TEST(Measure, AFailedCheckStopsTheTimingOfItsOwnSubstrateAlone) {
  ScriptedTarget plan;
  plan.add("bad", takes("100"), timed);
  plan.add("good", takes("100"), timed);
  report::Report verified;
  verified.checks.push_back({{"abi/entry", host_target().name, "bad", ""}, report::Status::fail});
  const report::Report report = measured(plan, verified);
  EXPECT_EQ(report.unmeasured.at(0).key.substrate, "bad");
  EXPECT_EQ(report.results.at(0).key.substrate, "good");
}

}  // namespace
}  // namespace xtc::host
