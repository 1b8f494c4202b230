// What takes a cross target: emulators, instruction counts, the debugger's stub.
#include <csignal>

#include "harness/cli/tests/fixture.hpp"

namespace xtc::cli {
namespace {

using testing::StartsWith;

using Cross = CliTest;

TEST_F(Cross, EmulatedTimesAreLabelled) {
  const report::Report report =
      report_of("run --target host,ARM64,win64 --substrate asm --workload switch/live --rounds 1" +
                one_check);
  EXPECT_FALSE(report.results.at(0).emulated);
  EXPECT_TRUE(report.results.at(1).emulated);
  EXPECT_TRUE(report.results.at(2).emulated);
  EXPECT_THAT(report.targets.at("aarch64").runner, StartsWith("qemu-aarch64 "));
}

TEST_F(Cross, SevenInstructionsAddExactlySevenAndCountsRepeat) {
  const std::string count =
      "bench --target host,aarch64,i686 --source switch.c --instructions --rounds 0 "
      "--workload switch/ping-pong,yield/2";
  // Both have the statement, which by itself makes g++ move a tail call's arguments on i686.
  const auto pad_with = [this](const std::string& nops) {
    write("fault.h", "#define IN_SWITCH __asm__ volatile(\".rept " + nops + "; nop; .endr\")\n");
  };
  pad_with("0");
  const auto before = report_of(count).results;
  ASSERT_EQ(before.size(), 6U);
  EXPECT_EQ(report_of(count).results, before);
  pad_with("7");
  const auto after = report_of(count).results;
  for (std::size_t i = 0; i < before.size(); ++i) {
    EXPECT_DOUBLE_EQ(*after.at(i).instructions, *before[i].instructions + 7)
        << describe(after[i].key);
  }
}

TEST_F(Cross, ATargetThatDoesNotBuildCostsNoOtherItsVerdict) {
  for (const std::string fault :
       {"#error not here", "int absent(void);\n#define IN_MAKE absent()"}) {
    write("fault.h", "#ifdef __aarch64__\n" + fault + "\n#endif\n");
    const auto checks =
        report_of("verify --target host,aarch64 --source switch.c" + one_check, 2).checks;
    ASSERT_EQ(checks.size(), 2U);
    EXPECT_EQ(checks[0].status, Status::pass);
    EXPECT_EQ(describe(checks[1].key), "build aarch64 custom");
    EXPECT_EQ(checks[1].status, Status::error);
    EXPECT_THAT(checks[1].message, testing::ContainsRegex("not here|absent"));
    EXPECT_THAT(outcome(checks[1].rerun), StartsWith("exit 2"));
  }
}

TEST_F(Cross, ThePrintedWaiverAcceptsTheLostRegistersAndANarrowerOneDoesNot) {
  const std::string verify =
      "verify --target aarch64 --substrate " XTC_SOURCES "/examples/switch/broken.json" + one_check;
  EXPECT_THAT(report_of(verify, 1).checks.at(0).message,
              testing::EndsWith("accept with: --waive abi/registers:d8-d15"));
  EXPECT_EQ(report_of(verify + "--waive abi/registers:d8-d15").checks.at(0).status, Status::waived);
  EXPECT_EQ(report_of(verify + "--waive abi/registers:d8-d13,d15", 1).checks.at(0).lost,
            host::Words{"d14"});
}

TEST_F(Cross, ACrashHasItsPlaceOnEveryTarget) {
  write("crash.c", R"(const __SIZE_TYPE__ xtc_context_size = 64;
      void xtc_context_make(int* volatile p) { p = 0; *p = 0; }
      void xtc_context_switch(void) {})");
  for (const auto& check :
       report_of("verify --target all --source crash.c" + one_check, 1).checks) {
    EXPECT_THAT(check.message,
                testing::ContainsRegex("crashed in xtc_context_make.0x.* at crash.c:2"))
        << check.key.target;
  }
}

TEST_F(Cross, CountingNothingIsNoPass) {
  const report::Report report =
      report_of("bench --instructions --rounds 0 --substrate asm --workload wake/cross-thread", 3);
  EXPECT_THAT(report.unmeasured.at(0).reason, HasSubstr("not counted"));
}

TEST_F(Cross, TheCLibraryIsJudgedUnderTheNameLibc) {
  const auto checks = report_of("verify --target aarch64 --shape ucontext" + one_check).checks;
  EXPECT_EQ(checks.at(0).key.substrate, "libc");
  EXPECT_EQ(checks.at(0).status, Status::pass);
}

TEST_F(Cross, ThePrintedLineAttachesGdbAtTheSwitch) {
  const std::string script =
      "xtcbench verify --target aarch64 --source switch.c --gdb" + one_check + R"(2>log &
    until grep -q gdb-multiarch log; do kill -0 $! || exit 9; sleep 0.1; done
    eval "$(grep gdb-multiarch log) -ex delete -ex continue -batch"
    wait $! && cat log)";
  EXPECT_THAT(outcome(script), AllOf(StartsWith("exit 0"), HasSubstr("Breakpoint 1, "),
                                     HasSubstr("warn abi/registers"),
                                     HasSubstr("cannot be stepped under a debugger")));
}

TEST_F(Cross, AnInterruptLeavesNoChildNoFileAndTheOldReport) {
  write("hang.c", R"(const __SIZE_TYPE__ xtc_context_size = 64;
      void xtc_context_make(void) { for (;;); }
      void xtc_context_switch(void) { for (;;); })");
  write("r.json", "old");
  const std::pair<std::string, std::string> cases[] = {
      {"host", "/xtc-guest\n"}, {"aarch64", "+ qemu-aarch64 -cpu"}, {"win64", " wine /"}};
  for (const auto& [target, cue] : cases) {
    for (const int signal : {SIGINT, SIGTERM}) {
      const host::Ending ending = signal_at(
          "xtcbench run -v -o r.json --time-limit 1000 --source hang.c --target " + target, cue,
          signal);
      EXPECT_EQ(ending.signal, signal == SIGINT ? "SIGINT" : "SIGTERM") << target;
      EXPECT_EQ(survivors(), "") << target;
      EXPECT_EQ(read("r.json"), "old");
      EXPECT_THAT(sh("ls -A . tmp").output, Not(HasSubstr("xtcbench-")));
    }
  }
}

TEST_F(Cross, AKilledRunLeavesNoCheckBehind) {
  write("fault.h", "#include <unistd.h>\n#define IN_MAKE sleep(60)\n");
  const std::string verify =
      "xtcbench verify -v --source switch.c --time-limit 1000 --check abi/registers,abi/teb "
      "--target ";
  for (const std::string target : {"host", "aarch64"}) {
    EXPECT_EQ(signal_at(verify + target, "skip abi/teb", SIGKILL).signal, "SIGKILL");
    EXPECT_EQ(survivors(), "") << target;
  }
}

TEST_F(Cross, AnInterruptedBuildLeavesNoCompiler) {
  const std::string cold = "XDG_CACHE_HOME=$PWD/cache xtcbench verify -v --target aarch64";
  EXPECT_EQ(signal_at(cold, "ninja -C", SIGINT).signal, "SIGINT");
  EXPECT_EQ(survivors(), "");
  EXPECT_EQ(sh("ls -A tmp").output, "");
  EXPECT_EQ(signal_at(cold, "ninja -C", SIGKILL).signal, "SIGKILL");
  EXPECT_EQ(survivors(), "");
}

}  // namespace
}  // namespace xtc::cli
