// Deadlines in order; on a tie, in the order set.
//
// Most timers are timeouts that are cancelled long before they are due. So new ones wait unsorted
// behind the heap, where adding and removing take constant time, and are sorted into it only when
// the earliest of them may be due.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/clock.hpp"

namespace xtc::core {

struct TimerNode {
  static constexpr std::uint32_t unset = UINT32_MAX;

  bool timer_is_set() const { return position != unset; }

  std::uint32_t position = unset;
};

class TimerQueue {
 public:
  bool empty() const { return size_ == 0; }

  // These two are false if memory has run out.
  [[nodiscard]] bool reserve(std::size_t timers) {
    return timers <= capacity_ ||
           resize(std::max(2 * capacity_, static_cast<std::uint32_t>(timers)));
  }
  [[nodiscard]] bool add(TimerNode& node, Deadline deadline) {
    assert(!node.timer_is_set());
    if (size_ == capacity_ && !resize(std::max(2 * capacity_, least_capacity))) return false;
    place(size_++, {deadline, next_order_++, &node});
    unsorted_bound_ = std::min(unsorted_bound_, deadline);
    return true;
  }

  Deadline deadline_of(const TimerNode& node) const { return entries_[node.position].deadline; }

  void remove(TimerNode& node) {
    std::uint32_t hole = node.position;
    if (hole < sorted_) hole = remove_sorted(hole);
    if (hole != --size_) place(hole, entries_[size_]);
    if (size_ == sorted_) unsorted_bound_ = never;
    node.position = TimerNode::unset;
  }

  // No timer is due before this. It may be early, never late.
  Deadline earliest() const {
    return sorted_ == 0 ? unsorted_bound_ : std::min(unsorted_bound_, entries_[0].deadline);
  }

  // The first timer that is due, or null. It stays in the queue.
  TimerNode* first_due(Deadline time);

  // Gives back the memory of a burst, but for room for `spare` more.
  void shrink(std::size_t spare);

 private:
  static constexpr std::uint32_t least_capacity = 128;

  struct Entry {
    Deadline deadline;
    std::uint64_t order;
    TimerNode* node;

    bool operator<(const Entry& other) const {
      return deadline != other.deadline ? deadline < other.deadline : order < other.order;
    }
  };

  // From malloc, each smaller array of a burst would stay resident.
  struct Unmap {
    void operator()(Entry* entries) const;
    std::size_t bytes;
  };

  void place(std::uint32_t position, Entry entry) {
    entries_[position] = entry;
    entry.node->position = position;
  }

  bool resize(std::uint32_t capacity);

  // Gives the position that the heap has vacated.
  std::uint32_t remove_sorted(std::uint32_t hole);
  void sift_up(std::uint32_t hole, Entry entry);
  void sift_down(std::uint32_t hole, Entry entry);

  std::unique_ptr<Entry[], Unmap> entries_{
      nullptr, Unmap{0}};  // a heap of `sorted_` entries, then the unsorted ones
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
  std::uint32_t sorted_ = 0;
  Deadline unsorted_bound_ = never;
  std::uint64_t next_order_ = 0;
};

}  // namespace xtc::core
