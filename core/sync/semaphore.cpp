// Counting semaphores. A release hands its permits to the longest waiters.
#include <xtc_sync.h>

#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/queue.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

struct Semaphore {
  int try_acquire() {
    const SourceGuard held(guard);
    if (permits == 0) return Wait::pending;
    --permits;
    return XTC_OK;
  }

  BiasedLock guard;
  List<Wait> waits;
  std::size_t permits;
};

class PermitWait final : public QueuedWait<PermitWait> {
 public:
  static constexpr bool attempts_alone = true;

  explicit PermitWait(Semaphore* semaphore) : semaphore_(*semaphore) { hands_over = true; }

  int attempt(bool /*will_wait*/) override { return semaphore_.try_acquire(); }

  BiasedLock& lock() const { return semaphore_.guard; }
  List<Wait>& waits() const { return semaphore_.waits; }
  bool is_ready() const { return semaphore_.permits != 0; }
  void describe() {
    waiter->describe(WaitKind::semaphore, reinterpret_cast<std::uintptr_t>(&semaphore_), true);
  }

 private:
  Semaphore& semaphore_;
};

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_sem_acquire(xtc_sem_t* sem, int64_t timeout) {
  auto* self = object_in<Semaphore>(sem);
  if (self == nullptr) return XTC_E_INVAL;
  return try_or_wait<PermitWait>(timeout, [self] { return self->try_acquire(); }, self);
}

int xtc_sem_release(xtc_sem_t* sem, size_t permits) {
  auto* self = object_in<Semaphore>(sem);
  if (self == nullptr) return XTC_E_INVAL;
  WakeList wakes;
  const SourceGuard held(self->guard);
  if (permits > PTRDIFF_MAX - self->permits) return XTC_E_RANGE;
  self->permits += permits - WaitQueue(self->waits).end(wakes, XTC_OK, permits);
  return XTC_OK;
}

int xtc_sem_fini(xtc_sem_t* sem) {
  auto* self = object_in<Semaphore>(sem);
  return self != nullptr && vacate(self->guard, self->waits) ? XTC_OK : XTC_E_INVAL;
}

xtc_case_t xtc_on_acquire(xtc_sem_t* sem) {
  return sem != nullptr ? make_case<PermitWait>(object_in<Semaphore>(sem)) : xtc_case_t{};
}
