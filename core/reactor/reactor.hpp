// Who waits for which descriptor. It sits on one poller and knows nothing of tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/list.hpp"
#include "core/poller/poller.hpp"

namespace xtc::core {

// A request to be called back, once, when a descriptor is ready. It stays in place while armed.
struct Readiness : List<Readiness>::Node {
  int fd = -1;
  uint32_t incarnation = 0;  // which file the number means; see descriptors.hpp
  uint32_t interest = 0;     // XTC_IO_READABLE, XTC_IO_WRITABLE or both
  uint32_t revents = 0;      // XTC_IO_* bits, set before `ready` is called
  // Called from poll(), or when the descriptor is found closed. It must not arm.
  void (*ready)(Readiness&) = nullptr;
  List<Readiness>* queue = nullptr;  // the reactor's: where it is while armed
};

class Reactor final : Poller::Listener {
 public:
  // With a null name, takes the poller that XTC_POLLER names or else the best that works.
  // `watcher_bit` is set in the DescriptorState of all that it watches.
  static int create(const char* poller, uint32_t watcher_bit,
                    std::unique_ptr<Reactor>& out) noexcept;

  static bool is_interest(uint32_t bits) {
    return bits != 0 && bits <= (io_readable | io_writable);
  }

  const char* name() const { return name_; }

  // Whether a poll may yet call somebody back.
  bool has_waits() const { return armed_ != 0; }

  // Calls back what is ready. 0 does not wait, and a negative timeout waits for ever. May return
  // early, as on a signal.
  [[gnu::always_inline]] int poll(int64_t timeout_ns) {
    if (!due_.empty()) timeout_ns = 0;
    may_block_ = timeout_ns != 0;
    const int status = poller_->wait(timeout_ns);
    if (!due_.empty()) fire(due_);
    return status;
  }

  // The descriptor must have a DescriptorState. One that `stays_open` until it is forgotten also
  // stays registered between waits. XTC_E_IO, with errno, if the system refuses it.
  int arm(Readiness& readiness, bool stays_open);
  // Harmless if it has fired or was never armed. Keeps errno.
  void disarm(Readiness& readiness);

  // Spares the kernel its reports on `fd` until something is next armed, if nothing is now.
  void stop_watching(int fd);

  // Fires what is armed on `fd` with XTC_IO_HUP and XTC_IO_ERR; what was due already stays so. On
  // return the poller has no hold on the file, so closing it takes effect at once. If the
  // incarnation is over, `before_close` must have been called.
  void forget(int fd);
  // The same if the incarnation that it watches is over: for one number, or for all.
  void forget_if_closed(int fd);
  void forget_all_closed();

  // These two are safe from any thread, and are Poller's.
  void wakeup() { poller_->wakeup(); }
  void before_close(int fd) { poller_->before_close(fd); }

 private:
  using Queue = List<Readiness>;
  struct Entry;
  struct Unmap {
    void operator()(Entry* page) const;
  };

  explicit Reactor(uint32_t watcher_bit) : watcher_bit_(watcher_bit) {}

  Entry* find(int fd) const;
  bool add_page(int fd);
  int watch(Entry& entry, uint32_t interest);
  void on_event(Token token, uint32_t events, Afterwards afterwards) override;
  void fire(Queue& queue);

  size_t armed_ = 0;
  const char* name_ = nullptr;
  uint32_t watcher_bit_;
  bool may_block_ = false;
  std::vector<std::unique_ptr<Entry, Unmap>> pages_;  // entries by descriptor, at stable addresses
  Queue due_;  // what fires at the next poll, whatever that finds
  std::unique_ptr<Poller> poller_;
};

}  // namespace xtc::core
