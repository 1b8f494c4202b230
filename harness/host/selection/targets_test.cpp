#include "harness/host/selection/targets.hpp"

#include <filesystem>

#include "harness/host/system/build_facts.hpp"
#include "harness/host/testing.hpp"
#include "harness/utility/files.hpp"

namespace xtc::host {
namespace {

// Whoever adds a row to the table learns here what else it needs.
TEST(Targets, EachHasItsFilesAndIsInTheManual) {
  const std::filesystem::path root = build_facts::source_folder;
  for (const Target& target : all_targets()) {
    const std::string& name = target.name;
    for (const std::string& file :
         {"cross/" + name + ".cmake", "harness/rules/targets/" + name + ".cpp",
          "harness/guest/abi/mutants/" + name + ".S"}) {
      EXPECT_TRUE(exists(root / file)) << file << " is missing";
    }
    EXPECT_EQ(exists(root / "substrates/asm" / name), contains(target.substrates, "asm")) << name;

    const auto mentions = [&](const char* file, const std::string& text) {
      return read_file(root / file, 1 << 20).find(text) != std::string::npos;
    };
    EXPECT_TRUE(mentions("docs/targets.md", "| `" + name + "` |")) << name;
    EXPECT_TRUE(mentions("docs/checks.md", "| " + name + " |")) << name;
    EXPECT_TRUE(target.windows || mentions("harness/host/watch/machines.cpp", '"' + name + '"'))
        << name;
  }
}

}  // namespace
}  // namespace xtc::host
