#include "harness/utility/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>

#include "harness/utility/error.hpp"

namespace xtc {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const char* action, const std::string& path, int error = errno) {
  throw InputError(std::string("cannot ") + action + ' ' + path + ": " + std::strerror(error));
}

File open_file(const std::string& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

// Blocks the usual fatal signals while a temporary file exists.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &previous_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// Where /dev/stdout and /dev/fd/3 lead. The file behind one is the shell's, and may hold more.
bool is_descriptor(const fs::path& destination) {
  return destination.native().starts_with("/proc/") && destination.parent_path().filename() == "fd";
}

// Follows links, so that the file is replaced and the link stays. The library's canonical paths
// stop at a link whose file is yet to be made, and do not stop at a descriptor.
fs::path destination_of(const std::string& path) try {
  constexpr int most_links = 40;  // as in Linux
  fs::path place = fs::absolute(path);
  for (int links = 0; links <= most_links; ++links) {
    place = fs::weakly_canonical(place.parent_path()) / place.filename();
    if (is_descriptor(place) || !fs::is_symlink(place)) return place;
    place = place.parent_path() / fs::read_symlink(place);
  }
  fail("write", path, ELOOP);
} catch (const fs::filesystem_error& error) {
  fail("write", path, error.code().value());
}

// A device, a pipe or a descriptor, such as /dev/null, is added to and must never be replaced.
bool is_stream(const fs::path& destination) {
  std::error_code ignored;
  return is_descriptor(destination) || fs::is_other(destination, ignored);
}

// `path` is the user's name for `destination`, for errors.
void replace_file(const fs::path& destination, const std::string& path, std::string_view text) {
  const fs::path temporary =
      destination.parent_path() / (".xtcbench-" + std::to_string(std::random_device()()));
  const SignalsHeld held;
  const File file = open_file(temporary, "wxe");
  if (!file) fail("write", path);
  struct stat old{};
  if (stat(destination.c_str(), &old) == 0) fchmod(fileno(file.get()), old.st_mode & 0777);
  if (!write_all(file.get(), text) || fsync(fileno(file.get())) != 0 ||
      std::rename(temporary.c_str(), destination.c_str()) != 0) {
    const int error = errno;
    unlink(temporary.c_str());
    fail("write", path, error);
  }
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const File opened = path == "-" ? nullptr : open_file(path, "re");
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) fail("read", path);
  const auto require_within_limit = [&](std::size_t bytes) {
    if (bytes <= max_bytes) return;
    throw InputError(path + ": larger than the limit of " + std::to_string(max_bytes >> 20) +
                     " MiB");
  };
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) fail("read", path);
  require_within_limit(static_cast<std::size_t>(status.st_size));

  std::string text;
  text.reserve(static_cast<std::size_t>(status.st_size));
  char block[1 << 16];
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(block, 1, sizeof block, file);
    if (std::ferror(file) != 0) fail("read", path);
    require_within_limit(text.size() + count);  // a pipe has no size until it ends
    text.append(block, count);
  }
  return text;
}

void write_file(const std::string& path, std::string_view text) {
  require_writable(path);
  if (path == "-") {
    if (!write_all(stdout, text)) fail("write", "standard output");
  } else if (const fs::path destination = destination_of(path); is_stream(destination)) {
    const File file = open_file(path, "ae");
    if (!file || !write_all(file.get(), text)) fail("write", path);
  } else {
    replace_file(destination, path, text);
  }
}

void require_writable(const std::string& path) {
  if (path == "-") return;
  if (path.empty()) throw InputError("the output file's name is empty");
  const fs::path destination = destination_of(path);
  if (is_stream(destination)) return;
  std::error_code ignored;
  if (fs::is_directory(destination, ignored)) fail("write", path, EISDIR);
  if (access((destination.parent_path() / ".").c_str(), W_OK) != 0) fail("write", path);
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path);
}

}  // namespace xtc
