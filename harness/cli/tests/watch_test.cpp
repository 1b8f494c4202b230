// `watch` as a command. ci/steps/watch tests its verdicts on every target.
#include <csignal>

#include "harness/cli/tests/fixture.hpp"
#include "harness/report/storage/report_file.hpp"

namespace xtc::cli {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class Watch : public CliTest {
 protected:
  // Builds ./ring on x86_64's or another target's mutant.
  void build(const std::string& flags, const std::string& target = "x86_64") const {
    const std::string mutants = XTC_SOURCES "/harness/guest/abi/mutants/";
    ASSERT_EQ(outcome(target + "-linux-gnu-gcc -O2 -o ring " + flags + " " +
                      host::shell_line({mutants + target + ".S", mutants + "make.c",
                                        XTC_SOURCES "/examples/watch/ring.c"})),
              "exit 0: ");
  }

  report::Report watched(const std::string& options, int status = 0) const {
    EXPECT_THAT(outcome("rm -f r.json; xtcbench watch " + options + " -o r.json -- ./ring"),
                StartsWith("exit " + std::to_string(status)));
    return report::load_report(folder() / "r.json");
  }

  // The ring, and then this in C.
  void build_with_ending(const std::string& code, const std::string& target = "x86_64") const {
    write("ending.c",
          "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
          "int __real_main(void);\nint __wrap_main(int argc, char** argv) { __real_main(); " +
              code + " }\n");
    build("-Wl,--wrap=main ending.c", target);
  }
};

constexpr const char* both_ways[] = {"x86_64", "aarch64"};

TEST_F(Watch, KeepsInputArgumentsAndOutput) {
  for (const char* target : both_ways) {
    build_with_ending(R"(for (int i = 0; i < argc; ++i) printf("<%s>", argv[i]);
                         printf("%c%s\n", getchar(), getenv("MARK")); return 0;)",
                      target);
    EXPECT_THAT(outcome("echo i | MARK=e xtcbench watch -- ./ring '' 'a  b' '[c,d]' -o -- '$x'"),
                StartsWith("exit 0: sum 330\n<./ring><><a  b><[c,d]><-o><--><$x>ie\n"));
    EXPECT_EQ(outcome("xtcbench watch -o - -- ./ring 2>log | jq -j '.xtc.checks | length'"),
              "exit 0: 3");
    EXPECT_THAT(read("log"), AllOf(HasSubstr("sum 330"), HasSubstr("37 switches")));
  }
}

TEST_F(Watch, AProgramThatFailsIsNoPass) {
  for (const char* target : both_ways) {
    build_with_ending("if (argc > 1) abort(); return 7;", target);
    EXPECT_THAT(outcome("xtcbench watch -- ./ring"),
                AllOf(StartsWith("exit 3"), HasSubstr("exited with status 7")));
    EXPECT_THAT(outcome("ulimit -c 0; xtcbench watch -- ./ring x"),
                AllOf(StartsWith("exit 3"), HasSubstr("killed by SIGABRT")));
  }
}

TEST_F(Watch, PlantsOnlyAsOftenAsAsked) {
  build("");
  EXPECT_THAT(outcome("xtcbench watch --switches 10 -- ./ring"),
              AllOf(StartsWith("exit 0: sum 330"), HasSubstr("Judged 7 switches")));
}

TEST_F(Watch, ListsLikelySwitchesAndTakesOneByNameOrAddress) {
  build("-Dxtc_context_switch=my_jump -DLOSE=r14");
  // Without our help, that program need not survive its switch.
  EXPECT_THAT(outcome("xtcbench watch --time-limit 5 -- ./ring"),
              AllOf(StartsWith("exit 3"), HasSubstr("my_jump (in ring)")));
  EXPECT_THAT(watched("--symbol switch=my_jump ", 1).checks.at(0).lost, ElementsAre("r14"));
  EXPECT_THAT(outcome("at=$(nm ring | sed -n 's/ T my_jump//p'); strip ring; xtcbench watch "
                      "--symbol switch=0x$at -- ./ring"),
              AllOf(StartsWith("exit 1"), HasSubstr("lost: r14")));
}

TEST_F(Watch, SeeingNoSwitchIsNoPass) {
  build("");
  EXPECT_THAT(outcome("xtcbench watch -- true"),
              AllOf(StartsWith("exit 3"), HasSubstr("no switch was seen")));
  EXPECT_THAT(outcome("xtcbench watch --symbol switch=absent -- ./ring"),
              AllOf(StartsWith("exit 3"), HasSubstr("have no absent")));
  EXPECT_THAT(outcome("xtcbench watch --symbol switch=xtc_context_make -- ./ring"),
              AllOf(StartsWith("exit 3: sum 330"), HasSubstr("of 3 calls")));
}

// The program need not survive these.
TEST_F(Watch, NamesAReservedRegisterAndTheDirectionFlag) {
  build("-DTOUCH=tpidr_el0", "aarch64");
  EXPECT_THAT(watched("--time-limit 20", 1).checks.at(0).lost, ElementsAre("tpidr_el0"));
  build("-DFAULT_direction_flag");
  EXPECT_THAT(watched("--time-limit 20", 1).checks.at(0).message,
              HasSubstr("direction flag is set"));
}

TEST_F(Watch, WaivesAndIsStrict) {
  build("-DLOSE=d9 -DFAULT_fp_leak", "aarch64");
  const auto statuses = [&](const std::string& options, int exit) {
    const report::Report report = watched(options, exit);
    return std::vector{report.checks.at(0).status, report.checks.at(1).status};
  };
  using enum Status;
  EXPECT_THAT(statuses("--waive abi/registers:d8", 1), ElementsAre(fail, warn));
  EXPECT_THAT(statuses("--waive abi/registers:d8-d15", 0), ElementsAre(waived, warn));
  EXPECT_THAT(statuses("--waive abi/registers --strict", 1), ElementsAre(waived, fail));
}

TEST_F(Watch, ItsReportIsAnOrdinaryOne) {
  build("");
  watched("");
  ASSERT_THAT(outcome("mv r.json old.json; xtcbench watch --name other -o other.json -- ./ring"),
              StartsWith("exit 0"));
  build("-DLOSE=rbx");
  watched("", 1);
  EXPECT_THAT(outcome("xtcbench compare old.json r.json"),
              AllOf(StartsWith("exit 1"), HasSubstr("abi/registers")));
  EXPECT_THAT(
      outcome(
          "xtcbench merge r.json other.json -o all.json; jq -j '.xtc.checks | length' all.json"),
      testing::EndsWith("6"));
  for (const std::string format : {"table", "markdown", "html", "junit"}) {
    EXPECT_THAT(sh("xtcbench report all.json --format " + format).output, HasSubstr("rbx"))
        << format;
  }
  EXPECT_THAT(outcome(host::shell_quoted(XTC_VALIDATOR) + " r.json"), StartsWith("exit 0"));
}

TEST_F(Watch, LeavesNoProcessBehind) {
  for (const char* target : both_ways) {
    build_with_ending(R"(if (fork() == 0) setsid(); fputs("waiting\n", stderr); for (;;) pause();)",
                      target);
    EXPECT_THAT(outcome("xtcbench watch --time-limit 2 -- ./ring"),
                AllOf(StartsWith("exit 3"), HasSubstr("time limit")));
    EXPECT_EQ(survivors(), "");
    EXPECT_EQ(signal_at("xtcbench watch -- ./ring", "waiting", SIGINT).signal, "SIGINT");
    EXPECT_EQ(survivors(), "");
  }
}

TEST_F(Watch, FollowsAScriptToTheProgramThatItExecutes) {
  build("");
  write_program("start", "ls >/dev/null; exec ./ring");
  EXPECT_THAT(outcome("xtcbench watch -- ./start"), StartsWith("exit 0: sum 330"));
}

TEST_F(Watch, RefusesWhatItCannotRun) {
  build("", "aarch64");
  write("text", "no program");
  const std::pair<std::string, std::string> cases[] = {
      {"", "name the program after --"},
      {"-- ./absent", "no such program"},
      {"-- ring", "write ./ring"},
      {"-- ./text", "not executable"},
      {"--symbol make=x -- ./ring", "--symbol takes"},
      {"--symbol switch=0xzz -- ./ring", "not an address"},
      {"--switches 0 -- ./ring", "--switches takes"},
      {"--waive abi/nothing -- ./ring", "abi/registers"},
      {"--sysroot tmp -- ./ring", "needs the loader"},
      {"-o ring -- ./ring", "would overwrite"}};
  for (const auto& [arguments, words] : cases) {
    EXPECT_THAT(outcome("xtcbench watch " + arguments),
                AllOf(StartsWith("exit 2"), HasSubstr(words)));
  }
}

TEST_F(Watch, NamesThePackageThatIsMissing) {
  for (const std::string command : {"watch -- /bin/true", "doctor --target host"}) {
    EXPECT_THAT(outcome("PATH=$PWD/bin xtcbench " + command),
                AllOf(StartsWith("exit 3"), testing::ContainsRegex("apt-get install.* gdbserver")));
  }
}

}  // namespace
}  // namespace xtc::cli
