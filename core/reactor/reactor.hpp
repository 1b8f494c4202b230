// Who waits for which descriptor. It sits on one poller and knows nothing of tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/ring.hpp"
#include "core/poller/poller.hpp"

namespace xtc::core {

// One wait for a descriptor. It fires once, and must stay in place while it is armed.
struct FdWait : Ring<FdWait>::Node {
  int fd = -1;
  uint32_t interest = 0;  // XTC_IO_READABLE, XTC_IO_WRITABLE or both.
  uint32_t revents = 0;   // XTC_IO_* bits, set before `ready` is called.
  // Called from poll(), or when the descriptor is closed, but never from arm(). It must not arm.
  void (*ready)(FdWait&) = nullptr;
  void* owner = nullptr;
  Ring<FdWait>* queue = nullptr;  // The reactor's: where it is while armed.
};

class Reactor;
struct Stream;

// A promise that a descriptor stays open, so that it can stay registered between waits.
struct Lease {
  Reactor* reactor = nullptr;  // Null again once the descriptor is forgotten, or the reactor gone.
  Stream* stream = nullptr;    // Set by the holder, if a courier may serve the descriptor.
};

class Reactor final : Poller::Listener {
 public:
  // With a null name, takes the poller that XTC_POLLER names or else the best that works.
  static int create(const char* poller, std::unique_ptr<Reactor>& out) noexcept;

  static bool is_interest(uint32_t bits) {
    return bits != 0 && bits <= (io_readable | io_writable);
  }

  Reactor(const Reactor&) = delete;
  Reactor& operator=(const Reactor&) = delete;
  ~Reactor();

  const char* name() const { return name_; }

  // Whether a poll may yet call somebody back.
  bool has_waits() const { return waits_ != 0; }

  // Calls back what is ready. 0 does not wait, and a negative timeout waits for ever. May return
  // early, as on a signal.
  [[gnu::always_inline]] int poll(int64_t timeout_ns) {
    if (!due_.empty() || !next_turn_.empty()) timeout_ns = 0;
    may_block_ = timeout_ns != 0;
    const int status = poller_->wait(timeout_ns);
    if (!due_.empty()) fire(due_);
    if (!next_turn_.empty()) fire(next_turn_);
    return status;
  }

  // Ends the present or the next poll. Safe from any thread.
  void wakeup();

  // XTC_E_INVAL for a negative descriptor or a bad interest; XTC_E_IO, with errno, if the system
  // refuses the descriptor.
  int arm(FdWait& wait);
  // Harmless if the wait has fired or was never armed. Keeps errno.
  void disarm(FdWait& wait);

  // Arms a wait that fires at the next poll whatever happens: a way to give others their turn.
  void arm_for_next_poll(FdWait& wait);
  // Spares the kernel its reports on a leased descriptor, until a wait is next armed. False if
  // somebody needs them.
  bool stop_watching(int fd);

  // XTC_E_INVAL if `fd` has a lease already.
  int own(int fd, Lease& lease);
  // Ends any lease, and fires the waits on `fd` with XTC_IO_HUP and XTC_IO_ERR; those that were due
  // already stay so. On return the poller has no hold on the file, so closing it takes effect at
  // once.
  void forget(int fd);
  // Changes whenever a descriptor that has been waited for is forgotten.
  uint32_t incarnation(int fd) const;

  // Null unless the poller has completion-based transfers.
  Courier* courier() const { return courier_; }

 private:
  using Queue = Ring<FdWait>;
  struct Slot;
  struct Unmap {
    void operator()(Slot* page) const;
  };

  Reactor() = default;

  Slot* find(int fd) const;
  int add_page(int fd);
  int find_or_add(int fd, Slot*& slot);
  int watch(Slot& slot, uint32_t interest);
  void on_event(Token token, uint32_t events, Afterwards afterwards) override;
  void on_transfer(int fd, uint32_t events) override;
  uint32_t left_to_courier(Stream& stream, uint32_t interest);
  void fire(Queue& queue);

  size_t waits_ = 0;
  const char* name_ = nullptr;
  Courier* courier_ = nullptr;
  bool may_block_ = false;
  std::vector<std::unique_ptr<Slot, Unmap>> pages_;  // Slots by descriptor, at stable addresses.
  Queue due_;        // Waits that fire at the next poll, whatever it finds.
  Queue next_turn_;  // Those of arm_for_next_poll, which come after all that had news.
  std::unique_ptr<Poller> poller_;
};

}  // namespace xtc::core
