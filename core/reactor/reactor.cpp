#include "core/reactor/reactor.hpp"

#include <cerrno>
#include <new>
#include <utility>

#include "core/memory/pages.hpp"
#include "core/poller/backends.hpp"
#include "core/reactor/descriptors.hpp"
#include "xtc_io.h"

namespace xtc::core {
namespace {

static_assert(io_readable == XTC_IO_READABLE && io_writable == XTC_IO_WRITABLE);

constexpr size_t entries_per_page = 1024;
constexpr uint32_t closed = XTC_IO_HUP | XTC_IO_ERR;

// A woken task may not have run by the next poll of a busy loop, so a watch that nobody waits on is
// given this many reports before it is dropped.
constexpr uint8_t unclaimed_reports = 4;

// What a wait with this interest sees of a back end's events. A direction that has ended or failed
// counts as ready, since the call would not block.
uint32_t seen_by(uint32_t interest, uint32_t events) {
  const uint32_t ended = ((events & io_read_ended) != 0 ? io_readable : 0) |
                         ((events & io_write_ended) != 0 ? io_writable : 0);
  uint32_t seen = interest & (events | ended);
  if ((interest & ended) != 0) seen |= XTC_IO_HUP;
  if ((events & io_failed) != 0) seen |= interest | XTC_IO_ERR;
  return seen;
}

void enqueue(List<Readiness>& queue, Readiness& readiness) {
  readiness.queue = &queue;
  queue.push(readiness);
}

// Sets each one's revents to seen(readiness), and moves over, in order, those that see anything.
template <class Seen>
void move_ready(List<Readiness>& from, List<Readiness>& to, Seen seen) {
  for (List<Readiness> all = std::exchange(from, {}); !all.empty();) {
    Readiness& readiness = all.pop();
    readiness.revents = seen(readiness);
    enqueue(readiness.revents != 0 ? to : from, readiness);
  }
}

}  // namespace

// Entries start as the zeroes of fresh pages, which are mapped so as not to pin the heap after a
// burst.
struct Reactor::Entry {
  Queue armed;
  Watch watch;
  uint32_t incarnation = 0;
  uint8_t unclaimed = 0;
};

void Reactor::Unmap::operator()(Entry* page) const {
  pages::unmap(reinterpret_cast<std::byte*>(page), entries_per_page * sizeof(Entry));
}

int Reactor::create(const char* poller, uint32_t watcher_bit,
                    std::unique_ptr<Reactor>& out) noexcept try {
  std::unique_ptr<Reactor> reactor(new Reactor(watcher_bit));
  const int status = open_poller(poller, *reactor, reactor->poller_, reactor->name_);
  if (status == XTC_OK) out = std::move(reactor);
  return status;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

[[gnu::flatten]] int Reactor::arm(Readiness& readiness, bool stays_open) {
  assert(is_interest(readiness.interest));
  const int fd = readiness.fd;
  if (find(fd) == nullptr && !add_page(fd)) return XTC_E_NOMEM;
  Entry& entry = *find(fd);

  int status = XTC_OK;
  readiness.revents = 0;
  if (DescriptorState::find(fd)->incarnation != readiness.incarnation) {
    readiness.revents = closed;
  } else {
    if (entry.incarnation != readiness.incarnation) forget(fd);
    entry.incarnation = readiness.incarnation;
    Watch& current = entry.watch;
    current.token.fd = fd;
    current.owned = stays_open;
    // A number that we do not own may be another file by now, so it is always watched afresh.
    if (!stays_open || (readiness.interest & ~current.interest) != 0) {
      const bool is_shared = stays_open || !entry.armed.empty();
      status = watch(entry, readiness.interest | (is_shared ? current.interest : 0));
    }
  }
  if (status < 0) return status;
  if (status == Poller::always_ready) readiness.revents = readiness.interest;
  enqueue(readiness.revents != 0 ? due_ : entry.armed, readiness);
  entry.unclaimed = 0;
  ++armed_;
  return XTC_OK;
}

void Reactor::disarm(Readiness& readiness) {
  if (!readiness.linked()) return;
  readiness.queue->remove(readiness);
  --armed_;
  Entry& entry = *find(readiness.fd);
  if (!entry.watch.owned && entry.armed.empty()) watch(entry, 0);
}

void Reactor::stop_watching(int fd) {
  Entry* entry = find(fd);
  if (entry != nullptr && entry->armed.empty()) watch(*entry, 0);
}

[[gnu::noinline]] void Reactor::forget(int fd) {
  Entry* entry = find(fd);
  if (entry == nullptr) return;
  Queue orphans;
  move_ready(entry->armed, orphans, [](Readiness&) { return closed; });
  watch(*entry, 0);
  fire(orphans);
}

void Reactor::forget_if_closed(int fd) {
  const Entry* entry = find(fd);
  if (entry == nullptr || (entry->watch.interest == 0 && entry->armed.empty())) return;
  if (entry->incarnation != DescriptorState::find(fd)->incarnation) forget(fd);
}

void Reactor::forget_all_closed() {
  for (size_t fd = 0; fd < pages_.size() * entries_per_page; ++fd) {
    forget_if_closed(static_cast<int>(fd));
  }
}

Reactor::Entry* Reactor::find(int fd) const {
  const size_t page = static_cast<unsigned>(fd) / entries_per_page;
  if (page >= pages_.size() || !pages_[page]) return nullptr;
  return pages_[page].get() + static_cast<unsigned>(fd) % entries_per_page;
}

[[gnu::noinline]] bool Reactor::add_page(int fd) try {
  const size_t page = static_cast<unsigned>(fd) / entries_per_page;
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page].reset(reinterpret_cast<Entry*>(pages::map(entries_per_page * sizeof(Entry))));
  return pages_[page] != nullptr;
} catch (const std::bad_alloc&) {
  return false;
}

// If the back end does not take the new watch, nothing is watched, and those who were waiting fire
// at the next poll and find out why.
[[gnu::noinline]] int Reactor::watch(Entry& entry, uint32_t interest) {
  if (interest == 0 && entry.watch.interest == 0) return XTC_OK;
  const Watch from = entry.watch;
  ++entry.watch.token.serial;
  entry.watch.interest = interest;
  int error = errno;
  int status = XTC_E_IO;
  // A close either comes first, or finds the bit and the watch.
  DescriptorState& state = *DescriptorState::find(from.token.fd);
  const DescriptorPin pin(state, entry.incarnation);
  if (pin && (state.watchers & watcher_bit_) == 0) state.watchers |= watcher_bit_;
  errno = EBADF;
  try {
    if (pin) status = poller_->change(from, entry.watch);
  } catch (const std::bad_alloc&) {
    status = XTC_E_NOMEM;
  }
  if (status != XTC_OK) {
    if (status == XTC_E_IO && interest != 0) error = errno;
    entry.watch.interest = 0;
    if (from.interest != 0 && pin) poller_->change(from, entry.watch);
    if (from.interest != 0 && !pin) poller_->after_close(from, entry.watch);
    move_ready(entry.armed, due_,
               [status](Readiness& readiness) { return status < 0 ? closed : readiness.interest; });
  }
  errno = error;
  return status;
}

[[gnu::flatten]] void Reactor::on_event(Token token, uint32_t events, Afterwards afterwards) {
  Entry* entry = find(token.fd);
  if (entry == nullptr || entry->watch.token.serial != token.serial) return;
  if (afterwards == Afterwards::spent) entry->watch.interest = 0;

  Queue ready;
  uint32_t claimed = 0;
  uint32_t awaited = 0;
  move_ready(entry->armed, ready, [&](Readiness& readiness) {
    const uint32_t seen = seen_by(readiness.interest, events);
    (seen != 0 ? claimed : awaited) |= readiness.interest;
    return seen;
  });

  const uint32_t watched = entry->watch.interest;
  const bool unclaimed = (seen_by(watched, events) & watched & ~claimed) != 0;
  if ((awaited & ~watched) != 0) {
    watch(*entry, awaited);
  } else if (unclaimed && (may_block_ || ++entry->unclaimed >= unclaimed_reports)) {
    watch(*entry, awaited | claimed);
  }
  fire(ready);
}

void Reactor::fire(Queue& queue) {
  while (!queue.empty()) {
    Readiness& readiness = queue.pop();
    --armed_;
    readiness.ready(readiness);
  }
}

}  // namespace xtc::core
