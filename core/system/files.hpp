// The system calls for files on disk, which block. One file per system implements this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "xtc_file.h"

namespace xtc::core::files {

// These give XTC_OK, or XTC_E_IO with errno.
int open(const char* path, xtc_file_mode_t mode, int& fd);
int sync(int fd);
int size(int fd, std::uint64_t& bytes);
int close(int fd);
// Also XTC_E_INVAL, if its writes would ignore their offsets.
int check_positioned(int fd);

// These give a count, or -1 with errno.
std::ptrdiff_t read(int fd, std::uint64_t offset, void* into, std::size_t bytes);
std::ptrdiff_t write(int fd, std::uint64_t offset, const void* from, std::size_t bytes);

// Reads only what the system has in memory, and so never waits for the disk. It may always give 0.
std::size_t read_cached(int fd, std::uint64_t offset, void* into, std::size_t bytes);
// Whether that may be called: direct I/O would wait all the same.
bool is_cached(int fd);

}  // namespace xtc::core::files
