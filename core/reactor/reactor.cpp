#include "core/reactor/reactor.hpp"

#include <cerrno>
#include <new>
#include <span>
#include <utility>

#include "core/memory/pages.hpp"
#include "core/poller/backends.hpp"
#include "core/poller/courier.hpp"
#include "core/system/system.hpp"
#include "xtc_io.h"

namespace xtc::core {
namespace {

static_assert(io_readable == XTC_IO_READABLE && io_writable == XTC_IO_WRITABLE);

constexpr size_t slots_per_page = 1024;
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

// The directions in which there is nothing to do but wait for the courier.
uint32_t under_way(const Stream& stream) {
  return (stream.filling && !stream.has_news() ? io_readable : 0) |
         (stream.parcel != nullptr ? io_writable : 0);
}

void enqueue(Ring<FdWait>& queue, FdWait& wait) {
  wait.queue = &queue;
  queue.push(wait);
}

// Moves over, in order, the waits for which `chosen` holds.
template <class Predicate>
void move_if(Ring<FdWait>& from, Ring<FdWait>& to, Predicate chosen) {
  for (Ring<FdWait> all = std::exchange(from, {}); !all.empty();) {
    FdWait& wait = all.pop();
    enqueue(chosen(wait) ? to : from, wait);
  }
}

}  // namespace

// Slots start as the zeroes of fresh pages, which are mapped so as not to pin the heap after a
// burst.
struct Reactor::Slot {
  Queue waits;
  Watch watch;
  Lease* lease = nullptr;
  uint32_t incarnation = 0;
  uint8_t unclaimed = 0;
};

void Reactor::Unmap::operator()(Slot* page) const {
  pages::unmap(reinterpret_cast<std::byte*>(page), slots_per_page * sizeof(Slot));
}

Reactor::~Reactor() {
  for (const auto& page : pages_) {
    for (const Slot& slot : std::span(page.get(), page ? slots_per_page : 0)) {
      if (slot.lease != nullptr) forget(slot.watch.token.fd);
    }
  }
}

int Reactor::create(const char* poller, std::unique_ptr<Reactor>& out) noexcept try {
  std::unique_ptr<Reactor> reactor(new Reactor);
  const int status = open_poller(poller, *reactor, reactor->poller_, reactor->name_);
  if (status != XTC_OK) return status;
  reactor->courier_ = reactor->poller_->courier();
  out = std::move(reactor);
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

void Reactor::wakeup() { poller_->wakeup(); }

[[gnu::flatten]] int Reactor::arm(FdWait& wait) {
  if (wait.fd < 0 || !is_interest(wait.interest)) return XTC_E_INVAL;
  Slot* slot = nullptr;
  int status = find_or_add(wait.fd, slot);
  if (status != XTC_OK) return status;

  Stream* stream = courier_ != nullptr && slot->lease != nullptr ? slot->lease->stream : nullptr;
  const uint32_t carried = stream != nullptr ? left_to_courier(*stream, wait.interest) : 0;
  const uint32_t needed = wait.interest & ~carried;

  // A number that we do not own may be another file by now, so it is always watched afresh.
  const Watch& current = slot->watch;
  if (!current.owned || (needed & ~current.interest) != 0) {
    const bool shared = current.owned || !slot->waits.empty();
    status = watch(*slot, needed | (shared ? current.interest : 0));
    if (status < 0) return status;
  }
  wait.revents = status == Poller::always_ready ? wait.interest : 0;
  if (stream != nullptr) wait.revents |= carried & ~under_way(*stream);
  enqueue(wait.revents != 0 ? due_ : slot->waits, wait);
  slot->unclaimed = 0;
  ++waits_;
  return XTC_OK;
}

// The directions in which the courier will report progress, or has some to show already.
uint32_t Reactor::left_to_courier(Stream& stream, uint32_t interest) {
  const bool reading =
      (interest & io_readable) != 0 && (stream.has_news() || courier_->fill(stream));
  return (reading ? io_readable : 0) | (stream.parcel != nullptr ? interest & io_writable : 0);
}

void Reactor::arm_for_next_poll(FdWait& wait) {
  wait.revents = 0;
  enqueue(next_turn_, wait);
  ++waits_;
}

bool Reactor::stop_watching(int fd) {
  Slot& slot = *find(fd);
  if (!slot.waits.empty()) return false;
  Stream* stream = slot.lease->stream;
  if (stream != nullptr && stream->filling) courier_->stop_filling(*stream);
  if (slot.watch.interest != 0) watch(slot, 0);
  return true;
}

void Reactor::disarm(FdWait& wait) {
  if (!wait.linked()) return;
  wait.queue->remove(wait);
  --waits_;
  Slot* slot = find(wait.fd);
  if (slot != nullptr && !slot->watch.owned && slot->waits.empty()) watch(*slot, 0);
}

int Reactor::own(int fd, Lease& lease) {
  Slot* slot = nullptr;
  const int status = find_or_add(fd, slot);
  if (status != XTC_OK) return status;
  if (slot->lease != nullptr) return XTC_E_INVAL;
  forget(fd);
  slot->watch.owned = true;
  slot->lease = &lease;
  lease.reactor = this;
  return XTC_OK;
}

void Reactor::forget(int fd) {
  Slot* slot = find(fd);
  if (slot == nullptr) return;
  // First, or the courier's last reports would make them due.
  Queue orphans;
  move_if(slot->waits, orphans, [](FdWait& wait) {
    wait.revents = closed;
    return true;
  });
  if (Lease* lease = std::exchange(slot->lease, nullptr)) {
    lease->reactor = nullptr;
    if (lease->stream != nullptr && lease->stream->parcel != nullptr) courier_->flush();
    if (lease->stream != nullptr && lease->stream->filling) courier_->stop_filling(*lease->stream);
  }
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
  const size_t page = static_cast<unsigned>(fd) / slots_per_page;
  if (page >= pages_.size() || !pages_[page]) return nullptr;
  return pages_[page].get() + static_cast<unsigned>(fd) % slots_per_page;
}

[[gnu::noinline]] int Reactor::add_page(int fd) try {
  // Or a wild number would size the table.
  if (!system::is_open(fd)) return system::failure_with(EBADF);
  const size_t page = static_cast<unsigned>(fd) / slots_per_page;
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page].reset(reinterpret_cast<Slot*>(pages::map(slots_per_page * sizeof(Slot))));
  return pages_[page] ? XTC_OK : XTC_E_NOMEM;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

int Reactor::find_or_add(int fd, Slot*& slot) {
  const int status = find(fd) != nullptr ? XTC_OK : add_page(fd);
  if (status != XTC_OK) return status;
  slot = find(fd);
  slot->watch.token.fd = fd;
  return XTC_OK;
}

// If the back end does not take the new watch, nothing is watched, and those who were waiting fire
// at the next poll and find out why.
[[gnu::noinline]] int Reactor::watch(Slot& slot, uint32_t interest) {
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
    move_if(slot.waits, due_, [status](FdWait& wait) {
      wait.revents = status < 0 ? closed : wait.interest;
      return true;
    });
  }
  errno = error;
  return status;
}

[[gnu::flatten]] void Reactor::on_event(Token token, uint32_t events, Afterwards afterwards) {
  Slot* slot = find(token.fd);
  if (slot == nullptr || slot->watch.token.serial != token.serial) return;
  const uint32_t was_watched = slot->watch.interest;
  if (afterwards == Afterwards::spent) slot->watch.interest = 0;

  Queue ready;
  uint32_t claimed = 0;
  uint32_t awaited = 0;
  move_if(slot->waits, ready, [&](FdWait& wait) {
    wait.revents = seen_by(wait.interest, events);
    (wait.revents != 0 ? claimed : awaited) |= wait.interest;
    return wait.revents != 0;
  });

  awaited &= was_watched;  // The rest is the courier's.
  const uint32_t watched = slot->watch.interest;
  const bool unclaimed = (seen_by(watched, events) & watched & ~claimed) != 0;
  if ((awaited & ~watched) != 0) {
    watch(*slot, awaited);
  } else if (unclaimed && (may_block_ || ++slot->unclaimed >= unclaimed_reports)) {
    watch(*slot, awaited | claimed);
  }
  fire(ready);
}

[[gnu::flatten]] void Reactor::on_transfer(int fd, uint32_t events) {
  move_if(find(fd)->waits, due_, [events](FdWait& wait) {
    wait.revents = seen_by(wait.interest, events);
    return wait.revents != 0;
  });
}

void Reactor::fire(Queue& queue) {
  while (!queue.empty()) {
    FdWait& wait = queue.pop();
    --waits_;
    wait.ready(wait);
  }
}

}  // namespace xtc::core
