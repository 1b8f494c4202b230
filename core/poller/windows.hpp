// What the Windows back end and the Windows system calls share.
#pragma once

#include <winsock2.h>

namespace xtc::core {

// Starts Winsock once for the process.
bool start_winsock();

// Sets errno to the POSIX counterpart of a Winsock error, and returns XTC_E_IO.
int winsock_failure(int error = WSAGetLastError());

// The file that has this number in the C runtime, or null.
HANDLE file_handle(int fd);

// Whether a number that is no socket is a C runtime descriptor of a file on disk.
bool is_disk_file(int fd);

}  // namespace xtc::core
