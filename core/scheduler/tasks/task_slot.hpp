// The little that other threads may see of a task, and ask of it, without a lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/memory/handle_pool.hpp"

namespace xtc::core {

class TaskSlot : public Slot {
 public:
  enum Flag : std::uint32_t { cancelled = 1, released = 2, woken = 4, ended = 8 };
  // What flags() gives for a stale handle. g++ would return an optional through memory, slowly.
  static constexpr std::uint32_t stale = 16 | ended;

  // For the owner.
  void set(std::uint32_t flags) {
    state.store(state.load(std::memory_order_relaxed) | flags, std::memory_order_release);
  }

  // The owner's flags and those still on their way to it.
  std::uint32_t flags(Handle handle) const {
    auto requested = static_cast<std::uint32_t>(requests_for(handle) >> count_bits);
    const std::uint32_t own = state.load(std::memory_order_acquire);
    if (own >> flag_bits != generation_of(handle) || owner.load() == nullptr) return stale;
    if ((own & ended) != 0) requested &= ~cancelled;  // it came too late
    return (own | requested) & ((1U << flag_bits) - 1);
  }

  // For other threads. False if the flag has been requested already, and no letter is needed.
  bool request(Handle handle, Flag flag) {
    const std::uint64_t bit = std::uint64_t{flag} << count_bits;
    return (update(handle, [&](std::uint64_t word) { return word | bit; }) & bit) == 0;
  }
  void forget_request(Handle handle, Flag flag) {
    update(handle, [&](std::uint64_t word) { return word & ~(std::uint64_t{flag} << count_bits); });
  }

  // A mailbox's room is its allowance, which the owner keeps, less what other threads have sent,
  // which they count. Neither side needs a lock to read it. Both counts wrap around.
  bool mailbox_has_room(Handle handle) const {
    const auto posted = static_cast<std::uint32_t>(requests_for(handle));
    return static_cast<std::int32_t>(allowance_.load(std::memory_order_relaxed) - posted) > 0;
  }
  void set_allowance(std::uint32_t messages) {
    allowance_.store(messages, std::memory_order_relaxed);
  }
  void add_allowance(int messages) {
    set_allowance(allowance_.load(std::memory_order_relaxed) + messages);
  }
  void count_posted_message(Handle handle) {
    update(handle, [](std::uint64_t word) {
      return (word & ~std::uint64_t{UINT32_MAX}) | static_cast<std::uint32_t>(word + 1);
    });
  }

 private:
  static constexpr unsigned count_bits = 32;
  static constexpr unsigned generation_shift = count_bits + flag_bits;

  static std::uint64_t valid_for(Handle handle, std::uint64_t word) {
    const std::uint64_t generation = generation_of(handle);
    return word >> generation_shift == generation ? word : generation << generation_shift;
  }
  std::uint64_t requests_for(Handle handle) const {
    return valid_for(handle, requests_.load(std::memory_order_acquire));
  }

  // Gives the word as it was. The slot may be reused at any moment, and is then left alone.
  template <class Change>
  std::uint64_t update(Handle handle, Change change) {
    std::uint64_t word = requests_.load();
    while (is_current(handle) &&
           !requests_.compare_exchange_weak(word, change(valid_for(handle, word)))) {
    }
    return valid_for(handle, word);
  }

  std::atomic<std::uint32_t> allowance_{0};
  // A generation, the flags requested of it, and the count of messages posted to it.
  std::atomic<std::uint64_t> requests_{0};
};

}  // namespace xtc::core
