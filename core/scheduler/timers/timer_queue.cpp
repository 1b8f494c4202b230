#include "core/scheduler/timers/timer_queue.hpp"

#include <utility>

#include "core/memory/pages.hpp"

namespace xtc::core {
namespace {

// Half the levels of a binary heap, and so half the cache misses.
constexpr std::uint32_t arity = 4;

std::uint32_t parent_of(std::uint32_t position) { return (position - 1) / arity; }

}  // namespace

TimerNode* TimerQueue::first_due(Deadline time) {
  if (unsorted_bound_ <= time) {
    for (; sorted_ < size_; ++sorted_) sift_up(sorted_, entries_[sorted_]);
    unsorted_bound_ = never;
  }
  return sorted_ != 0 && entries_[0].deadline <= time ? entries_[0].node : nullptr;
}

void TimerQueue::Unmap::operator()(Entry* entries) const {
  pages::unmap(reinterpret_cast<std::byte*>(entries), bytes);
}

void TimerQueue::shrink(std::size_t spare) {
  const auto needed = static_cast<std::uint32_t>(size_ + spare);
  if (needed < capacity_ / 4) resize(std::max(2 * needed, least_capacity));
}

[[gnu::noinline]] bool TimerQueue::resize(std::uint32_t capacity) {
  const std::size_t bytes = capacity * sizeof(Entry);
  decltype(entries_) entries(reinterpret_cast<Entry*>(pages::map(bytes)), Unmap{bytes});
  if (!entries) return false;
  std::copy_n(entries_.get(), size_, entries.get());
  entries_ = std::move(entries);
  capacity_ = capacity;
  return true;
}

std::uint32_t TimerQueue::remove_sorted(std::uint32_t hole) {
  const Entry last = entries_[--sorted_];
  if (hole == sorted_) return sorted_;
  if (hole != 0 && last < entries_[parent_of(hole)]) {
    sift_up(hole, last);
  } else {
    sift_down(hole, last);
  }
  return sorted_;
}

void TimerQueue::sift_up(std::uint32_t hole, Entry entry) {
  for (; hole != 0 && entry < entries_[parent_of(hole)]; hole = parent_of(hole)) {
    place(hole, entries_[parent_of(hole)]);
  }
  place(hole, entry);
}

void TimerQueue::sift_down(std::uint32_t hole, Entry entry) {
  for (std::uint32_t first = hole * arity + 1; first < sorted_; first = hole * arity + 1) {
    const Entry* least =
        std::min_element(&entries_[first], entries_.get() + std::min(first + arity, sorted_));
    if (!(*least < entry)) break;
    place(hole, *least);
    hole = static_cast<std::uint32_t>(least - entries_.get());
  }
  place(hole, entry);
}

}  // namespace xtc::core
