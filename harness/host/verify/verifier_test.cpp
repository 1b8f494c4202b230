#include "harness/host/verify/verifier.hpp"

#include "harness/host/scripted_guest.hpp"
#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

using protocol::Ended;
using protocol::Verdict;
using report::Status;
using testing::Each;
using testing::Field;

const std::string passes = sends(Verdict{protocol::Status::pass}) + sends(Ended{});

TEST(Verifier, RunsEveryCheckOfMoreSubjectsThanWorkersAndKeepsTheirOrder) {
  ScriptedTarget plan;
  for (int i = 0; i < 20; ++i) plan.add(std::to_string(i), passes, {.checks = {{"b"}, {"a"}}});
  const std::vector<report::Check> rows = verify({}, plan, GuestSet::full, 1);
  ASSERT_EQ(rows.size(), 40U);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i].key.substrate + rows[i].key.name, std::to_string(i / 2) + "ab"[i % 2]);
    EXPECT_EQ(rows[i].status, Status::pass);
  }
}

TEST(Verifier, ASlowCheckGetsLonger) {
  ScriptedTarget plan;
  plan.add("asm", "[ $3 = slow ] || sleep 1000; sleep 1.5;" + passes,
           {.checks = {{"quick"}, {.name = "slow", .slow = true}}});
  const std::vector<report::Check> rows =
      verify({.time_limit_seconds = 1}, plan, GuestSet::full, 1);
  EXPECT_THAT(rows.at(0).message, testing::StartsWith("hung: timed out after 1 s\n"));
  EXPECT_EQ(rows.at(1).status, Status::pass);
}

TEST(Verifier, TheAbiChecksGoOnAfterASwitchHasHungAgainAndAgain) {
  ScriptedTarget plan;
  Catalog catalog;
  for (int i = 0; i < 20; ++i) catalog.checks.push_back({"abi/" + std::to_string(i)});
  plan.add("mine", "sleep 1000", catalog).user = std::make_shared<UserSwitch>();
  EXPECT_THAT(verify({.time_limit_seconds = 0.1}, plan, GuestSet::abi, 1),
              Each(Field(&report::Check::status, Status::fail)));
}

TEST(Verifier, HangsInTheAbiChecksCountTowardsGivingUpOnTheRest) {
  ScriptedTarget plan;
  plan.add("mine", "sleep 1000", {.checks = {{"abi/a"}, {"abi/b"}, {"abi/c"}, {"fiber/a"}}}).user =
      std::make_shared<UserSwitch>();
  EXPECT_EQ(verify({.time_limit_seconds = 0.1}, plan, GuestSet::abi, 1).size(), 3U);
  EXPECT_THAT(verify({}, plan, GuestSet::full, 1),
              testing::ElementsAre(Field(&report::Check::status, Status::skip)));
}

// As they may through ssh.
TEST(Verifier, LastWordsMayTrailTheEnd) {
  ScriptedTarget plan;
  plan.add("asm",
           sends(protocol::ExpectDeath{{"overflow"}}) + sends(Ended{134}) +
               "sleep 0.05; echo overflow >&2",
           {.checks = {{"dies"}}});
  EXPECT_EQ(verify({}, plan, GuestSet::full, 1).at(0).status, Status::pass);
}

}  // namespace
}  // namespace xtc::host
