// The little that other threads may see of a task or a timer, and ask of it.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/memory/handle_pool.hpp"

namespace xtc::core {

class Inbox;

// A request is a flag here, so making one needs no memory.
class RequestSlot : public Slot<Inbox> {
 public:
  enum Flag : std::uint32_t {
    cancelled = 1,
    released = 2,
    woken = 4,
    has_waker = 8,
    deadlocked = 16,
    ended = 32,  // a timer's: it has fired, and its callback is running
  };
  // What flags() gives for a stale handle. g++ would return an optional through memory, slowly.
  static constexpr std::uint32_t stale = 64 | ended;

  // For the owner.
  void set(std::uint32_t flags) {
    state.store(state.load(std::memory_order_relaxed) | flags, std::memory_order_release);
  }

  // The owner's flags and those still on their way to it.
  std::uint32_t flags(Handle handle) const {
    std::uint32_t asked = requests(handle);
    const std::uint32_t own = state.load(std::memory_order_acquire);
    if (own >> flag_bits != generation_of(handle) || owner.load() == nullptr) return stale;
    if ((own & ended) != 0) asked &= ~cancelled;  // it came too late
    return (own | asked) & flag_mask;
  }

  std::uint32_t requests(Handle handle) const {
    return valid_for(handle, requests_.load(std::memory_order_acquire)) & flag_mask;
  }

  // These two need the owner's inbox locked, and give the requests as they were.
  std::uint32_t request(Handle handle, Flag flag) {
    return update(handle, [&](std::uint32_t word) { return word | flag; });
  }
  // `cancelled` and `released` stay, since they are for good and flags() must not miss them.
  std::uint32_t take_requests(Handle handle) {
    constexpr std::uint32_t repeatable = woken | has_waker | deadlocked;
    return update(handle, [](std::uint32_t word) { return word & ~repeatable; });
  }

 private:
  static constexpr std::uint32_t flag_mask = (1U << flag_bits) - 1;

  static std::uint32_t valid_for(Handle handle, std::uint32_t word) {
    const auto generation = static_cast<std::uint32_t>(generation_of(handle));
    return word >> flag_bits == generation ? word : generation << flag_bits;
  }

  // The slot may be reused at any moment, and is then left alone.
  template <class Change>
  std::uint32_t update(Handle handle, Change change) {
    std::uint32_t word = requests_.load();
    while (is_current(handle) &&
           !requests_.compare_exchange_weak(word, change(valid_for(handle, word)))) {
    }
    return valid_for(handle, word) & flag_mask;
  }

  std::atomic<std::uint32_t> requests_{0};  // a generation, above the flags requested of it
};

}  // namespace xtc::core
