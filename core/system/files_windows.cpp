#include "core/poller/windows.hpp"
// winsock2.h has to come first.
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "core/system/files.hpp"
#include "core/system/system.hpp"

namespace xtc::core::files {
namespace {

int failure() {
  switch (GetLastError()) {
    case ERROR_ACCESS_DENIED:
    case ERROR_INVALID_HANDLE: return system::failure_with(EBADF);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return system::failure_with(ENOSPC);
    case ERROR_LOCK_VIOLATION: return system::failure_with(EACCES);
    default: return system::failure_with(EIO);
  }
}

template <class Call, class Pointer>
std::ptrdiff_t transfer(Call call, int fd, std::uint64_t offset, Pointer data, std::size_t bytes) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD count = 0;
  if (call(file_handle(fd), data, static_cast<DWORD>(bytes), &count, &position) != 0) return count;
  if (GetLastError() == ERROR_HANDLE_EOF) return 0;
  failure();
  return -1;
}

}  // namespace

int open(const char* path, xtc_file_mode_t mode, int& fd) {
  const int access = mode == XTC_FILE_READ ? _O_RDONLY : _O_RDWR | _O_CREAT;
  fd = _open(path, access | (mode == XTC_FILE_REPLACE ? _O_TRUNC : 0) | _O_BINARY | _O_NOINHERIT,
             _S_IREAD | _S_IWRITE);
  return fd >= 0 ? XTC_OK : XTC_E_IO;
}

int sync(int fd) { return FlushFileBuffers(file_handle(fd)) != 0 ? XTC_OK : failure(); }

int size(int fd, std::uint64_t& bytes) {
  LARGE_INTEGER length;
  if (GetFileSizeEx(file_handle(fd), &length) == 0) return failure();
  bytes = static_cast<std::uint64_t>(length.QuadPart);
  return XTC_OK;
}

int close(int fd) { return _close(fd) == 0 ? XTC_OK : XTC_E_IO; }

// Append mode is the C runtime's own, and these transfers pass it by.
int check_positioned(int fd) { return is_disk_file(fd) ? XTC_OK : system::failure_with(EBADF); }

std::ptrdiff_t read(int fd, std::uint64_t offset, void* into, std::size_t bytes) {
  return transfer(ReadFile, fd, offset, into, bytes);
}

std::size_t read_cached(int, std::uint64_t, void*, std::size_t) { return 0; }
bool is_cached(int) { return false; }

std::ptrdiff_t write(int fd, std::uint64_t offset, const void* from, std::size_t bytes) {
  return transfer(WriteFile, fd, offset, from, bytes);
}

}  // namespace xtc::core::files
