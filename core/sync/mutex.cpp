// Mutexes. An unlock hands the lock to the longest waiter, so nobody starves and nobody barges.
#include "core/sync/mutex.hpp"

#include <xtc_sync.h>

#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/queue.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

// A task's handle, or the address of something of a plain thread's. Never 0.
using Holder = std::uint64_t;
constexpr Holder is_task = Holder{1} << 63;

Holder caller() {
  const Task* task = current_task();
  if (task == nullptr) return reinterpret_cast<std::uintptr_t>(&plain_thread);
  return static_cast<std::uintptr_t>(TaskPool::handle_of(*task)) | is_task;
}

struct Mutex {
  // With the guard held. A reader queues behind a writer that waits.
  bool is_free_for(bool is_shared) const {
    return writer == 0 && (is_shared ? waits.empty() : readers == 0);
  }
  void enter(bool is_shared, Holder holder) {
    if (is_shared) {
      ++readers;
    } else {
      writer = holder;
    }
  }
  void grant(WakeList& wakes);

  [[gnu::always_inline]] int try_lock(bool is_shared, Holder holder) {
    const SourceGuard held(guard);
    if (!is_free_for(is_shared)) return writer == holder ? XTC_E_DEADLK : Wait::pending;
    enter(is_shared, holder);
    return XTC_OK;
  }

  [[gnu::always_inline]] int unlock(bool is_shared) {
    WakeList wakes;
    const SourceGuard held(guard);
    if (is_shared ? readers == 0 : writer != caller()) return XTC_E_INVAL;
    readers -= is_shared;
    writer = 0;
    if (!waits.empty()) grant(wakes);
    return XTC_OK;
  }

  BiasedLock guard;
  List<Wait> waits;
  Holder writer;
  std::size_t readers;
};

class LockWait final : public QueuedWait<LockWait> {
 public:
  static constexpr bool attempts_alone = true;

  [[gnu::always_inline]] LockWait(Mutex* mutex, bool shared) : is_shared(shared), mutex_(*mutex) {
    hands_over = true;
  }

  [[gnu::always_inline]] int attempt(bool /*will_wait*/) override {
    return mutex_.try_lock(is_shared, holder);
  }

  BiasedLock& lock() const { return mutex_.guard; }
  List<Wait>& waits() const { return mutex_.waits; }
  bool is_ready() const { return mutex_.is_free_for(is_shared); }
  void describe() {
    waiter->describe(WaitKind::lock, reinterpret_cast<std::uintptr_t>(&mutex_), true);
  }
  // It may have been a writer that kept readers out.
  void on_leaving(WakeList& wakes) { mutex_.grant(wakes); }

  const Holder holder = caller();
  const bool is_shared;

 private:
  Mutex& mutex_;
};

[[gnu::always_inline]] inline void Mutex::grant(WakeList& wakes) {
  const auto may_enter = [this](const Wait& wait) {
    return readers == 0 || static_cast<const LockWait&>(wait).is_shared;
  };
  while (writer == 0) {
    auto* next = static_cast<LockWait*>(WaitQueue(waits).claim_first_if(may_enter));
    if (next == nullptr) return;
    enter(next->is_shared, next->holder);
    wakes.add(*next, XTC_OK);
  }
}

[[gnu::always_inline]] inline int lock(xtc_mutex_t* opaque, bool is_shared, std::int64_t timeout) {
  auto* mutex = object_in<Mutex>(opaque);
  if (mutex == nullptr) return XTC_E_INVAL;
  return try_or_wait<LockWait>(
      timeout, [&] { return mutex->try_lock(is_shared, caller()); }, mutex, is_shared);
}

xtc_case_t on_lock(xtc_mutex_t* mutex, bool is_shared) {
  return mutex != nullptr ? make_case<LockWait>(object_in<Mutex>(mutex), is_shared) : xtc_case_t{};
}

}  // namespace

Handle task_holding(std::uintptr_t mutex) {
  Mutex& self = *reinterpret_cast<Mutex*>(mutex);
  const SourceGuard held(self.guard);
  return (self.writer & is_task) != 0 ? static_cast<Handle>(self.writer & ~is_task) : Handle{};
}

std::size_t offset_of_mutex_holder() { return offsetof(Mutex, writer); }

}  // namespace xtc::core

using namespace xtc::core;

int xtc_mutex_lock(xtc_mutex_t* mutex, int64_t timeout) { return lock(mutex, false, timeout); }

int xtc_mutex_lock_shared(xtc_mutex_t* mutex, int64_t timeout) {
  return lock(mutex, true, timeout);
}

int xtc_mutex_unlock(xtc_mutex_t* mutex) {
  return mutex != nullptr ? object_in<Mutex>(mutex)->unlock(false) : XTC_E_INVAL;
}

int xtc_mutex_unlock_shared(xtc_mutex_t* mutex) {
  return mutex != nullptr ? object_in<Mutex>(mutex)->unlock(true) : XTC_E_INVAL;
}

int xtc_mutex_fini(xtc_mutex_t* mutex) {
  auto* self = object_in<Mutex>(mutex);
  return self != nullptr && vacate(self->guard, self->waits) ? XTC_OK : XTC_E_INVAL;
}

xtc_case_t xtc_on_lock(xtc_mutex_t* mutex) { return on_lock(mutex, false); }

xtc_case_t xtc_on_lock_shared(xtc_mutex_t* mutex) { return on_lock(mutex, true); }
