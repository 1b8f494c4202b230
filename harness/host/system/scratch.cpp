#include "harness/host/system/scratch.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "harness/host/system/words.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

namespace fs = std::filesystem;

Scratch::Scratch() {
  // CMake, Wine and ssh each fail on some of the characters that a shell would quote.
  const char* named = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(named && shell_quoted(named) == named ? named : "/tmp");
  std::string name = parent / "xtcbench-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw InconclusiveError("cannot make a temporary folder in " + parent.string() + ": " +
                            std::strerror(errno) + ". Set TMPDIR to a writable folder");
  }
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::new_folder() {
  fs::path folder = path_ / std::to_string(folders_++);
  fs::create_directory(folder);
  return folder;
}

std::string room_at(const fs::path& path) {
  std::error_code absent;
  const fs::space_info space = fs::space(path, absent);
  if (absent && path != path.parent_path()) return room_at(path.parent_path());
  return fmt::format("{} MB free", space.available / 1'000'000);
}

void copy_to_scratch(const fs::path& file, const fs::path& copy) {
  try {
    fs::create_directories(copy.parent_path());
    fs::copy_file(file, copy);
  } catch (const fs::filesystem_error& error) {
    throw InconclusiveError(
        fmt::format("cannot copy {} to {} ({}): {}. Set TMPDIR to a folder with room",
                    file.string(), copy.string(), room_at(copy), error.code().message()));
  }
}

}  // namespace xtc::host
