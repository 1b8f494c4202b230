#include <gtest/gtest.h>

#include "harness/host/runners/runner.hpp"

namespace xtc::host {
namespace {

TEST(CommandRunner, EndsAStrayGuestWhileTheRunGoesOn) {
  const std::unique_ptr<Runner> runner = command_runner("env");
  Child stray({{runner->place("/bin/sh")}});  // waits for its input
  runner->end_strays();
  ASSERT_EQ(stray.wait(Clock::now() + std::chrono::seconds(30)), Child::Event::ended);
  EXPECT_EQ(stray.ending().signal, "SIGKILL");
}

}  // namespace
}  // namespace xtc::host
