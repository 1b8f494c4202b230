// A task of either kind, as its loop sees it, and the little that other threads may see of it.
#pragma once

#include <xtc_async.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/ring.hpp"
#include "core/memory/handle_pool.hpp"
#include "core/memory/stack_pool.hpp"
#include "core/scheduler/timer_queue.hpp"

namespace xtc::core {

struct Deferred;
struct StepParks;

// Somebody who is told when a task ends.
struct Waiter : Ring<Waiter>::Node {
  void (*notify)(Waiter&) = nullptr;
  int status = XTC_E_AGAIN;  // until then
  std::intptr_t result = 0;
};

// The start of the argument of a fiber that is a process.
struct ProcessName {
  char name[40] = {};
};

enum class Wake : std::uint8_t { none, signalled, timed_out, cancelled };

struct Task : TimerNode {
  enum class Form : std::uint8_t { started_fiber, new_fiber, step };
  enum class State : std::uint8_t { runnable, parked, ended };  // runnable: queued or running

  Task() : TimerNode(Kind::task) {}

  bool is_fiber() const { return form != Form::step; }

  // What a switch touches comes first.
  Form form = Form::step;
  State state = State::runnable;
  Wake wake = Wake::none;
  bool cancel_requested : 1 = false;
  bool handle_kept : 1 = false;
  bool from_depot : 1 = false;
  bool is_process : 1 = false;
  bool has_waker : 1 = false;   // a step task's has been handed out
  bool has_permit : 1 = false;  // a fiber's waker has fired
  bool awaits_waker : 1 = false;
  bool is_cleaning_up : 1 = false;  // its defers may wait, whatever a cancel says
  std::int8_t status = XTC_OK;
  std::uint16_t holds = 0;
  std::uint32_t index = 0;
  Task* next_ready = nullptr;

  // In these two, a task has the member for its form.
  union {
    void* context;           // a started fiber's, or any fiber's if the substrate owns the stacks
    StackPool* reservation;  // a new fiber's
    StepParks* parks;        // a step task's, or null
  };
  union {
    Stack* stack;
    xtc_coro_fn fiber_function;
    xtc_task_fn step_function;
  };

  union {
    void* argument;
    std::intptr_t result;  // once the clean-up is over
  };
  void (*on_end)(void* argument) = nullptr;
  Deferred* deferred = nullptr;
  Ring<Waiter> waiters;
};

static_assert(sizeof(Task) <= 72, "a parked stackless fiber has 256 bytes in all");

class TaskSlot : public Slot {
 public:
  enum Flag : std::uint32_t { cancelled = 1, released = 2, woken = 4, ended = 8 };

  // For the owner.
  void set(std::uint32_t flags) {
    state.store(state.load(std::memory_order_relaxed) | flags, std::memory_order_release);
  }

  // The owner's flags and those still on their way to it, or nothing if the handle is stale.
  std::optional<std::uint32_t> flags(Handle handle) const {
    auto requested = static_cast<std::uint32_t>(requests_for(handle) >> count_bits);
    const std::uint32_t own = state.load(std::memory_order_acquire);
    if (own >> flag_bits != generation_of(handle) || owner.load() == nullptr) return std::nullopt;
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

using TaskPool = HandlePool<Task, TaskSlot>;

}  // namespace xtc::core
