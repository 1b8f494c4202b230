#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/system/files.hpp"
#include "core/system/system.hpp"

namespace xtc::core::files {

int open(const char* path, xtc_file_mode_t mode, int& fd) {
  const int access = mode == XTC_FILE_READ ? O_RDONLY : O_RDWR | O_CREAT;
  do {
    fd = ::open(path, access | (mode == XTC_FILE_REPLACE ? O_TRUNC : 0) | O_CLOEXEC | O_NOCTTY,
                0666);
  } while (fd < 0 && errno == EINTR);
  return fd >= 0 ? XTC_OK : XTC_E_IO;
}

int sync(int fd) {
#ifdef F_FULLFSYNC
  // On macOS fsync stops at the drive's cache. Not every file system can do better.
  if (fcntl(fd, F_FULLFSYNC) == 0) return XTC_OK;
  if (errno != ENOTSUP && errno != EINVAL && errno != ENOTTY) return XTC_E_IO;
#endif
  return fsync(fd) == 0 ? XTC_OK : XTC_E_IO;
}

int size(int fd, std::uint64_t& bytes) {
  struct stat file{};
  if (fstat(fd, &file) != 0) return XTC_E_IO;
  bytes = static_cast<std::uint64_t>(file.st_size);
  return XTC_OK;
}

int close(int fd) { return system::close_descriptor(fd); }

int check_positioned(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  if (flags < 0) return XTC_E_IO;
  return (flags & O_APPEND) != 0 ? XTC_E_INVAL : XTC_OK;
}

std::ptrdiff_t read(int fd, std::uint64_t offset, void* into, std::size_t bytes) {
  return pread(fd, into, bytes, static_cast<off_t>(offset));
}

#ifdef RWF_NOWAIT
std::size_t read_cached(int fd, std::uint64_t offset, void* into, std::size_t bytes) {
  const int error = errno;
  const iovec room{into, bytes};
  const ssize_t count = preadv2(fd, &room, 1, static_cast<off_t>(offset), RWF_NOWAIT);
  errno = error;
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

bool is_cached(int fd) {
  struct stat file{};
  return fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && (fcntl(fd, F_GETFL) & O_DIRECT) == 0;
}
#else
std::size_t read_cached(int, std::uint64_t, void*, std::size_t) { return 0; }
bool is_cached(int) { return false; }
#endif

std::ptrdiff_t write(int fd, std::uint64_t offset, const void* from, std::size_t bytes) {
  return pwrite(fd, from, bytes, static_cast<off_t>(offset));
}

}  // namespace xtc::core::files
