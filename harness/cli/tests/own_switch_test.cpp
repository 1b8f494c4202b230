// --source and manifests, and switches that misbehave.
#include <algorithm>

#include "harness/cli/tests/fixture.hpp"

namespace xtc::cli {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

using OwnSwitch = CliTest;

const std::string verify = "verify --source switch.c" + one_check;

TEST_F(OwnSwitch, GetsItsChecksAndThenItsWorkloads) {
  const report::Report report = report_of("run --source switch.c --rounds 1");
  for (const std::string group : {"abi/", "fiber/", "loop/"}) {
    EXPECT_TRUE(std::ranges::any_of(report.checks, [&](const report::Check& check) {
      return check.key.name.starts_with(group) && check.status == Status::pass;
    })) << group;
  }
  for (const auto& check : report.checks) EXPECT_EQ(check.key.substrate, "custom");
  EXPECT_EQ(report.results.size(), 5U);
}

TEST_F(OwnSwitch, TakesArchivesSymbolsFlagsAndAMainOfItsOwn) {
  write("fault.h", "int helper(void); int main(void) { return 1; }\n#define IN_MAKE helper()\n");
  write("lib/helper.c", "int helper(void) { return 0; }\n");
  ASSERT_THAT(outcome("cc -O2 -c -Dxtc_context_switch=go switch.c lib/helper.c && "
                      "ar rc mine.a switch.o && ar rc lib/libhelper.a helper.o"),
              StartsWith("exit 0"));
  const std::string arguments =
      "verify --source mine.a --symbol switch=go --name '=<a|b>'" + one_check;
  EXPECT_THAT(outcome("xtcbench " + arguments),
              AllOf(StartsWith("exit 2"), HasSubstr("does not link"), HasSubstr("helper")));
  EXPECT_EQ(report_of(arguments + "--ldflag -Llib --ldflag=-lhelper").checks.at(0).key.substrate,
            "=<a|b>");
}

TEST_F(OwnSwitch, BadSourcesAreExitTwoWithTheCause) {
  write("broken.c", "int x = undeclared_thing;\n");
  write("empty.c", "");
  write("junk.o", "not an object");
  write("notes.txt", "");
  write("mangled.cpp", "void xtc_context_switch(void*, void*) {}\n");
  write("local.c", "__attribute__((used)) static void xtc_context_make(void) {}\n");
  write("mine.json", "{}");
  write("riscv.S", "sd ra, 0(a0)\n");
  write("boost.c", "void make_fcontext(void) {} void jump_fcontext(void) {}\n");
  write("swapped.c", "int xtc_context_size(void) { return 64; } int xtc_context_make = 1;\n");
  ASSERT_THAT(outcome("cc -c boost.c && ar rc boost.a boost.o && "
                      "s390x-linux-gnu-gcc -c switch.c -o other.o && ar rc other.a other.o"),
              StartsWith("exit 0"));
  const std::pair<std::string, std::string> cases[] = {
      {"broken.c", "broken.c:1:9: error"},
      {"absent.c", "absent.c: No such file"},
      {"notes.txt", ".S .s .asm"},
      {"mine.json", "given with --substrate"},
      {"riscv.S", "For another processor give --target"},
      {"boost.a", "give --shape fcontext"},
      {"boost.c", "give --shape fcontext"},
      {"swapped.c", "xtc_context_size is a function, but the role 'size' takes a constant"},
      {"swapped.c", "xtc_context_make is data"},
      {"switch.c --symbol make=xtc_context_switch", "cannot be both"},
      {"switch.c empty.c absent.c", "absent.c: No such file"},
      {"junk.o", "damaged"},
      {"other.o", "another architecture: s390x"},
      {"other.a", "another architecture: s390x"},
      {"mangled.cpp", "extern \"C\""},
      {"local.c", "It is local"},
      {"switch.c --source ./switch.c", "multiple definition"},
      {"switch.c --symbol make=absent", "absent, for the role 'make'"},
      {"switch.c --symbol jump=x", "Its roles: make size switch"},
      {"switch.c --cflag -fno-such-flag", "-fno-such-flag"},
      // The C library has these, and must not be judged in their place.
      {"empty.c --shape ucontext", "swapcontext, for the role 'switch'"},
  };
  for (const auto& [arguments, words] : cases) {
    EXPECT_THAT(outcome("LC_ALL=C xtcbench verify --source " + arguments),
                AllOf(StartsWith("exit 2"), HasSubstr(words)));
  }
}

TEST_F(OwnSwitch, ThatCrashesHangsExitsOrFloodsFails) {
  const std::pair<std::string, std::string> faults[] = {
      {"#define IN_MAKE *(volatile int*)16 = 0", "SIGSEGV at address 0x10"},
      {"#define IN_MAKE abort()", "SIGABRT"},
      {"#define IN_MAKE exit(0)", "exited with status 0 before"},
      {"#define IN_MAKE for (;;) puts(\"pass\")", "flooded"},
      {"#define IN_MAKE for (;;) fputs(\"no newline, ever\", stderr)", "flooded"},
      {"__attribute__((constructor)) static void early(void) { exit(0); }", "status 0 before"},
  };
  for (const auto& [fault, words] : faults) {
    write("fault.h", fault + "\n");
    const report::Check check = report_of(verify, 1).checks.at(0);
    EXPECT_EQ(check.status, Status::fail) << fault;
    EXPECT_THAT(check.message, HasSubstr(words));
  }
  write("fault.h", "#define IN_MAKE for (;;)\n");
  EXPECT_THAT(report_of(verify + "--time-limit 1", 1).checks.at(0).message, HasSubstr("hung"));
  EXPECT_EQ(survivors(), "");
}

TEST_F(OwnSwitch, ThatCrashesIsToldOnceWithItsPlaceItsLastWordsAndTheLikelyMistakes) {
  write("fault.h", "#define IN_MAKE fputs(\"making\\n\", stderr), *(volatile int*)16 = 0\n");
  const std::string output = sh("xtcbench verify --source switch.c").output;
  EXPECT_THAT(output,
              AllOf(ContainsRegex("crashed in xtc_context_make\\+0x[0-9a-f]+ at switch.c:18"),
                    HasSubstr("it printed: making"), HasSubstr("arguments swapped"),
                    HasSubstr("xtc_context_size too small")));
  EXPECT_EQ(output.find("crashed in "), output.rfind("crashed in ")) << output;
  EXPECT_LE(std::ranges::count(output, '\n'), 40) << output;
}

TEST_F(OwnSwitch, AManifestTakesPatternsSymbolsForATargetAndFlagsFromTheCommandLine) {
  write("sub/src/a.c", read("switch.c"));
  write("inc/fault.h", "#define IN_MAKE if (CODE) exit(CODE)\n");
  write("sub/m.json",
        R"({"sources": ["src/*.c"], "symbols": {"switch": "absent"}, "targets": {"host":
      {"cflags": ["-Dxtc_context_switch=go", "-DCODE=0"], "symbols": {"switch": "go"}}}})");
  const std::string arguments = "verify --substrate sub/m.json --cflag -Iinc" + one_check;
  EXPECT_EQ(report_of(arguments).checks.at(0).status, Status::pass);
  const report::Check check =
      report_of(arguments + "--cflag=-UCODE --cflag=-DCODE=7", 1).checks.at(0);
  EXPECT_THAT(outcome(check.rerun), HasSubstr("exited with status 7"));
}

TEST_F(OwnSwitch, AWaiverThatWaivesNothingIsPointedOutAndFailsNothing) {
  EXPECT_THAT(outcome("xtcbench " + verify + "--strict --waive abi/registers:r14-r15"),
              AllOf(StartsWith("exit 0"), HasSubstr("abi/registers:r14-r15 waived nothing")));
  EXPECT_THAT(outcome("xtcbench " + verify + "--waive abi/registers:r15,r99"),
              AllOf(StartsWith("exit 2"), HasSubstr("names r99")));
}

TEST_F(OwnSwitch, ThatPrintsALittleStillPasses) {
  write("fault.h", "#define IN_MAKE printf(\"made\"), fflush(stdout)\n");
  EXPECT_EQ(report_of(verify).checks.at(0).status, Status::pass);
}

TEST_F(OwnSwitch, ThatAlwaysHangsIsGivenUpOnAndNotTimed) {
  write("fault.h", "#include <unistd.h>\n#define IN_MAKE for (;;) pause()\n");
  const report::Report report = report_of("run --source switch.c --time-limit 1", 1);
  const auto count = [&](const char* words) {
    return std::ranges::count_if(report.checks, [&](const report::Check& check) {
      return check.message.starts_with(words);
    });
  };
  EXPECT_GE(count("hung"), 3);
  EXPECT_GT(count("not run: the switch hung"), 0);
  EXPECT_TRUE(report.results.empty());
  EXPECT_THAT(report.unmeasured.at(0).reason, HasSubstr("a check did not pass"));
}

TEST_F(OwnSwitch, ThatCrashesWhileTimedFailsItsRowAlone) {
  const report::Report report = report_of(
      "bench --source switch.c --cflag='-DIN_MAKE=abort()' --substrate asm --workload switch/live",
      1);
  EXPECT_EQ(report.results.at(0).key.substrate, "asm");
  EXPECT_EQ(report.unmeasured.at(0).status, Status::fail);
  EXPECT_THAT(report.unmeasured.at(0).rerun, HasSubstr("--workload switch/live"));
}

TEST_F(OwnSwitch, IsTimedOnceItsFailureIsWaived) {
  write("notes.s", ".section .note.GNU-stack,\"x\",%progbits\n");  // an executable stack
  const std::string run =
      "run --source switch.c --source notes.s --check abi/hardening --workload switch/live "
      "--rounds 1 ";
  EXPECT_EQ(report_of(run).checks.at(0).status, Status::warn);
  EXPECT_TRUE(report_of(run + "--strict", 1).results.empty());
  const report::Report waived = report_of(run + "--strict --waive abi/hardening");
  EXPECT_EQ(waived.checks.at(0).status, Status::waived);
  EXPECT_EQ(waived.results.size(), 1U);
}

TEST_F(OwnSwitch, AnEditedHeaderIsNeverAStalePass) {
  EXPECT_EQ(report_of(verify).checks.at(0).status, Status::pass);
  sh("cp -p fault.h old.h; echo '#define IN_MAKE abort()' >fault.h; touch -r old.h fault.h");
  EXPECT_EQ(report_of(verify, 1).checks.at(0).status, Status::fail);
}

TEST_F(OwnSwitch, OddPathsWorkAndTheRerunLineCanBePasted) {
  const std::string odd = "-a b'c\"d;e$f,é";
  write(odd + "/@" + odd + ".c", read("switch.c"));
  write(odd + "/inc lude/fault.h", "#define IN_MAKE exit(CODE)\n");
  write(odd + "/m.json", R"({"name": "it's", "sources": ["@-a b'c\"d;e$f,é.c"],
      "includes": ["inc lude"], "targets": {"host": {"cflags": ["-DCODE=20 + 1"]}}})");
  const auto failed = AllOf(StartsWith("exit 1"), HasSubstr("exited with status 21"));
  EXPECT_THAT(outcome("xtcbench verify --target all -o r.json" + one_check + "--substrate " +
                      host::shell_quoted((folder() / odd / "m.json").string()) +
                      " >out; s=$?; cat out; exit $s"),
              failed);
  EXPECT_THAT(outcome(sh("sed -n 's/^ *rerun: //p' out").output), failed);
  EXPECT_THAT(read("r.json"), Not(HasSubstr(folder().string())));
  EXPECT_THAT(outcome("xtcbench verify --target arm --substrate ./*/m.json"),
              ContainsRegex("^exit 2.*does not exist on arm"));
}

TEST_F(OwnSwitch, AManifestsMissingSymbolIsExplainedInItsTerms) {
  write("m.json", R"({"sources": ["switch.c"], "symbols": {"make": "absent"}})");
  EXPECT_THAT(outcome("xtcbench verify --substrate m.json"),
              AllOf(StartsWith("exit 2: xtcbench: m.json on "), HasSubstr(R"("symbols": {)"),
                    HasSubstr("export: xtc_context_make")));
}

TEST_F(OwnSwitch, IsTimedAgainstAnotherManifest) {
  write("old.json", R"({"name": "Old", "sources": ["switch.c"]})");
  write("new.json", R"({"name": "New", "sources": ["switch.c"]})");
  for (const std::string selection :
       {"new.json --against old.json", "new.json,old.json --against ./old.json",
        "new.json,old.json --against OLD"}) {
    const auto results =
        report_of("bench --workload switch/live --rounds 2 --substrate " + selection).results;
    ASSERT_EQ(results.size(), 2U) << selection;
    EXPECT_EQ(results[0].against.value_or(report::PairedRatio{}).substrate, "Old") << selection;
  }
}

TEST_F(OwnSwitch, CrashesUnderGdbWhereTheFaultIs) {
  write("fault.h", "#define IN_MAKE *(volatile int*)16 = 0\n");
  EXPECT_THAT(outcome("echo bt | xtcbench " + verify + "--gdb"),
              AllOf(StartsWith("exit 1"), HasSubstr("SIGSEGV"), HasSubstr("switch.c:")));
}

}  // namespace
}  // namespace xtc::cli
