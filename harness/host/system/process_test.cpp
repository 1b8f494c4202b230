#include "harness/host/system/process.hpp"

#include <fstream>
#include <thread>

#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;

bool is_running(const std::string& pid) {
  std::string id, name, state;
  std::ifstream("/proc/" + pid + "/stat") >> id >> name >> state;
  return !state.empty() && state != "Z";
}

TEST(Process, ArgumentsArriveAsTheyAreDirectlyAndThroughAShell) {
  const Words words = {"printf", "[%s]", "a b", "", "it's", "\"q\"", "$HOME;`x`", "é*\\", "-n\n"};
  const std::string expected = "[a b][][it's][\"q\"][$HOME;`x`][é*\\][-n\n]";
  EXPECT_EQ(run_tool({words}).output, expected);
  EXPECT_EQ(run_tool({{"sh", "-c", shell_line(words)}}).output, expected);
}

TEST(Process, SetsTheEnvironmentAndTheFolder) {
  const Invocation invocation{{"sh", "-c", "echo $A ${HOME-unset}; pwd >&2"},
                              {{"A", "x:y"}, {"HOME", std::nullopt}},
                              "/usr"};
  const Finished finished = run_tool(invocation);
  EXPECT_EQ(finished.output, "x:y unset\n");
  EXPECT_EQ(finished.errors, "/usr\n");
}

TEST(Process, TellsAnExitFromASignal) {
  EXPECT_EQ(run_tool({{"sh", "-c", "exit 7"}}).ending.describe(), "exited with status 7");
  EXPECT_EQ(run_tool({{"sh", "-c", "kill -SEGV $$"}}).ending.describe(), "was killed by SIGSEGV");
}

TEST(Process, AMissingProgramIsInconclusive) {
  EXPECT_THAT(error_of([] { run_tool({{"no-such-tool"}}); }), StartsWith("3: cannot run no-such"));
}

TEST(Process, AGrandchildThatKeepsThePipesDoesNotHideTheEnd) {
  EXPECT_EQ(run_tool({{"sh", "-c", "sleep 1000 & echo done"}}).output, "done\n");
}

TEST(Process, CarriesMoreThanAPipeHoldsBothWaysAtOnce) {
  const std::string text(3 << 20, 'x');
  Child child({{"cat"}});
  child.send(text);
  child.close_input_when_sent();
  while (child.wait(Clock::now() + 60s) == Child::Event::text) {
  }
  EXPECT_EQ(child.output().size(), text.size());
}

TEST(Process, AHungChildEndsWithItsOwnerAndSoDoItsChildren) {
  std::string grandchild;
  {
    Child child({{"sh", "-c", "trap '' TERM; sleep 1000 & echo $!; wait"}});
    ASSERT_EQ(child.wait(Clock::now() + 60s), Child::Event::text);
    grandchild = split(child.output(), "\n").at(0);
    EXPECT_EQ(child.wait(Clock::now() + 20ms), Child::Event::timed_out);
    EXPECT_TRUE(is_running(grandchild));
  }
  for (int i = 0; i < 3000 && is_running(grandchild); ++i) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(is_running(grandchild));
}

}  // namespace
}  // namespace xtc::host
