#include "harness/host/toolchain/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <xxhash.h>

#include <set>

#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kept_unused_for = std::chrono::days(14);

InconclusiveError write_error(const std::error_code& error) {
  return InconclusiveError(fmt::format(
      "cannot write to the cache {} ({}): {}. Set XDG_CACHE_HOME to a writable folder with room",
      cache_folder().string(), room_at(cache_folder()), error.message()));
}

// An entry is its `files` and an empty folder named after their digest, which is written last. So
// one test finds both a run that was killed half-way and later damage.
fs::path checksum_marker(const fs::path& entry) {
  const fs::path files = entry / "files";
  const std::set<fs::path> sorted(fs::recursive_directory_iterator(files), {});
  Digest digest;
  for (const fs::path& path : sorted) {
    digest.add(path.lexically_relative(files).string());
    if (!fs::is_regular_file(path)) continue;
    digest.add(access(path.c_str(), X_OK) == 0 ? "program" : "data");
    digest.add_file(path);
  }
  return entry / ("checksum-" + digest.hex());
}

bool is_intact(const fs::path& entry) {
  try {
    return fs::exists(checksum_marker(entry));
  } catch (const std::runtime_error&) {
    return false;
  }
}

void empty_folder(const fs::path& folder) {
  for (const fs::directory_entry& item : fs::directory_iterator(folder)) fs::remove_all(item);
}

void store(const fs::path& made, const fs::path& entry) {
  try {
    empty_folder(entry);
    fs::copy(made, entry / "files", fs::copy_options::recursive);
    fs::create_directory(checksum_marker(entry));
  } catch (const fs::filesystem_error& error) {
    const InconclusiveError failure = write_error(error.code());
    std::error_code ignored;
    fs::remove_all(entry / "files", ignored);  // or the disk would stay full
    throw InconclusiveError(failure);
  }
}

void remove_unused_entries(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const auto used = entry.last_write_time(ignored);
    if (!ignored && used + kept_unused_for < fs::file_time_type::clock::now()) {
      fs::remove_all(entry, ignored);
    }
  }
}

}  // namespace

void Digest::add(std::string_view text) {
  value_ = XXH3_64bits_withSeed(text.data(), text.size(), value_);
}

void Digest::add_file(const fs::path& path) { add(read_file(path, max_build_file_bytes)); }

std::string Digest::hex() const { return fmt::format("{:016x}", value_); }

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!descriptor_.is_open()) throw write_error({errno, std::generic_category()});
}

bool FolderLock::try_lock(Kind kind) {
  if (flock(descriptor_.get(), (kind == Kind::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) throw write_error({errno, std::generic_category()});
  return false;
}

void FolderLock::lock(Kind kind) {
  while (!try_lock(kind)) {
    show_progress("waiting for another xtcbench, which is filling the cache");
    sleep_interruptibly(20ms);
  }
}

fs::path cache_folder() {
  // The XDG specification says to ignore a relative path.
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home && *cache_home == '/') return fs::path(cache_home) / "xtcbench";
  const char* home = std::getenv("HOME");
  if (home && *home == '/') return fs::path(home) / ".cache/xtcbench";
  throw InconclusiveError("there is no place for the cache: set XDG_CACHE_HOME or HOME");
}

fs::path cache_subfolder(const std::string& name) {
  fs::path folder = cache_folder() / name;
  std::error_code error;
  if (fs::is_regular_file(folder, error)) fs::remove(folder, error);
  fs::create_directories(folder, error);
  if (error) throw write_error(error);
  return folder;
}

void require_writable_cache(const fs::path& subfolder) {
  if (access(subfolder.c_str(), W_OK) != 0) throw write_error({errno, std::generic_category()});
}

fs::path cached(const std::string& name, const std::function<fs::path()>& make) {
  const fs::path entry = cache_subfolder("guests/" + name);
  FolderLock lock(entry);
  lock.lock(FolderLock::Kind::exclusive);
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  if (!is_intact(entry)) {
    require_writable_cache(entry);
    remove_unused_entries(entry.parent_path());
    store(make(), entry);
  }
  return entry / "files";
}

}  // namespace xtc::host
