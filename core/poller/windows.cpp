#include "core/poller/windows.hpp"

#include <io.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "xtc.h"

namespace xtc::core {
namespace {

constexpr std::pair<int, int> errors[] = {
    {WSAEACCES, EACCES},
    {WSAEADDRINUSE, EADDRINUSE},
    {WSAEADDRNOTAVAIL, EADDRNOTAVAIL},
    {WSAEAFNOSUPPORT, EAFNOSUPPORT},
    {WSAEALREADY, EALREADY},
    {WSAEBADF, EBADF},
    {WSAECONNABORTED, ECONNABORTED},
    {WSAECONNREFUSED, ECONNREFUSED},
    {WSAECONNRESET, ECONNRESET},
    {WSAEFAULT, EFAULT},
    {WSAEHOSTUNREACH, EHOSTUNREACH},
    {WSAEINTR, EINTR},
    {WSAEINVAL, EINVAL},
    {WSAEISCONN, EISCONN},
    {WSAEMFILE, EMFILE},
    {WSAEMSGSIZE, EMSGSIZE},
    {WSAENETDOWN, ENETDOWN},
    {WSAENETRESET, ENETRESET},
    {WSAENETUNREACH, ENETUNREACH},
    {WSAENOBUFS, ENOBUFS},
    {WSAENOTCONN, ENOTCONN},
    {WSAENOTSOCK, EBADF},
    {WSAEOPNOTSUPP, EOPNOTSUPP},
    {WSAESHUTDOWN, EPIPE},
    {WSAETIMEDOUT, ETIMEDOUT},
};

void ignore_invalid_parameter(const wchar_t* /*expression*/, const wchar_t* /*function*/,
                              const wchar_t* /*file*/, unsigned /*line*/, uintptr_t /*reserved*/) {}

}  // namespace

bool start_winsock() {
  static const bool started = [] {
    WSADATA data;
    return WSAStartup(MAKEWORD(2, 2), &data) == 0;
  }();
  return started;
}

int winsock_failure(int error) {
  errno = EIO;
  for (const auto& [winsock, posix] : errors) {
    if (winsock == error) errno = posix;
  }
  return XTC_E_IO;
}

HANDLE file_handle(int fd) {
  // The Universal C runtime ends the program on a bad descriptor unless a handler is set.
  const auto previous = _set_invalid_parameter_handler(ignore_invalid_parameter);
  const intptr_t handle = _get_osfhandle(fd);
  _set_invalid_parameter_handler(previous);
  return handle > 0 ? reinterpret_cast<HANDLE>(handle) : nullptr;
}

bool is_disk_file(int fd) {
  HANDLE handle = file_handle(fd);
  return handle != nullptr && GetFileType(handle) == FILE_TYPE_DISK;
}

}  // namespace xtc::core
