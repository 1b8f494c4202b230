#pragma once

#include <atomic>
#include <filesystem>

namespace xtc::host {

// A private temporary folder with a plain path, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Makes an empty folder inside it. Any thread may call this.
  std::filesystem::path new_folder();

 private:
  std::filesystem::path path_;
  std::atomic<int> folders_{0};
};

}  // namespace xtc::host
