#include "harness/host/toolchain/installation.hpp"

#include <algorithm>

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

}  // namespace

fs::path native_guest_folder() {
  return required(program_folder() / (in_build_tree() ? "guests" : build_facts::installed_guests));
}

fs::path source_folder() {
  return required(in_build_tree() ? build_facts::source_folder
                                  : program_folder() / build_facts::installed_sources);
}

std::vector<fs::path> guest_source_files() {
  const fs::path root = source_folder();
  std::vector<fs::path> files = {"CMakeLists.txt", "harness/CMakeLists.txt"};
  for (const char* folder : {"cmake", "core", "cross", "substrates", "harness/guest",
                             "harness/protocol", "harness/rules"}) {
    std::error_code absent;  // CMake will say so, if it matters
    for (const auto& entry : fs::recursive_directory_iterator(root / folder, absent)) {
      if (entry.is_regular_file() && !entry.path().stem().string().ends_with("_test")) {
        files.push_back(entry.path().lexically_relative(root));
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace xtc::host
