#include "core/poller/io_uring/instance.hpp"

#include <fcntl.h>

#include <atomic>

#include "core/base/clock.hpp"

namespace xtc::core::uring {
namespace {

constexpr unsigned room_after_claim = 4;

// Unlike a thread's id or the address of its storage, this is never reused.
uint64_t thread_number() {
  static std::atomic<uint64_t> threads{0};
  thread_local const uint64_t number = ++threads;
  return number;
}

// Success, or the kernel was interrupted, out of time or briefly out of memory.
bool is_recoverable(int result) {
  return result >= 0 || result == -EINTR || result == -ETIME || result == -EAGAIN ||
         result == -EBUSY || result == -ENOMEM;
}

}  // namespace

[[gnu::noinline]] int Instance::open() {
  // Deferred work needs Linux 6.1, which has everything else that we use. The ring starts disabled
  // so that the thread that runs the loop, not the one that makes it, becomes its user.
  io_uring_params parameters{};
  parameters.flags = IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_SINGLE_ISSUER |
                     IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_R_DISABLED | IORING_SETUP_SUBMIT_ALL |
                     IORING_SETUP_CQSIZE;
  parameters.cq_entries = 4 * entries;
  error_ = -io_uring_queue_init_params(entries, &ring_, &parameters);
  is_open_ = error_ == 0;
  thread_ = 0;
  quiet_ = false;
  if (is_open_) {
    io_uring_ring_dontfork(&ring_);  // or a child's mappings would keep it, and its files, open
    open_teardown_pipe();
    return XTC_OK;
  }
  errno = error_;
  return open_failure();
}

// The kernel takes a ring down in the background. On the way it interrupts each thread that has
// used the ring, whatever call that is in by then, and it keeps the requests' files open until the
// end. So that end is awaited, but not for ever: a forked child may be holding the ring.
Instance::~Instance() {
  constexpr int64_t patience_ns = 500'000'000;
  const int error = errno;
  close();
  pollfd ended{teardown_pipe_.get(), POLLIN, 0};
  const Deadline limit = teardown_pipe_ && process_ == getpid() ? now() + patience_ns : 0;
  for (Deadline time = now(); time < limit; time = now()) {
    if (poll_for(&ended, 1, limit - time) > 0) break;
  }
  errno = error;
}

void Instance::open_teardown_pipe() {
  int ends[2];
  teardown_pipe_ = UniqueFd();
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  UniqueFd reader(ends[0]);
  const UniqueFd writer(ends[1]);
  if (io_uring_register_files(&ring_, &ends[1], 1) == 0) teardown_pipe_ = std::move(reader);
  process_ = getpid();
}

void Instance::close() {
  if (std::exchange(is_open_, false)) io_uring_queue_exit(&ring_);
}

void Instance::claim() {
  if (thread_ == thread_number() && error_ == 0) {
    // A submit of a full queue would leave completions behind, for a replacement to lose.
    if (io_uring_sq_space_left(&ring_) < room_after_claim) pump(0);
    return;
  }
  if (thread_ != 0 || error_ != 0) {
    replace();
    return;
  }
  // liburing 2.3 declares io_uring_enable_rings but does not export it.
  error_ = -io_uring_register(ring_.ring_fd, IORING_REGISTER_ENABLE_RINGS, nullptr, 0);
  thread_ = thread_number();
}

[[gnu::noinline]] void Instance::replace() {
  close();
  if (open() == XTC_OK) claim();
  client_.on_replaced();
}

[[gnu::noinline]] io_uring_sqe* Instance::next_entry() {
  while (error_ == 0) {
    if (io_uring_sqe* sqe = io_uring_get_sqe(&ring_)) return sqe;
    const int result = io_uring_submit(&ring_);
    quiet_ = false;
    if (!is_recoverable(result)) error_ = -result;
  }
  return nullptr;
}

void Instance::cancel(Label label) {
  submit({}, [label](io_uring_sqe* sqe) {
    io_uring_prep_cancel64(sqe, label.packed(), 0);
    sqe->flags |= IOSQE_CQE_SKIP_SUCCESS;
  });
}

// The kernel flags deferred work, but may do only part of it in one call, so the flag is trusted
// only after a call that brought nothing.
bool Instance::has_work() const {
  return !quiet_ || io_uring_sq_ready(&ring_) != 0 ||
         (IO_URING_READ_ONCE(*ring_.sq.kflags) & IORING_SQ_TASKRUN) != 0;
}

int Instance::enter(int64_t timeout_ns) {
  if (timeout_ns == 0) return has_work() ? io_uring_submit_and_get_events(&ring_) : 0;
  if (timeout_ns < 0) return io_uring_submit_and_wait(&ring_, 1);
  auto time = to_timespec<__kernel_timespec>(timeout_ns);
  io_uring_cqe* first = nullptr;
  return io_uring_submit_and_wait_timeout(&ring_, &first, 1, &time, nullptr);
}

bool Instance::reap() {
  unsigned count = 0;
  unsigned head = 0;
  io_uring_cqe* cqe = nullptr;
  io_uring_for_each_cqe(&ring_, head, cqe) {
    client_.on_completion({Label::unpack(cqe->user_data), cqe->res, cqe->flags});
    ++count;
  }
  io_uring_cq_advance(&ring_, count);
  return count != 0;
}

int Instance::pump(int64_t timeout_ns) {
  if (error_ == 0) {
    int result = enter(timeout_ns);
    quiet_ = !reap();
    // Nothing may stay in the kernel's overflow list, where a replacement would lose it.
    while (is_recoverable(result) && io_uring_cq_has_overflow(&ring_)) {
      result = io_uring_get_events(&ring_);
      reap();
    }
    if (!is_recoverable(result)) error_ = -result;
  }
  if (error_ == 0) return XTC_OK;
  const int error = error_;
  replace();
  errno = error;
  return XTC_E_IO;
}

}  // namespace xtc::core::uring
