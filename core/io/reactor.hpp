// Who waits for which descriptor. It sits on one poller and knows nothing of tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/poller/poller.hpp"

namespace xtc::core {

// One wait for a descriptor. It fires once, and must stay in place while it is armed.
struct FdWait {
  int fd = -1;
  uint32_t interest = 0;  // XTC_IO_READABLE, XTC_IO_WRITABLE or both.
  uint32_t revents = 0;   // XTC_IO_* bits, set before `ready` is called.
  // Called from poll(), or when the descriptor is closed, but never from arm().
  void (*ready)(FdWait&) = nullptr;
  void* owner = nullptr;

  // The reactor's own: a ring of the waits in one queue, null when not armed.
  FdWait* next = nullptr;
  FdWait* previous = nullptr;
};

class Reactor final : Poller::Listener {
 public:
  // With a null name, takes the poller that XTC_POLLER names or else the best that works.
  static int create(const char* poller, std::unique_ptr<Reactor>& out) noexcept;

  Reactor(const Reactor&) = delete;
  Reactor& operator=(const Reactor&) = delete;
  ~Reactor();

  const char* name() const { return name_; }

  // Whether a poll may yet call somebody back.
  bool has_waits() const { return waits_ != 0; }

  // Calls back what is ready. 0 does not wait, and a negative timeout waits for ever. May return
  // early, as on a signal.
  int poll(int64_t timeout_ns);

  // Ends the present or the next poll. Safe from any thread.
  void wakeup();

  // XTC_E_INVAL for a negative descriptor or a bad interest; XTC_E_IO, with errno, if the system
  // refuses the descriptor.
  int arm(FdWait& wait);
  // Harmless if the wait has fired or was never armed. Keeps errno.
  void disarm(FdWait& wait);

  // Promises that `fd` stays open until forget(fd), so that it can stay registered between waits.
  int own(int fd);
  // Call before closing `fd`. Its waits fire with XTC_IO_HUP and XTC_IO_ERR.
  void forget(int fd);
  // Changes whenever a descriptor that has been waited for is forgotten.
  uint32_t incarnation(int fd) const;

 private:
  struct Queue;
  struct Slot;
  struct Page;

  Reactor();

  Slot* find(int fd) const;
  int find_or_add(int fd, Slot*& slot);
  int watch(Slot& slot, uint32_t interest);
  void on_event(Token token, uint32_t events, Afterwards afterwards) override;
  void fire(Queue& queue);

  size_t waits_ = 0;
  const char* name_ = nullptr;
  bool may_block_ = false;
  std::vector<std::unique_ptr<Page>> pages_;  // Slots by descriptor, at stable addresses.
  std::unique_ptr<Queue> due_;  // Waits that fire at the next poll, whatever it finds.
  std::unique_ptr<Poller> poller_;
};

}  // namespace xtc::core
