// xtc_io_t: a reactor whose one-shot waits are armed again at each poll, which makes them
// level-triggered. Every descriptor stays registered, so on epoll and kqueue that costs no system
// call.
#include <atomic>
#include <list>
#include <new>
#include <unordered_map>

#include "core/reactor/descriptors.hpp"
#include "core/reactor/reactor.hpp"
#include "core/system/system.hpp"
#include "xtc_io.h"

using xtc::core::DescriptorState;
using xtc::core::Reactor;
using xtc::core::Readiness;

struct xtc_io {
 public:
  int open(const char* poller) { return Reactor::create(poller, 0, reactor_); }

  int add(int fd, uint32_t interest, void* tag) try {
    if (fd < 0 || index_.contains(fd)) return XTC_E_INVAL;
    if (!xtc::core::system::is_open(fd)) return xtc::core::system::failure_with(EBADF);
    DescriptorState* state = nullptr;
    if (xtc::core::system::is_ambiguous(fd)) return XTC_E_INVAL;
    if (const int status = DescriptorState::find_or_add(fd, state); status != XTC_OK) return status;
    Entries fresh(1);
    const auto entry = index_[fd] = fresh.begin();
    entry->fd = fd;
    entry->ready = on_ready;
    entry->io = this;
    entry->self = entry;
    entry->list = &fresh;
    move(*entry, delivered_);
    const int status = modify(fd, interest, tag);
    if (status != XTC_OK) remove(fd);
    return status;
  } catch (const std::bad_alloc&) {
    return XTC_E_NOMEM;
  }

  int modify(int fd, uint32_t interest, void* tag) {
    const auto found = index_.find(fd);
    if (found == index_.end() || !Reactor::is_interest(interest)) return XTC_E_INVAL;
    Entry& entry = *found->second;
    reactor_->disarm(entry);
    entry.interest = interest;
    entry.tag = tag;
    return arm(entry);
  }

  int remove(int fd) {
    const auto found = index_.find(fd);
    if (found == index_.end()) return XTC_E_INVAL;
    const auto entry = found->second;
    reactor_->disarm(*entry);
    reactor_->forget(fd);
    entry->list->erase(entry);
    index_.erase(found);
    return XTC_OK;
  }

  int poll(xtc_io_event_t* events, int max, int64_t timeout_ns, int& count) {
    const int64_t start = timeout_ns > 0 ? xtc_now_ns() : 0;
    // A poll may end early, as on a signal.
    for (int64_t left = timeout_ns;;) {
      const int status = gather(left);
      count = deliver(events, max);
      if (count > 0) return XTC_OK;
      if (status != XTC_OK) return status;
      if (timeout_ns > 0) left = timeout_ns - (xtc_now_ns() - start);
      if (timeout_ns >= 0 && left <= 0) return XTC_E_AGAIN;
    }
  }

  void wakeup() {
    if (woken_.exchange(1) == 0) reactor_->wakeup();
  }

 private:
  struct Entry;
  using Entries = std::list<Entry>;

  struct Entry : Readiness {
    void* tag = nullptr;
    xtc_io* io = nullptr;
    Entries* list = nullptr;
    Entries::iterator self;
  };

  static void move(Entry& entry, Entries& to) {
    to.splice(to.end(), *entry.list, entry.self);
    entry.list = &to;
  }

  static void on_ready(Readiness& readiness) {
    Entry& entry = static_cast<Entry&>(readiness);
    move(entry, entry.io->fired_);
  }

  // One that cannot be watched is reported as an error.
  int arm(Entry& entry) {
    entry.incarnation = DescriptorState::find(entry.fd)->settled_incarnation();
    const int status = reactor_->arm(entry, true);
    if (status != XTC_OK) entry.revents = XTC_IO_ERR;
    move(entry, status == XTC_OK ? armed_ : fired_);
    return status;
  }

  // Events that did not fit last time go first, so that no descriptor starves.
  int gather(int64_t timeout_ns) {
    if (!fired_.empty()) return XTC_OK;
    while (!delivered_.empty()) arm(delivered_.front());
    return reactor_->poll(woken_ != 0 || !fired_.empty() ? 0 : timeout_ns);
  }

  int deliver(xtc_io_event_t* events, int max) {
    int count = 0;
    if (woken_ != 0 && woken_.exchange(0) != 0) events[count++] = {nullptr, XTC_IO_WAKEUP};
    while (count < max && !fired_.empty()) {
      Entry& entry = fired_.front();
      events[count++] = {entry.tag, entry.revents};
      move(entry, delivered_);
    }
    return count;
  }

  // Each entry is in one of these.
  Entries armed_;
  Entries fired_;
  Entries delivered_;
  std::unordered_map<int, Entries::iterator> index_;
  std::atomic<int> woken_{0};  // word-sized, for RISC-V
  std::unique_ptr<Reactor> reactor_;
};

int xtc_io_init(xtc_io_t** out) { return xtc_io_init_with(out, nullptr); }

int xtc_io_init_with(xtc_io_t** out, const char* poller) {
  if (out == nullptr) return XTC_E_INVAL;
  std::unique_ptr<xtc_io> io(new (std::nothrow) xtc_io);
  const int status = io ? io->open(poller) : XTC_E_NOMEM;
  *out = status == XTC_OK ? io.release() : nullptr;
  return status;
}

int xtc_io_fini(xtc_io_t* io) {
  if (io == nullptr) return XTC_E_INVAL;
  delete io;
  return XTC_OK;
}

const char* xtc_io_backend_name() {
  std::unique_ptr<Reactor> reactor;
  return Reactor::create(nullptr, 0, reactor) == XTC_OK ? reactor->name() : "none";
}

int xtc_io_reg_fd(xtc_io_t* io, int fd, uint32_t interest, void* tag) {
  return io != nullptr ? io->add(fd, interest, tag) : XTC_E_INVAL;
}

int xtc_io_mod_fd(xtc_io_t* io, int fd, uint32_t interest, void* tag) {
  return io != nullptr ? io->modify(fd, interest, tag) : XTC_E_INVAL;
}

int xtc_io_del_fd(xtc_io_t* io, int fd) { return io != nullptr ? io->remove(fd) : XTC_E_INVAL; }

int xtc_io_poll(xtc_io_t* io, xtc_io_event_t* events, int max, int64_t timeout_ns, int* n) {
  if (n != nullptr) *n = 0;
  if (io == nullptr || events == nullptr || max <= 0 || n == nullptr) return XTC_E_INVAL;
  return io->poll(events, max, timeout_ns, *n);
}

int xtc_io_wakeup(xtc_io_t* io) {
  if (io == nullptr) return XTC_E_INVAL;
  io->wakeup();
  return XTC_OK;
}
