#include "harness/host/system/scratch.hpp"

#include <cstdlib>
#include <cstring>

#include "harness/host/system/words.hpp"
#include "harness/report/base/error.hpp"

namespace xtc::host {

namespace fs = std::filesystem;

Scratch::Scratch() {
  // CMake, Wine and ssh each stumble over some of the characters that a shell would quote.
  const char* named = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(named && shell_quoted(named) == named ? named : "/tmp");
  std::string name = parent / "xtcbench-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw report::InconclusiveError("cannot make a temporary folder in " + parent.string() + ": " +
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

}  // namespace xtc::host
