#include "core/sync/group.hpp"

#include "core/base/lifetime.hpp"
#include "core/scheduler/wait/children.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/scheduler/wait/thread_parker.hpp"
#include "core/sync/storage.hpp"

namespace xtc::core {
namespace {

class GroupWait final : public QueuedWait<GroupWait> {
 public:
  // It pays only if it is over at once: a parent that gave way would leave its place in the tree.
  static constexpr unsigned cost = 0;

  explicit GroupWait(Group* group) : group_(*group) {}

  [[gnu::always_inline]] int attempt(bool /*will_wait*/) override {
    const SourceGuard held(group_.guard);
    if (!is_ready()) return is_own_child() ? XTC_E_DEADLK : pending;
    if (Loop* loop = waiter->loop()) loop->turns.spend(Turns::wait_in_memory);
    return group_.result();
  }

  bool is_for(const Task& task) const override { return group_of(task) == &group_; }
  BiasedLock& lock() const { return group_.guard; }
  List<Wait>& waits() const { return group_.waits; }
  bool is_ready() const { return group_.members.empty(); }
  void describe() {
    const Loop* loop = waiter->loop();
    waiter->describe(WaitKind::group, reinterpret_cast<std::uintptr_t>(&group_),
                     loop == nullptr || loop->inbox().root != group_.root);
    if (waiter->thread() != nullptr) waiter->thread()->depend_on(*group_.root);
  }

 private:
  bool is_own_child() const { return current_task() != nullptr && is_for(*current_task()); }

  Group& group_;
};

[[gnu::noinline]] void cancel_and_wait(Group& group) {
  for (int deadlocks = 0; deadlocks < most_deadlocks; ++deadlocks) {
    group.cancel();
    {
      const SourceGuard held(group.guard);
      for (const Member* child = group.members.first(); child != nullptr;
           child = group.members.after(*child))
        hasten(child->task);
    }
    GroupWait wait(&group);
    const int status = wait_for_children(wait, *group.root);
    if (status == XTC_OK || status == XTC_E_INTERNAL) return;
    const SourceGuard held(group.guard);
    group.request_of_all(RequestSlot::deadlocked);
  }
  die("deadlock: a task group is being destroyed, and its children cannot end before that is over");
}

int init(xtc_group_t* opaque, Loop* home, Coordinator* executor) {
  if (opaque == nullptr) return XTC_E_INVAL;
  auto* group = new (object_in<Group>(opaque)) Group{};
  group->home = home;
  group->executor = executor;
  group->root = home->inbox().root;
  // Few groups live long enough to earn the favour. It pays unless children are stolen often.
  Loop* const here = current_loop();
  if (here == home && (here->stealable == nullptr || here->stealable->lock.favours(here)))
    group->guard.favour(here);
  return XTC_OK;
}

}  // namespace

}  // namespace xtc::core

using namespace xtc::core;

int xtc_group_init(xtc_group_t* group, xtc_loop_t* loop) {
  Loop* home = loop != nullptr ? &loop_from(loop) : current_loop();
  return home != nullptr ? init(group, home, nullptr) : XTC_E_INVAL;
}

int xtc_group_init_exec(xtc_group_t* group, xtc_exec_t* exec) {
  xtc_loop_t* any_loop = xtc_exec_loop(exec, 0);
  return any_loop != nullptr ? init(group, &loop_from(any_loop), loop_from(any_loop).coordinator())
                             : XTC_E_INVAL;
}

[[gnu::flatten]] int xtc_group_wait(xtc_group_t* group, int64_t timeout) {
  return group != nullptr ? wait_inline<GroupWait>(timeout, object_in<Group>(group)) : XTC_E_INVAL;
}

xtc_case_t xtc_on_group(xtc_group_t* group) {
  return group != nullptr ? make_case<GroupWait>(object_in<Group>(group)) : xtc_case_t{};
}

xtc_loop_t* xtc_group_loop(xtc_group_t* group) {
  return group != nullptr ? object_in<Group>(group)->home : nullptr;
}

int xtc_group_cancel(xtc_group_t* group) {
  if (group == nullptr) return XTC_E_INVAL;
  object_in<Group>(group)->cancel();
  return XTC_OK;
}

void xtc_group_rethrow(xtc_group_t* group) {
  if (group == nullptr) return;
  if (const std::exception_ptr failure = object_in<Group>(group)->take_failure())
    std::rethrow_exception(failure);
}

int xtc_group_fini(xtc_group_t* group) {
  auto* self = object_in<Group>(group);
  if (self == nullptr) return XTC_E_INVAL;
  if (is_exiting_midway || self->root->is_inherited) return XTC_OK;
  bool is_over = false;
  {
    const SourceGuard held(self->guard);
    is_over = self->members.empty();
    if (is_over && self->waits.empty() && !self->has_failure) return XTC_OK;
    if (WaitQueue(self->waits).has_claimable()) return XTC_E_INVAL;
  }
  if (!is_over) cancel_and_wait(*self);
  call_contained("a task group that nobody waited for", [&] { xtc_group_rethrow(group); });
  return vacate(self->guard, self->waits) ? XTC_OK : XTC_E_INVAL;
}
