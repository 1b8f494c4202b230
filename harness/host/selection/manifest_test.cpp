#include "harness/host/selection/manifest.hpp"

#include "harness/host/system/scratch.hpp"
#include "harness/host/testing.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const std::string sample = R"({
  // Comments are allowed.
  "name": "mine", "shape": "FContext", "symbols": { "switch": "my_jump" },
  "sources": ["make.c"], "cflags": ["-DA"], "waive": ["abi/fp-control"],
  "targets": { "ARM64": { "sources": ["arm64.S"], "cflags": ["-DB"] }, "x86_64": {} }
})";

TEST(Manifest, ReadsTheSameWithAByteOrderMarkAndCrlf) {
  for (const std::string& text : {sample, "\xEF\xBB\xBF" + replace_all(sample, "\n", "\r\n")}) {
    const UserSwitch user = parse_manifest(text, "some dir/mine.json");
    EXPECT_EQ(user.name, "mine");
    EXPECT_EQ(user.folder, "some dir");
    EXPECT_EQ(user.symbol_for("switch"), "my_jump");
    EXPECT_EQ(user.symbol_for("make"), "make_fcontext");
    const SwitchInputs inputs = user.inputs_for(*find_target("aarch64"));
    EXPECT_EQ(inputs.sources, (Words{"make.c", "arm64.S"}));
    EXPECT_EQ(inputs.cflags, (Words{"-DA", "-DB"}));
    EXPECT_EQ(inputs.waive, Words{"abi/fp-control"});
    EXPECT_FALSE(user.exists_on(*find_target("arm")));
  }
}

TEST(Manifest, EveryMistakeNamesTheFileAndThePlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "m.json"},
      {R"({"sources": ["a.c")", "line 1"},
      {"[]", "expected an object"},
      {"{}", "neither"},
      {R"({"source": ["a.c"]})", "source"},
      {R"({"sources": "a.c"})", "sources: expected"},
      {R"({"sources": [""]})", "sources[0]: is empty"},
      {R"({"sources": ["a.c\u0000.x"]})", "null character"},
      {R"({"sources": ["a.c"], "name": "a\nb"})", "name: a name must be one line"},
      {R"({"sources": ["a.c"], "shape": "x"})", "xtc fcontext ucontext"},
      {R"({"sources": ["a.c"], "symbols": {"get": "g"}})", "symbols.get: the shape 'xtc' has no"},
      {R"({"sources": ["a.c"], "symbols": {"make": "a b"}})", "not a symbol"},
      {R"({"targets": {}})", "names no target"},
      {R"({"targets": {"mips": {}}})", "targets.mips: is not a target. Valid names: x86_64"},
      {R"({"targets": {"arm": {}}})", "targets.arm: has no sources"},
      {R"({"targets": {"arm": {"sources": ["a.c", 1]}}})", "targets.arm.sources[1]"},
      {R"({"targets": {"arm": {"name": "x"}}})", "name"},
      {R"({"sources": ["a.c"], "targets": {"arm": {}, "armhf": {}}})", "a second time"},
      {R"({"sources": ["a.c"], "shape": "ucontext", "targets": {"win64": {}}})", "has no shape"},
      {R"({"sources": ["a.c"], "waive": ["abi/registers:"]})", "waive: the waiver"},
      {R"({"targets": {"arm": {"sources": ["a.c"], "symbols": {"get": "g"}}}})", "arm.symbols.get"},
      {std::string(100'000, '['), "64"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT(error_of([&] { parse_manifest(mistake.first, "m.json"); }),
                AllOf(StartsWith("2: m.json"), HasSubstr(mistake.second)));
  }
}

TEST(Manifest, PatternsMatchInItsFolderWhateverThatIsCalled) {
  const Scratch scratch;
  const std::filesystem::path folder = scratch.path() / "a[1]* \\b";
  create_directories(folder / "arm");
  for (const char* file : {"b.c", "a.c", "[x].S", "x.S", "arm/s.S"}) write_file(folder / file, "");
  const UserSwitch user = parse_manifest(
      R"({"sources": ["*.c", "a.c", "[x].S"], "targets": {"arm": {"sources": ["*/*.S", "b.?", "*.o"]}}})",
      folder / "m.json");
  EXPECT_EQ(user.inputs_for(*find_target("arm")).sources,
            (Words{"a.c", "b.c", "[x].S", "arm/s.S", "*.o"}));
}

TEST(Manifest, AnEndlessFileIsRefused) {
  EXPECT_THAT(error_of([] { load_manifest("/dev/zero"); }), HasSubstr("limit of 1 MiB"));
}

TEST(Manifest, FuzzedInputIsUsableOrAnInputError) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 10'000; ++i) {
    const std::string text = mutated(sample, random);
    const std::string error = error_of([&] {
      const UserSwitch user = parse_manifest(text, "m.json");
      ++accepted;
      for (const Target& target : all_targets()) {
        // Without sources it would be the C library that is judged.
        ASSERT_FALSE(user.exists_on(target) && user.inputs_for(target).sources.empty()) << text;
      }
    });
    ASSERT_TRUE(error == "no error" || error.starts_with("2: m.json")) << error;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace xtc::host
