#include "core/io/reactor.hpp"

#include <array>
#include <cerrno>
#include <new>

#include "core/poller/backends.hpp"
#include "xtc_io.h"

namespace xtc::core {
namespace {

static_assert(kReadable == XTC_IO_READABLE && kWritable == XTC_IO_WRITABLE);

constexpr size_t kSlotsPerPage = 256;
constexpr uint32_t kClosed = XTC_IO_HUP | XTC_IO_ERR;

// A woken task may not have run by the next poll of a busy loop, so a watch that nobody waits on is
// given this many reports before it is dropped.
constexpr uint8_t kUnclaimedReports = 4;

// What a wait with this interest sees of a back end's events. A direction that has ended or failed
// counts as ready, since the call would not block.
uint32_t seen_by(uint32_t interest, uint32_t events) {
  const uint32_t ended =
      ((events & kReadEnded) != 0 ? kReadable : 0) | ((events & kWriteEnded) != 0 ? kWritable : 0);
  uint32_t seen = interest & (events | ended);
  if ((interest & ended) != 0) seen |= XTC_IO_HUP;
  if ((events & kFailed) != 0) seen |= interest | XTC_IO_ERR;
  return seen;
}

void unlink(FdWait& wait) {
  wait.previous->next = wait.next;
  wait.next->previous = wait.previous;
  wait.next = wait.previous = nullptr;
}

}  // namespace

// First in, first out. A wait can leave without knowing which queue it is in.
struct Reactor::Queue {
  Queue() { head.next = head.previous = &head; }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  bool empty() const { return head.next == &head; }

  void push(FdWait& wait) {
    wait.next = &head;
    wait.previous = head.previous;
    head.previous->next = &wait;
    head.previous = &wait;
  }

  // Moves over the waits for which `chosen` holds.
  template <class Predicate>
  void take_from(Queue& other, Predicate chosen) {
    for (FdWait *wait = other.head.next, *next; wait != &other.head; wait = next) {
      next = wait->next;
      if (!chosen(*wait)) continue;
      unlink(*wait);
      push(*wait);
    }
  }

  FdWait head;
};

struct Reactor::Slot {
  Queue waits;
  Watch watch;
  uint32_t incarnation = 0;
  uint8_t unclaimed = 0;
};

struct Reactor::Page {
  std::array<Slot, kSlotsPerPage> slots;
};

Reactor::Reactor() : due_(std::make_unique<Queue>()) {}

Reactor::~Reactor() = default;

int Reactor::create(const char* poller, std::unique_ptr<Reactor>& out) noexcept try {
  std::unique_ptr<Reactor> reactor(new Reactor);
  const int status = open_poller(poller, *reactor, reactor->poller_, reactor->name_);
  if (status == XTC_OK) out = std::move(reactor);
  return status;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

int Reactor::poll(int64_t timeout_ns) {
  if (!due_->empty()) timeout_ns = 0;
  may_block_ = timeout_ns != 0;
  const int status = poller_->wait(timeout_ns);
  Queue due;
  due.take_from(*due_, [](FdWait&) { return true; });
  fire(due);
  return status;
}

void Reactor::wakeup() { poller_->wakeup(); }

int Reactor::arm(FdWait& wait) {
  if (wait.fd < 0 || wait.interest == 0 || (wait.interest & ~(kReadable | kWritable)) != 0) {
    return XTC_E_INVAL;
  }
  Slot* slot = nullptr;
  int status = find_or_add(wait.fd, slot);
  if (status != XTC_OK) return status;

  // A number that we do not own may be another file by now, so it is always watched afresh.
  const Watch& current = slot->watch;
  if (!current.owned || (wait.interest & ~current.interest) != 0) {
    const bool shared = current.owned || !slot->waits.empty();
    status = watch(*slot, wait.interest | (shared ? current.interest : 0));
    if (status < 0) return status;
  }
  const bool due = status == Poller::kAlwaysReady;
  wait.revents = due ? wait.interest : 0;
  (due ? *due_ : slot->waits).push(wait);
  slot->unclaimed = 0;
  ++waits_;
  return XTC_OK;
}

void Reactor::disarm(FdWait& wait) {
  if (wait.next == nullptr) return;
  unlink(wait);
  --waits_;
  Slot& slot = *find(wait.fd);
  if (!slot.watch.owned && slot.waits.empty()) watch(slot, 0);
}

int Reactor::own(int fd) {
  Slot* slot = nullptr;
  const int status = find_or_add(fd, slot);
  if (status != XTC_OK) return status;
  forget(fd);
  slot->watch.owned = true;
  return XTC_OK;
}

void Reactor::forget(int fd) {
  Slot* slot = find(fd);
  if (slot == nullptr) return;
  Queue orphans;
  const auto orphan = [fd](FdWait& wait) {
    if (wait.fd == fd) wait.revents = kClosed;
    return wait.fd == fd;
  };
  orphans.take_from(slot->waits, orphan);
  orphans.take_from(*due_, orphan);
  watch(*slot, 0);
  slot->watch.owned = false;
  ++slot->incarnation;
  fire(orphans);
}

uint32_t Reactor::incarnation(int fd) const {
  const Slot* slot = find(fd);
  return slot != nullptr ? slot->incarnation : 0;
}

Reactor::Slot* Reactor::find(int fd) const {
  const size_t page = static_cast<unsigned>(fd) / kSlotsPerPage;
  if (page >= pages_.size() || !pages_[page]) return nullptr;
  return &pages_[page]->slots[static_cast<unsigned>(fd) % kSlotsPerPage];
}

int Reactor::find_or_add(int fd, Slot*& slot) try {
  slot = find(fd);
  if (slot != nullptr) return XTC_OK;
  const size_t page = static_cast<unsigned>(fd) / kSlotsPerPage;
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page] = std::make_unique<Page>();
  int number = static_cast<int>(page * kSlotsPerPage) - 1;
  for (Slot& fresh : pages_[page]->slots) fresh.watch.token.fd = ++number;
  slot = find(fd);
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

// If the back end does not take the new watch, nothing is watched, and those who were waiting fire
// at the next poll and find out why.
int Reactor::watch(Slot& slot, uint32_t interest) {
  if (interest == 0 && slot.watch.interest == 0) return XTC_OK;
  const Watch from = slot.watch;
  ++slot.watch.token.serial;
  slot.watch.interest = interest;
  int error = errno;
  int status = XTC_E_NOMEM;
  try {
    status = poller_->change(from, slot.watch);
  } catch (const std::bad_alloc&) {
  }
  if (status != XTC_OK) {
    if (status == XTC_E_IO) error = errno;
    slot.watch.interest = 0;
    if (from.interest != 0) poller_->change(from, slot.watch);
    due_->take_from(slot.waits, [status](FdWait& wait) {
      wait.revents = status < 0 ? kClosed : wait.interest;
      return true;
    });
  }
  errno = error;
  return status;
}

void Reactor::on_event(Token token, uint32_t events, Afterwards afterwards) {
  Slot* slot = find(token.fd);
  if (slot == nullptr || slot->watch.token.serial != token.serial) return;
  if (afterwards == Afterwards::spent) slot->watch.interest = 0;

  Queue ready;
  uint32_t claimed = 0;
  uint32_t awaited = 0;
  ready.take_from(slot->waits, [&](FdWait& wait) {
    wait.revents = seen_by(wait.interest, events);
    (wait.revents != 0 ? claimed : awaited) |= wait.interest;
    return wait.revents != 0;
  });

  const uint32_t watched = slot->watch.interest;
  const bool unclaimed = (seen_by(watched, events) & watched & ~claimed) != 0;
  if ((awaited & ~watched) != 0) {
    watch(*slot, awaited);
  } else if (unclaimed && (may_block_ || ++slot->unclaimed >= kUnclaimedReports)) {
    watch(*slot, awaited | claimed);
  }
  fire(ready);
}

void Reactor::fire(Queue& queue) {
  while (!queue.empty()) {
    FdWait& wait = *queue.head.next;
    unlink(wait);
    --waits_;
    wait.ready(wait);
  }
}

}  // namespace xtc::core
