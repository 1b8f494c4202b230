// Files on disk. A call suspends the fiber and not the loop.
#pragma once

#include <xtc_file.h>
#include <xtc/io.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace xtc {
namespace detail {

inline void check_open(int code, const Name& path) {
  check_on(code, "open", path, no_port,
           "it needs a path, and a caller that can wait: a stackless fiber uses xtc::co::open");
}

}  // namespace detail

// Owns a file. It has no position, so any number of fibers may use it at once.
class File {
 public:
  static constexpr xtc_file_mode_t read = XTC_FILE_READ;        // It must exist.
  static constexpr xtc_file_mode_t update = XTC_FILE_UPDATE;    // Also writable; made if missing.
  static constexpr xtc_file_mode_t replace = XTC_FILE_REPLACE;  // The same, and emptied.

  File() = default;
  explicit File(xtc_file_t* handle) noexcept : handle_(handle, xtc_file_close) {}

  static File open(const detail::Name& path, xtc_file_mode_t mode = read) {
    xtc_file_t* handle = nullptr;
    detail::check_open(xtc_file_open(path.c_str(), mode, &handle), path);
    return File(handle);
  }
  // If it throws, `fd` is still the caller's.
  static File adopt(int fd) {
    xtc_file_t* handle = nullptr;
    detail::check(xtc_file_adopt(fd, &handle), "a File cannot be in append mode");
    return File(handle);
  }

  // Fills the buffer, unless the file ends first.
  std::size_t read_at(std::uint64_t offset, Buffer buffer) const {
    std::size_t done = 0;
    detail::check_read(xtc_file_read_at(native(), offset, buffer.data, buffer.size, &done),
                       buffer.size);
    return done;
  }
  void write_at(std::uint64_t offset, Bytes bytes) const {
    std::size_t done = 0;
    const int code = xtc_file_write_at(native(), offset, bytes.data, bytes.size, &done);
    detail::check_write(code, done);
  }
  // Returns once what was written is on the disk.
  void sync() const { detail::check_transfer(xtc_file_sync(native())); }

  std::uint64_t size() const {
    std::uint64_t bytes = 0;
    detail::check(xtc_file_size(native(), &bytes), "the file is closed");
    return bytes;
  }
  void close() noexcept { handle_.reset(); }

  // -1 if there is no file.
  int fd() const noexcept { return xtc_file_fd(native()); }
  xtc_file_t* native() const noexcept { return handle_.get(); }
  explicit operator bool() const noexcept { return handle_ != nullptr; }

 private:
  std::unique_ptr<xtc_file_t, int (*)(xtc_file_t*)> handle_{nullptr, xtc_file_close};
};

namespace detail {

class OpenCase {
 public:
  OpenCase(Name path, xtc_file_mode_t mode) : path_(std::move(path)) {
    request_.op = XTC_FILE_OP_OPEN;
    request_.mode = mode;
  }
  xtc_case_t describe() noexcept {
    request_.data = path_.c_str();
    return xtc_on_file(&request_);
  }
  File finish(int code) const {
    check_open(code, path_);
    return File(request_.file);
  }

 private:
  Name path_;
  xtc_file_request_t request_{};
};

template <xtc_file_op_t op>
class FileCase {
 public:
  explicit FileCase(const File& file, std::uint64_t offset = 0, void* buffer = nullptr,
                    const void* data = nullptr, std::size_t size = 0) noexcept
      : request_{op, file.native(), XTC_FILE_READ, offset, buffer, data, size, 0} {}
  xtc_case_t describe() noexcept { return xtc_on_file(&request_); }
  auto finish(int code) const {
    if constexpr (op == XTC_FILE_OP_READ) {
      check_read(code, request_.size);
      return request_.done;
    } else if constexpr (op == XTC_FILE_OP_WRITE) {
      check_write(code, request_.done);
    } else {
      check_transfer(code);
    }
  }

 private:
  xtc_file_request_t request_;
};

}  // namespace detail

namespace co {

inline auto open(const detail::Name& path, xtc_file_mode_t mode = File::read) {
  return detail::Waiting<detail::OpenCase>(forever, path, mode);
}
inline auto read_at(const File& file, std::uint64_t offset, Buffer buffer) {
  return detail::Waiting<detail::FileCase<XTC_FILE_OP_READ>>(forever, file, offset, buffer.data,
                                                             nullptr, buffer.size);
}
inline auto write_at(const File& file, std::uint64_t offset, Bytes bytes) {
  return detail::Waiting<detail::FileCase<XTC_FILE_OP_WRITE>>(forever, file, offset, nullptr,
                                                              bytes.data, bytes.size);
}
inline auto sync(const File& file) {
  return detail::Waiting<detail::FileCase<XTC_FILE_OP_SYNC>>(forever, file);
}

}  // namespace co
}  // namespace xtc
