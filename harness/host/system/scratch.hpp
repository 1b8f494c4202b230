#pragma once

#include <atomic>
#include <filesystem>
#include <string>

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

// "12 MB free", for an error about writing there: a copy that fills a disk reports an I/O error.
std::string room_at(const std::filesystem::path& path);

// Copies a file into a Scratch, and makes its folders. A failure says how to choose another place.
void copy_to_scratch(const std::filesystem::path& file, const std::filesystem::path& copy);

}  // namespace xtc::host
