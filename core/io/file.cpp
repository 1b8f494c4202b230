// Files on disk: each call is a blocking call that holds the file open until it is over. Only a
// read of what is in memory is made on the spot.
#include <xtc_file.h>

#include <atomic>
#include <new>

#include "core/scheduler/wait/park.hpp"
#include "core/system/files.hpp"
#include "core/system/system.hpp"
#include "core/threads/blocking_wait.hpp"

struct xtc_file {
  int fd;
  bool is_cached;
  std::atomic<std::size_t> users{1};
};

namespace xtc::core {
namespace {

int wrap(int fd, xtc_file*& out) {
  out = new (std::nothrow) xtc_file{fd, files::is_cached(fd)};
  return out != nullptr ? XTC_OK : XTC_E_NOMEM;
}

int let_go(xtc_file* file) {
  if (--file->users != 0) return XTC_OK;
  const int fd = file->fd;
  delete file;
  return files::close(fd);
}

class FileWait final : public BlockingWait {
 public:
  static constexpr unsigned cost = Turns::wait_with_system_call;

  explicit FileWait(xtc_file_request_t* request)
      : BlockingWait(perform, this, &outcome_), request_(*request) {
    request_.done = 0;
    if (request_.op == XTC_FILE_OP_OPEN) request_.file = nullptr;
    file_ = request_.file;
    if (file_ != nullptr) ++file_->users;
  }
  // This also closes a file that was opened for a caller who has been cancelled.
  ~FileWait() override {
    const int error = errno;
    if (file_ != nullptr) let_go(file_);
    errno = error;
  }

  int attempt(bool will_wait) override {
    if (const int fault = check_request(); fault != XTC_OK) return fault;
    if (!std::exchange(has_begun_, true) && is_alone(*this) && read_cached()) return XTC_OK;
    if (const int result = BlockingWait::attempt(will_wait); result != XTC_OK) return result;
    if (request_.op == XTC_FILE_OP_OPEN) request_.file = std::exchange(file_, nullptr);
    return outcome_;
  }

 private:
  int check_request() const {
    const xtc_file_op_t op = request_.op;
    if (op == XTC_FILE_OP_OPEN)
      return request_.data != nullptr && request_.mode <= XTC_FILE_REPLACE ? XTC_OK : XTC_E_INVAL;
    const bool is_valid =
        op == XTC_FILE_OP_SYNC ||
        (op == XTC_FILE_OP_READ && request_.buffer != nullptr && request_.size != 0) ||
        (op == XTC_FILE_OP_WRITE && (request_.data != nullptr || request_.size == 0));
    if (file_ == nullptr || !is_valid) return XTC_E_INVAL;
    constexpr uint64_t longest = INT64_MAX;
    const bool fits = request_.offset <= longest && request_.size <= longest - request_.offset;
    return fits ? XTC_OK : XTC_E_RANGE;
  }

  // False if it leaves something for the pool.
  bool read_cached() {
    constexpr size_t largest = 256 << 10;  // which takes about as long as a visit to the pool
    if (request_.op != XTC_FILE_OP_READ || request_.size > largest || !file_->is_cached)
      return false;
    request_.done = files::read_cached(file_->fd, request_.offset, request_.buffer, request_.size);
    if (request_.done == 0) return false;
    uint64_t file_size = 0;
    return request_.done == request_.size || (files::size(file_->fd, file_size) == XTC_OK &&
                                              file_size == request_.offset + request_.done);
  }

  static int perform(void* address) {
    auto& self = *static_cast<FileWait*>(address);
    switch (self.request_.op) {
      case XTC_FILE_OP_OPEN: return self.open();
      case XTC_FILE_OP_SYNC: return files::sync(self.file_->fd);
      default: return self.transfer();
    }
  }

  int open() {
    int fd = -1;
    int result = files::open(static_cast<const char*>(request_.data), request_.mode, fd);
    if (result != XTC_OK) return result;
    result = wrap(fd, file_);
    if (result != XTC_OK) files::close(fd);
    return result;
  }

  int transfer() {
    const bool reads = request_.op == XTC_FILE_OP_READ;
    for (size_t& done = request_.done; done < request_.size;) {
      constexpr size_t largest = size_t{1} << 30;  // which every system takes
      const size_t size = std::min(request_.size - done, largest);
      const uint64_t offset = request_.offset + done;
      const std::ptrdiff_t count =
          reads ? files::read(file_->fd, offset, static_cast<char*>(request_.buffer) + done, size)
                : files::write(file_->fd, offset, static_cast<const char*>(request_.data) + done,
                               size);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return XTC_E_IO;
      if (count == 0) return reads ? XTC_OK : system::failure_with(ENOSPC);
      done += static_cast<size_t>(count);
    }
    return XTC_OK;
  }

  xtc_file_request_t& request_;
  xtc_file* file_;
  int outcome_ = XTC_OK;
  bool has_begun_ = false;
};

int carry_out(xtc_file_request_t request, size_t* done) {
  const int status = wait_for<FileWait>(-1, &request);
  if (done != nullptr) *done = request.done;
  return status;
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_file_open(const char* path, xtc_file_mode_t mode, xtc_file_t** out) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  xtc_file_request_t request{XTC_FILE_OP_OPEN, nullptr, mode, 0, nullptr, path, 0, 0};
  const int status = wait_for<FileWait>(-1, &request);
  *out = request.file;
  return status;
}

int xtc_file_adopt(int fd, xtc_file_t** out) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  const int status = files::check_positioned(fd);
  return status == XTC_OK ? wrap(fd, *out) : status;
}

int xtc_file_read_at(xtc_file_t* file, uint64_t offset, void* buf, size_t size, size_t* done) {
  if (done == nullptr) return XTC_E_INVAL;
  return carry_out({XTC_FILE_OP_READ, file, {}, offset, buf, nullptr, size, 0}, done);
}

int xtc_file_write_at(xtc_file_t* file, uint64_t offset, const void* buf, size_t size,
                      size_t* done) {
  return carry_out({XTC_FILE_OP_WRITE, file, {}, offset, nullptr, buf, size, 0}, done);
}

int xtc_file_sync(xtc_file_t* file) {
  return carry_out({XTC_FILE_OP_SYNC, file, {}, 0, nullptr, nullptr, 0, 0}, nullptr);
}

int xtc_file_size(const xtc_file_t* file, uint64_t* size) {
  return file != nullptr && size != nullptr ? files::size(file->fd, *size) : XTC_E_INVAL;
}

int xtc_file_fd(const xtc_file_t* file) { return file != nullptr ? file->fd : -1; }

int xtc_file_close(xtc_file_t* file) { return file != nullptr ? let_go(file) : XTC_E_INVAL; }

xtc_case_t xtc_on_file(xtc_file_request_t* request) {
  return request != nullptr ? make_case<FileWait>(request) : xtc_case_t{};
}
