// What a loop asks of the executor that it is part of.
#pragma once

#include <atomic>
#include <cstddef>

#include "core/base/biased_lock.hpp"
#include "core/base/list.hpp"
#include "core/scheduler/runner.hpp"
#include "core/scheduler/tasks/storage.hpp"

namespace xtc::core {

class Loop;

// Work that a loop has queued for itself, and that an idle one may take until it starts.
struct Stealable : List<Stealable>::Node {
  // Queues about half of it on the thief, with the victim's StealQueue locked. Gives what stands
  // for that share, or null if there is no memory.
  Stealable* (*share_with)(Stealable& work, Loop& thief) = nullptr;
  bool is_stolen = false;  // all of it
};

// Its loop works at the back. Thieves take from the front, where the work is oldest and largest.
struct StealQueue {
  void add(Stealable& work) {
    items.push(work);
    size.store(size.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  void remove(Stealable& work) {
    items.remove(work);
    size.store(size.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  }

  BiasedLock lock;
  List<Stealable> items;
  std::atomic<std::size_t> size{0};
};

class Coordinator : public Runner {
 public:
  // Once in each cycle. Gives the loop a task that has not started, if there is one for it.
  virtual void supply(Loop& loop) = 0;
  // Whether a busy loop should make time for that call.
  virtual bool has_supply() const = 0;

  // Around a loop's sleep. It is `stuck` if only another loop of the executor could wake it.
  // begin_rest may bring the deadline forward.
  enum class Rest { sleep, has_work, deadlock };
  virtual Rest begin_rest(Loop& loop, bool stuck, Deadline& deadline) = 0;
  virtual void end_rest() = 0;

  // Around a nested run, during which no other loop may stop: it may be waiting for one of them.
  virtual void begin_nested_run() = 0;
  virtual void end_nested_run() = 0;

  // On whichever loop has least to do. Any thread.
  virtual int spawn(const SpawnArgs& args, Handle& out) = 0;

  // After adding to a StealQueue.
  void offer_work() {
    if (idle_loops_.load(std::memory_order_relaxed) != 0) wake_a_thief();
  }

 protected:
  ~Coordinator() = default;
  virtual void wake_a_thief() = 0;

  std::atomic<std::size_t> idle_loops_{0};  // those that rest, and have not been nudged
};

}  // namespace xtc::core
