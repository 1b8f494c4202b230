// Folders that are slow to make, kept under XDG_CACHE_HOME and named after what they were made
// from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "harness/host/system/descriptor.hpp"

namespace xtc::host {

// Tells contents apart. It guards against accidents, not against whoever can write to the cache.
class Digest {
 public:
  void add(std::string_view text);
  void add_file(const std::filesystem::path& path);
  std::string hex() const;

 private:
  std::uint64_t value_ = 0;
};

// An advisory lock on a folder. The kernel drops it however its holder ends.
class FolderLock {
 public:
  enum class Kind { shared, exclusive };

  explicit FolderLock(const std::filesystem::path& folder);
  bool try_lock(Kind kind);
  void lock(Kind kind);  // throws Interrupted

 private:
  Descriptor descriptor_;
};

std::filesystem::path cache_folder();

// Makes `name` in the cache if it is missing. A failure says how to choose another cache.
std::filesystem::path cache_subfolder(const std::string& name);
void require_writable_cache(const std::filesystem::path& subfolder);

// The cache's folder `name`. If that is missing, unfinished or damaged, `make` must return a folder
// to copy there. Of several runs that want it at once, one makes it and the others wait.
std::filesystem::path cached(const std::string& name,
                             const std::function<std::filesystem::path()>& make);

}  // namespace xtc::host
