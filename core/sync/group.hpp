// A task group. group.cpp waits for it and cancels it; batch.hpp has what is in it.
#pragma once

#include <xtc_sync.h>

#include <atomic>
#include <exception>
#include <memory>
#include <new>

#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/wait/queue.hpp"

namespace xtc::core {

// A task that runs children of the group, or is going to.
struct Member : List<Member>::Node {
  std::atomic<Handle> task;
};

struct Group {
  // With the guard held.
  void request_of_all(RequestSlot::Flag flag) const {
    for (const Member* member = members.first(); member != nullptr; member = members.after(*member))
      request(member->task, flag);
  }

  // What a wait gives once no child is left. The group can then be used again.
  int result() {
    is_cancelled.store(false, std::memory_order_relaxed);
    return has_failure ? XTC_E_INTERNAL : XTC_OK;
  }

  void cancel() {
    const SourceGuard held(guard);
    if (!is_cancelled.exchange(true)) request_of_all(RequestSlot::cancelled);
  }

  // In a handler. The first exception is kept, and cancels the others.
  void fail() {
    {
      const SourceGuard held(guard);
      if (has_failure) return;
      has_failure = true;
      new (failure) std::exception_ptr(std::current_exception());
    }
    cancel();
  }

  std::exception_ptr take_failure() {
    const SourceGuard held(guard);
    if (!std::exchange(has_failure, false)) return nullptr;
    auto* kept = std::launder(reinterpret_cast<std::exception_ptr*>(failure));
    const std::exception_ptr taken = *kept;
    std::destroy_at(kept);
    return taken;
  }

  BiasedLock guard;
  List<Wait> waits;
  List<Member> members;
  Loop* home;
  Coordinator* executor;  // if not null, other threads spawn there, and `home` is any of its loops
  Inbox* root;
  alignas(std::exception_ptr) std::byte failure[sizeof(std::exception_ptr)];
  std::atomic<unsigned> is_cancelled;  // word-sized, for RISC-V
  bool has_failure;
};

// The group whose child the task is running, or null.
const Group* group_of(const Task& task);

}  // namespace xtc::core
