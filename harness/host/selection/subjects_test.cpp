#include "harness/host/selection/subjects.hpp"

#include "harness/host/system/scratch.hpp"
#include "harness/host/testing.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string selected(const Job& job) {
  Words pairs;
  const std::string error = error_of([&] {
    for (const Subject& subject : select_subjects(job, {"libuv"})) {
      pairs.push_back((subject.target->is_host() ? "host" : subject.target->name) + ":" +
                      subject.substrate);
    }
  });
  return pairs.empty() ? error : join(pairs, " ");
}

TEST(Targets, TakeAliasesTriplesAndAnyCase) {
  const std::pair<const char*, const char*> names[] = {
      {"AMD64", "x86_64"},
      {"x86_64-unknown-linux-gnu", "x86_64"},
      {"arm64", "aarch64"},
      {"armv7-unknown-linux-gnueabihf", "arm"},
      {"powerpc64le-linux-gnu", "ppc64le"},
      {"riscv64gc-unknown-linux-gnu", "riscv64"},
      {"i386-linux-gnu", "i686"},
      {"powerpc64-unknown-linux-gnu", "ppc64"},
      {"loongarch64-unknown-linux-gnu", "loongarch64"},
      {"x86_64-pc-windows-gnu", "win64"}};
  for (const auto& [alias, name] : names) EXPECT_EQ(find_target(alias), find_target(name)) << alias;
  // These have other calling conventions.
  for (const char* other : {"aarch64-apple-darwin", "arm-linux-gnueabi", "i686-w64-mingw32",
                            "x86_64-linux-gnux32", "mips64el-linux-gnuabin32", "mips64", ""}) {
    EXPECT_EQ(find_target(other), nullptr) << other;
  }
}

TEST(Subjects, TheDefaultIsAllThatTheHostHas) {
  EXPECT_EQ(selected({}), "host:asm host:asm-lean host:ucontext host:stackless host:libuv");
}

TEST(Subjects, AllStaysNineTargetsAndExtraIsTheRest) {
  EXPECT_EQ(select_targets({"all"}).size(), 9U);
  EXPECT_EQ(selected({.targets = {"Extra"}, .substrates = {"asm"}}),
            "loongarch64:asm mips64el:asm ppc64:asm ppc:asm");
  EXPECT_EQ(select_targets({"all,extra"}).size(), all_targets().size());
}

TEST(Subjects, ListsMayRepeatAndASubstrateNeedExistOnlySomewhere) {
  EXPECT_EQ(selected({.targets = {"win64, arm", "ARM"}, .substrates = {"win32,UContext"}}),
            "arm:ucontext win64:win32");
  EXPECT_EQ(selected({.targets = {"all"}, .substrates = {"win32"}}), "win64:win32");
}

TEST(Subjects, ANameThatSelectsNothingListsTheValidOnes) {
  EXPECT_THAT(selected({.targets = {"mips"}}), AllOf(StartsWith("2: "), HasSubstr("s390x")));
  EXPECT_THAT(selected({.targets = {","}}), StartsWith("2: "));
  EXPECT_THAT(selected({.substrates = {"asm,win32"}}),
              AllOf(StartsWith("2: "), HasSubstr("libuv")));
  EXPECT_THAT(selected({.targets = {"arm,loongarch64"}, .substrates = {"ucontext"}}),
              StartsWith("2: no substrate on loongarch64"));
}

TEST(Subjects, AUsersSwitchRunsAloneUnlessOthersAreNamed) {
  const SwitchOptions mine{.sources = {"a.S"}};
  EXPECT_EQ(selected({.user_switch = mine}), "host:custom");
  EXPECT_EQ(selected({.substrates = {"asm"}, .user_switch = mine}), "host:custom host:asm");
  EXPECT_EQ(selected({.user_switch = mine, .against = "libuv"}), "host:custom host:libuv");
  EXPECT_THAT(selected({.user_switch = {.sources = {"a.S"}, .name = "ASM"}}), HasSubstr("two sub"));
}

TEST(Subjects, OnlyABareUcontextShapeMeansTheCLibrary) {
  const std::string all =
      selected({.targets = {"all,extra"}, .user_switch = {.shape = "ucontext"}});
  EXPECT_THAT(all, AllOf(HasSubstr("i686:libc"), testing::Not(HasSubstr("win64")),
                         testing::Not(HasSubstr("loongarch64"))));
  EXPECT_EQ(
      selected({.targets = {"loong64"}, .user_switch = {.sources = {"a.S"}, .shape = "ucontext"}}),
      "loongarch64:custom");
  EXPECT_THAT(selected({.user_switch = {.shape = "fcontext"}}), HasSubstr("add --source"));
  EXPECT_THAT(selected({.user_switch = {.shape = "ucontext", .symbols = {"switch=mine"}}}),
              HasSubstr("add --source"));
}

TEST(Subjects, AManifestNarrowsAllToItsTargetsAndNeedsANameOfItsOwn) {
  const Scratch scratch;
  const std::string first = scratch.path() / "a.json", second = scratch.path() / "b.json";
  for (const std::string& path : {first, second}) {
    write_file(path, R"({"targets": {"s390x": {"sources": ["a.S"]}}})");
  }
  EXPECT_EQ(selected({.targets = {"all"}, .substrates = {first, "asm"}}), "s390x:custom s390x:asm");
  EXPECT_THAT(selected({.targets = {"all"}, .substrates = {first, second}}),
              HasSubstr("give " + second + " another name"));
  write_file(first, R"({"targets": {"ppc": {"sources": ["a.S"]}}})");
  EXPECT_THAT(selected({.targets = {"arm"}, .substrates = {first}}),
              HasSubstr("Give --target extra, or one of: ppc"));
  write_file(first, R"({"name": "mine", "sources": ["a.S"], "targets": {"ppc": {}, "arm": {}}})");
  EXPECT_EQ(selected({.targets = {"All"}, .substrates = {first}}), "arm:mine ppc:mine");
  EXPECT_EQ(selected({.targets = {"extra"}, .substrates = {first}}), "ppc:mine");
}

}  // namespace
}  // namespace xtc::host
