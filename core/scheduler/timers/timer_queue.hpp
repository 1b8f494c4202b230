// Deadlines in order; on a tie, in the order set.
//
// Most timers are timeouts that are cancelled long before they are due. So new ones wait unsorted
// behind the heap, where adding and removing take constant time, and are sorted into it only when
// the earliest of them may be due.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/base/clock.hpp"

namespace xtc::core {

struct TimerNode {
  enum class Kind : std::uint8_t { task, callback };
  static constexpr std::uint32_t unset = UINT32_MAX;

  explicit TimerNode(Kind timer_kind) : kind(timer_kind) {}
  bool timer_is_set() const { return position != unset; }

  std::uint32_t position = unset;
  Kind kind;
};

class TimerQueue {
 public:
  bool empty() const { return size_ == 0; }

  // There must be room; see resize.
  void add(TimerNode& node, Deadline deadline) {
    place(size_++, {deadline, next_order_++, &node});
    unsorted_bound_ = std::min(unsorted_bound_, deadline);
  }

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

  bool resize(std::size_t capacity);

 private:
  struct Entry {
    Deadline deadline;
    std::uint64_t order;
    TimerNode* node;

    bool operator<(const Entry& other) const {
      return deadline != other.deadline ? deadline < other.deadline : order < other.order;
    }
  };

  void place(std::uint32_t position, Entry entry) {
    entries_[position] = entry;
    entry.node->position = position;
  }

  // Gives the position that the heap has vacated.
  std::uint32_t remove_sorted(std::uint32_t hole);
  void sift_up(std::uint32_t hole, Entry entry);
  void sift_down(std::uint32_t hole, Entry entry);

  std::unique_ptr<Entry[]> entries_;  // a heap of `sorted_` entries, then the unsorted ones
  std::uint32_t size_ = 0;
  std::uint32_t sorted_ = 0;
  Deadline unsorted_bound_ = never;
  std::uint64_t next_order_ = 0;
};

}  // namespace xtc::core
