// An io_uring instance that any one thread at a time may use.
//
// The ring defers the kernel's work until we ask for completions, which saves a seventh of a round
// trip. The price is that it serves only the thread that first used it, so it is replaced when the
// loop moves to another.
#pragma once

#include <liburing.h>

#include <cstdint>

#include "core/poller/posix.hpp"

namespace xtc::core::uring {

// What a request is for. It comes back with the completion.
struct Label {
  enum Kind : uint8_t { other, poll };

  Kind kind = other;
  int fd = 0;  // Linux keeps descriptors below 2^30.
  uint32_t serial = 0;

  uint64_t packed() const { return uint64_t{serial} << 32 | static_cast<uint64_t>(fd) << 2 | kind; }
  static Label unpack(uint64_t bits) {
    return {static_cast<Kind>(bits & 3), static_cast<int>((bits & UINT32_MAX) >> 2),
            static_cast<uint32_t>(bits >> 32)};
  }
};

struct Completion {
  Label label;
  int result;
  uint32_t flags;

  bool is_last() const { return (flags & IORING_CQE_F_MORE) == 0; }
};

class Instance {
 public:
  static constexpr unsigned entries = 256;

  // Both may submit, but not pump.
  class Client {
   public:
    virtual void on_completion(const Completion& completion) = 0;
    // The ring was replaced. Every request is gone, and none had any effect that was not reported.
    virtual void on_replaced() = 0;

   protected:
    ~Client() = default;
  };

  explicit Instance(Client& client) : client_(client) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  int open();

  // Call before anything below: makes the ring this thread's, with room for a few requests. May
  // pump.
  void claim();

  // Queues the request that prepare(sqe) describes, first submitting the queue if it is full.
  template <class Prepare>
  void submit(Label label, Prepare prepare) {
    io_uring_sqe* sqe = next_entry();
    if (sqe == nullptr) return;
    prepare(sqe);
    sqe->user_data = label.packed();
  }

  void cancel(Label label);

  // Submits what is queued, waits this long for a completion, and hands over all that there are.
  int pump(int64_t timeout_ns);

  // For requests that are certain to end soon, such as cancelled ones.
  template <class Condition>
  void pump_while(Condition unfinished) {
    while (unfinished() && pump(-1) == 0) {
    }
  }

 private:
  void open_teardown_pipe();
  void close();
  void replace();
  io_uring_sqe* next_entry();
  bool has_work() const;
  int enter(int64_t timeout_ns);
  bool reap();

  Client& client_;
  io_uring ring_{};
  // Only the ring holds its other end open, so it reaches end of file when the ring is gone.
  UniqueFd teardown_pipe_;
  pid_t process_ = 0;
  uint64_t thread_ = 0;  // Who has claimed it.
  bool is_open_ = false;
  bool quiet_ = false;  // The last call into the kernel brought nothing.
  int error_ = 0;       // An errno that makes the ring useless.
};

}  // namespace xtc::core::uring
