// Names, options, output and exit statuses, on the host alone.
#include <set>

#include "harness/cli/tests/fixture.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/json_input.hpp"

namespace xtc::cli {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

using Usage = CliTest;

TEST_F(Usage, HelpHasExamplesAndVersionANumber) {
  EXPECT_THAT(outcome("xtcbench --version"), ContainsRegex("^exit 0: xtcbench [0-9]+\\.[0-9]+"));
  for (const std::string command : {"", "run", "verify", "bench", "list", "doctor"}) {
    EXPECT_THAT(outcome("xtcbench " + command + " --help"),
                AllOf(StartsWith("exit 0"), HasSubstr("Examples:\n  xtcbench " + command)));
  }
}

TEST_F(Usage, AMistakeIsExitTwoAndSaysWhatIsValid) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"", "verify"},
      {"verfy", "verify"},
      {"verify --target mips", "riscv64"},
      {"verify --target ''", "empty"},
      {"verify --substrate fast", "asm-lean"},
      {"verify --poller select", "epoll"},
      {"verify --poller iocp", "epoll"},
      {"verify --check 'abi/*,abi/regs'", "abi/registers"},
      {"verify --check Registers", "\nDid you mean: abi/registers"},
      {"verify --substrate switch.c", "--source FILE"},
      {"verify --source switch.c --name 'mine '", "with a space"},
      {"verify --waive fp", "abi/fp-control"},
      {"verify --shape boost", "fcontext"},
      {"verify --substrate thread", "peers have no checks"},
      {"verify --time-limit nan", "0.1"},
      {"verify --target arm,i686 --runner env", "one --target"},
      {"verify --gdb", "one check"},
      {"bench --workload nothing", "switch/ping-pong"},
      {"bench --against nothing", "asm-lean"},
      {"bench --rounds 0", "--instructions"},
      {"list things", "workloads"},
      {"verify --runner kernel:/bin/nothing", "cannot read /bin/nothing"},
      {"verify --runner kernel:switch.c", "not a Linux image"},
      {"verify --target s390x --runner kernel:switch.c", "only for: x86_64 aarch64"},
      {"doctor --target vax", "sparc64"},
      {"run --target all -o no/such/r.json", "no/such/r.json"},
      {"run -o ''", "empty"},
      {"run --source switch.c -o ./switch.c", "is an input"},
  };
  for (const auto& [arguments, words] : mistakes) {
    EXPECT_THAT(outcome("xtcbench " + arguments), AllOf(StartsWith("exit 2"), HasSubstr(words)))
        << arguments;
  }
}

TEST_F(Usage, AMissingToolIsExitThreeWithTheInstallLine) {
  const auto missing = AllOf(StartsWith("exit 3"), HasSubstr("qemu-s390x"), Not(HasSubstr("wine")),
                             ContainsRegex("apt-get install g\\+\\+-s390x-linux-gnu .*qemu-user"));
  EXPECT_THAT(outcome("PATH=bin xtcbench verify --target s390x"), missing);
  EXPECT_THAT(outcome("PATH=bin xtcbench doctor --target s390x"), missing);
  EXPECT_THAT(outcome("xtcbench doctor"), AllOf(StartsWith("exit 0"), HasSubstr("Timing noise")));
}

TEST_F(Usage, DoctorListsThePackagesThatAManifestsTargetsLack) {
  write("m.json", R"({"sources": ["switch.c"], "targets": {"s390x": {}}})");
  const Finished finished = sh("PATH=bin xtcbench doctor --substrate m.json --json");
  EXPECT_EQ(finished.ending.exit_status, 3);
  const JsonDocument json(finished.output, "doctor", Comments::refused);
  ASSERT_EQ(json.root().items().size(), 1U);
  EXPECT_THAT(json.root().items()[0]->at("missing_packages").strings(),
              testing::IsSupersetOf({"g++-s390x-linux-gnu", "qemu-user"}));
  EXPECT_THAT(outcome("xtcbench doctor --substrate m.json --json"), StartsWith("exit 0"));
}

TEST_F(Usage, TheHostNeedsNoToolAndNoCache) {
  EXPECT_THAT(outcome("PATH=bin XDG_CACHE_HOME=/dev/null xtcbench verify" + one_check),
              StartsWith("exit 0"));
}

TEST_F(Usage, BoostContextIsVerifiedBesideItsCost) {
  EXPECT_THAT(outcome("xtcbench run --workload switch/live --rounds 1" + one_check),
              ContainsRegex("^exit 0.* boost-context +[0-9.]+ ns/switch[^\n]* registers\n"));
}

TEST_F(Usage, EveryListingComesAsATableAndAsJson) {
  const std::pair<std::string, std::string> listings[] = {{"targets", "sparc64"},
                                                          {"substrates", "win32"},
                                                          {"pollers", "kqueue"},
                                                          {"checks", "abi/teb"},
                                                          {"workloads", "yield/2"}};
  for (const auto& [kind, name] : listings) {
    EXPECT_THAT(sh("xtcbench list " + kind).output, HasSubstr(name));
    const JsonDocument json(sh("xtcbench list " + kind + " --json").output, kind,
                            Comments::refused);
    std::set<std::string> names;
    for (const auto* row : json.root().items()) names.insert(row->at("name").string());
    EXPECT_TRUE(names.contains(name)) << kind;
  }
}

TEST_F(Usage, DashWritesTheReportAndNothingElse) {
  const Finished finished = sh("xtcbench run -v -o - --substrate asm --rounds 2" + one_check +
                               "--workload switch/ping-pong");
  const report::Report report = report::parse_report(finished.output, "-");
  EXPECT_EQ(report.checks.size(), 1U);
  EXPECT_EQ(report.results.at(0).samples.size(), 2U);
  EXPECT_THAT(finished.errors, HasSubstr("xtc-guest-asm"));
  EXPECT_EQ(sh("ls -A tmp").output, "");
}

TEST_F(Usage, ColourAndProgressAreForTerminals) {
  const std::string verify = "xtcbench verify" + one_check;
  const auto on_terminal = [&](const std::string& variables) {
    return sh("env -u NO_COLOR TERM=xterm " + variables + " script -qec '" + verify + "' /dev/null")
        .output;
  };
  EXPECT_THAT(on_terminal(""), AllOf(HasSubstr("\033["), HasSubstr("verifying 1/")));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(Not(HasSubstr("\033")), HasSubstr("verifying 1/")));
  sh(verify +
     "-o r.json; env -u NO_COLOR TERM=xterm script -qec 'xtcbench report r.json -o r.txt' "
     "/dev/null");
  EXPECT_THAT(read("r.txt"), AllOf(HasSubstr("pass"), Not(HasSubstr("\033"))));
  EXPECT_THAT(outcome(verify), AllOf(Not(HasSubstr("\033")), Not(HasSubstr("verifying"))));
}

TEST_F(Usage, ASelectionThatOnlySkipsIsNoPass) {
  EXPECT_EQ(report_of("verify --substrate asm --check abi/teb", 3).checks.at(0).status,
            Status::skip);
}

TEST_F(Usage, RatiosToASubstrateThatLacksTheWorkloadAreNoAnswer) {
  EXPECT_THAT(outcome("xtcbench bench --workload switch/live --against thread --rounds 1"),
              AllOf(StartsWith("exit 3"), HasSubstr("both thread and another")));
}

TEST_F(Usage, EachSampleHasAProcessOfItsOwnAndRoundsInterleave) {
  write_program("bin/logged", R"(echo "${1##*-guest-}" >>log; exec "$@")");
  const report::Report report = report_of(
      "bench --workload switch/live --substrate asm --against ucontext --rounds 6 --runner logged");
  const report::Result& result = report.results.at(0);
  EXPECT_EQ(result.samples.size(), 6U);
  EXPECT_EQ(result.reference_samples.size(), 6U);
  ASSERT_TRUE(result.against);
  EXPECT_EQ(result.against->substrate, "ucontext");
  EXPECT_LE(result.against->ratio.low, result.against->ratio.high);
  const host::Words started = host::split(sh("tail -12 log").output, "\n");
  for (std::size_t i = 0; i < 12; i += 2) EXPECT_NE(started.at(i), started.at(i + 1));
}

TEST_F(Usage, GoogleBenchmarksVariablesChangeNothing) {
  const Finished finished =
      sh("BENCHMARK_FILTER=none BENCHMARK_OUT=out BENCHMARK_LIST_TESTS=1 BENCHMARK_TIME_UNIT=s "
         "BENCHMARK_REPETITIONS=3 xtcbench bench --workload switch/live --substrate asm -o -");
  // Wrong by the factor between two units, not slow, is what this would be.
  EXPECT_THAT(report::parse_report(finished.output, "-").results.at(0).samples,
              testing::Each(AllOf(testing::Gt(1e-2), testing::Lt(1e6))));
  EXPECT_FALSE(exists(folder() / "out"));
}

TEST_F(Usage, AnUnwritableReportIsRefusedBeforeAnyWork) {
  EXPECT_THAT(outcome("xtcbench verify -v -o no/such/r.json" + one_check),
              AllOf(StartsWith("exit 2"), Not(HasSubstr("xtc-guest"))));
}

TEST_F(Usage, AnErrorCannotDriveTheTerminal) {
  EXPECT_THAT(outcome("xtcbench verify --source $'\\e[2J.c'"),
              AllOf(HasSubstr("\\x1b[2J.c"), Not(HasSubstr("\033"))));
}

TEST_F(Usage, AParentThatIgnoresChildrenAndAnOddTmpdirChangeNothing) {
  EXPECT_THAT(outcome("mkdir 'a;b'; TMPDIR='a;b' timeout 300 env --ignore-signal=CHLD "
                      "xtcbench verify -v --source switch.c" +
                      one_check),
              AllOf(StartsWith("exit 0"), Not(HasSubstr("a;b"))));
}

TEST_F(Usage, DoctorFindsACacheThatCannotBeWritten) {
  EXPECT_THAT(outcome("XDG_CACHE_HOME=/dev/null xtcbench doctor --target arm"),
              AllOf(StartsWith("exit 3"), HasSubstr("XDG_CACHE_HOME")));
}

TEST_F(Usage, CompletionOffersOptionsChoicesAndTheLastItemOfAList) {
  const auto offers = [&](const std::string& words) {
    return sh("source <(xtcbench generate bash); COMP_WORDS=(xtcbench " + words + R"();
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _xtcbench xtcbench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}")")
        .all_text();
  };
  EXPECT_EQ(offers("ver"), "verify\n");
  EXPECT_EQ(offers("verify --str"), "--strict\n");
  EXPECT_EQ(offers("verify --shape f"), "fcontext\n");
  EXPECT_EQ(offers("verify --target arm,s3"), "arm,s390x\n");
}

// An unescaped hyphen may be set as a dash, which a shell does not take.
TEST_F(Usage, TheManPagesOptionsCanBePasted) {
  EXPECT_THAT(sh("xtcbench generate man").output,
              AllOf(HasSubstr(R"(\-\-time\-limit)"), Not(HasSubstr("--"))));
}

}  // namespace
}  // namespace xtc::cli
