#include "harness/host/toolchain/installation.hpp"

#include <algorithm>

#include "harness/host/selection/names.hpp"
#include "harness/host/system/build_facts.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

bool in_build_tree() { return fs::exists(program_folder() / "CMakeCache.txt"); }

fs::path required(const fs::path& folder) {
  if (fs::is_directory(folder)) return folder.lexically_normal();
  throw InconclusiveError(folder.lexically_normal().string() +
                          " is missing: build or install xtcbench again");
}

bool is_source_of(GuestSet set, const fs::path& file) {
  static const Words tests = {"*_test.*", "*_test/*", "harness/guest/abi/mutants/*"};
  static const Words with_libxtc = {"core/*", "harness/guest/checks/*", "harness/guest/jobs/*",
                                    "harness/guest/peers/*", "harness/guest/workloads/*"};
  return !matches_any(tests, file) && (set == GuestSet::full || !matches_any(with_libxtc, file));
}

}  // namespace

fs::path native_guest_folder() {
  return required(program_folder() / (in_build_tree() ? "guests" : build_facts::installed_guests));
}

fs::path source_folder() {
  return required(in_build_tree() ? build_facts::source_folder
                                  : program_folder() / build_facts::installed_sources);
}

std::vector<fs::path> guest_source_files(GuestSet set) {
  const fs::path root = source_folder();
  std::vector<fs::path> files = {"CMakeLists.txt", "harness/CMakeLists.txt"};
  for (const char* folder :
       {"core", "cross", "substrates", "harness/guest", "harness/protocol", "harness/rules"}) {
    std::error_code absent;  // CMake will say so, if it matters
    for (const auto& entry : fs::recursive_directory_iterator(root / folder, absent)) {
      const fs::path file = entry.path().lexically_relative(root);
      if (entry.is_regular_file() && is_source_of(set, file)) files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace xtc::host
