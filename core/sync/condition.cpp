// Condition variables.
#include <xtc_sync.h>

#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/queue.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

struct Condition {
  BiasedLock guard;
  List<Wait> waits;
};

// It lets go of the user's lock once it is in the list, so no notification can come between.
class NotifyWait final : public QueuedWait<NotifyWait> {
 public:
  NotifyWait(Condition* condition, int (*unlock)(void*), void* user)
      : condition_(*condition), unlock_(unlock), user_(user) {
    hands_over = true;  // or a notify_one could be spent on a task that is cancelled
  }

  // It cannot go back into the list, having missed what came meanwhile. That is a spurious wake.
  int attempt(bool will_wait) override {
    if (!is_alone(*this)) return XTC_E_INVAL;
    return has_enlisted_ && will_wait ? XTC_OK : pending;
  }
  int enlist() override {
    has_enlisted_ = true;
    QueuedWait::enlist();
    const int unlocked = unlock_(user_);
    return unlocked < 0 ? unlocked : pending;
  }
  bool resumes_when_interrupted() const override { return true; }  // to take the lock again

  BiasedLock& lock() const { return condition_.guard; }
  List<Wait>& waits() const { return condition_.waits; }
  static bool is_ready() { return false; }
  void describe() {
    waiter->describe(WaitKind::condition, reinterpret_cast<std::uintptr_t>(&condition_), true);
  }

 private:
  Condition& condition_;
  int (*unlock_)(void*);
  void* user_;
  bool has_enlisted_ = false;
};

int notify(xtc_cond_t* cond, std::size_t most) {
  auto* self = object_in<Condition>(cond);
  if (self == nullptr) return XTC_E_INVAL;
  WakeList wakes;
  const SourceGuard held(self->guard);
  WaitQueue(self->waits).end(wakes, XTC_OK, most);
  return XTC_OK;
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_cond_wait_with(xtc_cond_t* cond, int (*unlock)(void*), void* user, int64_t timeout) {
  if (cond == nullptr || unlock == nullptr) return XTC_E_INVAL;
  return wait_for<NotifyWait>(timeout, object_in<Condition>(cond), unlock, user);
}

int xtc_cond_wait(xtc_cond_t* cond, xtc_mutex_t* mutex, int64_t timeout) {
  // Also when a cancel unwinds the call.
  struct Relock {
    ~Relock() {
      if (!is_unlocked) return;
      const bool is_held = xtc_cancel_hold() == XTC_OK;
      xtc_mutex_lock(mutex, -1);
      if (is_held) xtc_cancel_allow();
    }
    xtc_mutex_t* mutex;
    bool is_unlocked;
  } relock{mutex, false};
  const auto unlock = [](void* user) {
    auto& self = *static_cast<Relock*>(user);
    const int status = xtc_mutex_unlock(self.mutex);
    self.is_unlocked = status == XTC_OK;
    return status;
  };
  return xtc_cond_wait_with(cond, unlock, &relock, timeout);
}

int xtc_cond_notify_one(xtc_cond_t* cond) { return notify(cond, 1); }

int xtc_cond_notify_all(xtc_cond_t* cond) { return notify(cond, SIZE_MAX); }

int xtc_cond_fini(xtc_cond_t* cond) {
  auto* self = object_in<Condition>(cond);
  return self != nullptr && vacate(self->guard, self->waits) ? XTC_OK : XTC_E_INVAL;
}

xtc_case_t xtc_on_notify(xtc_cond_t* cond, int (*unlock)(void*), void* user) {
  if (cond == nullptr || unlock == nullptr) return {};
  return make_case<NotifyWait>(object_in<Condition>(cond), unlock, user);
}
