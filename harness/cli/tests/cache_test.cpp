// Faults around the cache. Stand-ins for CMake and Ninja count the builds, and deliver guests that
// were really built once, so that a build takes no time.
#include <csignal>

#include "harness/cli/tests/fixture.hpp"
#include "harness/host/system/build_facts.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/host/toolchain/installation.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"

namespace xtc::cli {
namespace {

using testing::StartsWith;

const std::string in_cache = R"(XDG_CACHE_HOME="$PWD/a b'c\"d;e\$é" )";
const std::string verify =
    in_cache + "xtcbench verify --target aarch64 --substrate asm" + one_check;

class Cache : public CliTest {
 protected:
  Cache() {
    write_program("bin/cmake", "mkdir -p build/guests");
    build_with("");
  }

  void build_with(const std::string& first) const {
    host::Scratch scratch;
    const std::string guests = host::GuestBuild(*host::find_target("aarch64"), scratch.path())
                                   .folder(host::GuestSet::abi, 2);
    write_program("bin/ninja", "echo >>\"$XTC_TEST_FOLDER/builds\"\n" + first + "\ncp -r " +
                                   host::shell_quoted(guests) + " build/guests/abi");
  }

  // Verifies, and returns how many builds there have been.
  std::size_t builds_after_a_pass(const std::string& prefix = "") const {
    EXPECT_THAT(outcome(prefix + verify), StartsWith("exit 0"));
    return read("builds").size();
  }
};

TEST_F(Cache, BuildsOnceAndAgainAfterAnyDamage) {
  EXPECT_EQ(builds_after_a_pass(), 1U);
  std::size_t builds = builds_after_a_pass();
  EXPECT_EQ(builds, 1U);
  for (const std::string damage :
       {"truncate -s 4096 files/xtc-abi-guest-asm",
        "cp files/xtc-abi-guest-ucontext files/xtc-abi-guest-asm",
        "printf x | dd of=files/xtc-abi-guest-asm seek=9000 bs=1 conv=notrunc",
        "rm files/link-xtc.txt", "chmod -x files/xtc-abi-guest-asm", "rm -r files; touch files",
        "rmdir checksum-*"}) {
    ASSERT_THAT(outcome("cd a*/xtcbench/guests/aarch64-* && " + damage), StartsWith("exit 0"));
    EXPECT_EQ(builds_after_a_pass(), ++builds) << damage;
  }
}

TEST_F(Cache, AnUpgradedCompilerBuildsAgain) {
  const std::string real = *host::find_program("aarch64-linux-gnu-g++");
  write_program("bin/aarch64-linux-gnu-g++", "exec " + real + " \"$@\"");
  EXPECT_EQ(builds_after_a_pass(), 1U);
  write_program("bin/aarch64-linux-gnu-g++", "# patched\nexec " + real + " \"$@\"");
  EXPECT_EQ(builds_after_a_pass(), 2U);
}

TEST_F(Cache, AnEditedSourceBuildsAgainOnlyTheGuestsThatAreMadeOfIt) {
  // A copy of the program that is installed by hand, so that it has sources of its own.
  const auto beside_program = [&](const char* path) {
    return (folder() / "usr/bin" / path).lexically_normal();
  };
  const std::filesystem::path sources = beside_program(host::build_facts::installed_sources);
  for (const std::filesystem::path& file : host::guest_source_files(host::GuestSet::full)) {
    host::copy_to_scratch(host::source_folder() / file, sources / file);
  }
  const std::filesystem::path guests = beside_program(host::build_facts::installed_guests);
  create_directories(guests.parent_path());
  create_directory_symlink(host::native_guest_folder(), guests);
  host::copy_to_scratch(XTC_PROGRAM, beside_program("xtcbench"));
  sh("ln -sf ../usr/bin/xtcbench bin");

  EXPECT_EQ(builds_after_a_pass(), 1U);
  EXPECT_EQ(builds_after_a_pass(), 1U);
  write_file(sources / "substrates/selected.hpp", "edited");
  EXPECT_EQ(builds_after_a_pass(), 2U);

  // Only the number of builds matters here, so the full guest is an empty file.
  build_with("[ $6 = xtc-guests ] && touch build/guests/xtc-guest-asm");
  const std::string full = "--check fiber/interleave";
  sh("rm -r a*; " + verify + full);
  EXPECT_EQ(read("builds").size(), 4U);
  sh(verify + full);
  EXPECT_EQ(read("builds").size(), 4U);
  write_file(sources / "core/include/xtc.h", "edited");
  EXPECT_EQ(builds_after_a_pass(), 4U);
  sh(verify + full);
  EXPECT_EQ(read("builds").size(), 5U);
}

TEST_F(Cache, TheAbiChecksAnswerBeforeLibxtcIsBuiltAndOutliveItsFailure) {
  build_with("[ $6 = xtc-abi-guests ] || { echo libxtc is broken; exit 1; }");
  const Finished finished = sh(verify + "--check 'fiber/*' -o r.json");
  EXPECT_EQ(finished.ending.exit_status, 3);
  EXPECT_THAT(finished.errors, HasSubstr("aarch64 abi/*: 1 pass\naarch64: building libxtc"));
  const auto checks = report::load_report(folder() / "r.json").checks;
  ASSERT_EQ(checks.size(), 2U);
  EXPECT_EQ(checks[0].status, Status::pass);
  EXPECT_EQ(checks[1].status, Status::error);
  EXPECT_THAT(checks[1].message, HasSubstr("libxtc is broken"));
}

TEST_F(Cache, FlagsInTheEnvironmentDoNotReachABuild) {
  build_with("[ -z \"$CXXFLAGS$LDFLAGS$CPATH\" ] || exit");
  EXPECT_EQ(builds_after_a_pass("CXXFLAGS=-O0 LDFLAGS=-s CPATH=. "), 1U);
}

TEST_F(Cache, RunsAtOnceShareOneBuild) {
  build_with("sleep 1");
  EXPECT_THAT(outcome(verify + "& a=$!; " + verify + "& b=$!; " + verify + "&& wait $a && wait $b"),
              StartsWith("exit 0"));
  EXPECT_EQ(read("builds").size(), 1U);
}

TEST_F(Cache, ARunKilledInItsBuildHoldsNobodyUp) {
  build_with("exec sleep 1000");
  EXPECT_EQ(signal_at(verify + "-v", "ninja -C", SIGKILL).signal, "SIGKILL");
  EXPECT_EQ(survivors(), "");
  build_with("");
  EXPECT_GE(builds_after_a_pass(), 1U);
}

TEST_F(Cache, AFailedBuildIsExitThreeAndIsNotKept) {
  build_with("echo No space left on device; exit 1");
  EXPECT_THAT(outcome(verify), AllOf(StartsWith("exit 3"), HasSubstr("No space left")));
  build_with("");
  EXPECT_EQ(builds_after_a_pass(), 2U);
}

TEST_F(Cache, ReadOnlyServesWhatItHasAndRefusesTheRest) {
  // Root may write anywhere until it gives that up.
  const std::string plain_user = geteuid() == 0 ? "setpriv --bounding-set -dac_override env " : "";
  EXPECT_EQ(builds_after_a_pass(), 1U);
  EXPECT_EQ(builds_after_a_pass("chmod -R a-w a*; " + plain_user), 1U);
  sh("chmod -R u+w a*; rmdir a*/xtcbench/guests/*/checksum-*; chmod -R a-w a*");
  EXPECT_THAT(outcome(plain_user + verify),
              AllOf(StartsWith("exit 3"), HasSubstr("XDG_CACHE_HOME")));
  sh("chmod -R u+w a*");
}

// A limit on file size fails writes as a full disk does, and needs no privilege.
TEST_F(Cache, AFullDiskIsAClearErrorAndLosesNoReport) {
  build_with("ulimit -S -f unlimited");
  EXPECT_THAT(
      outcome("ulimit -S -f 500; " + verify),
      AllOf(StartsWith("exit 3"), HasSubstr("cannot write to the cache"), HasSubstr("MB free")));
  EXPECT_EQ(sh("find a* -type f").output, "");
  EXPECT_EQ(builds_after_a_pass(), 2U);

  EXPECT_THAT(outcome("rm -r a*; ulimit -S -f 1; " + verify),
              AllOf(StartsWith("exit 3"), HasSubstr("Set TMPDIR")));

  write("r.json", "old");
  EXPECT_THAT(outcome("ulimit -f 0; xtcbench verify -o r.json" + one_check),
              AllOf(Not(StartsWith("exit 0")), HasSubstr("cannot write r.json")));
  EXPECT_EQ(read("r.json"), "old");
  EXPECT_THAT(outcome("xtcbench verify >/dev/full" + one_check), HasSubstr("No space left"));
}

}  // namespace
}  // namespace xtc::cli
