// Which loop of an executor gets which task, and how they find out that nothing is left.
#include <algorithm>
#include <mutex>

#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/threads/executor.hpp"

namespace xtc::core {
namespace {

// A loop that does not come for its tasks loses one this often, however uneven that leaves things.
constexpr std::int64_t uneven_steal_period = 2'000'000;
constexpr std::size_t largest_steal = 64;

}  // namespace

// The loops take turns, but one that has more to do than the next is passed over.
int Executor::spawn(const SpawnArgs& args, Handle& out) {
  const std::lock_guard lock(*inbox_);
  if (inbox_->is_inherited) return XTC_E_INVAL;
  if (inbox_->is_closing) return XTC_E_ABORTED;
  Task* task = SharedStorage().create(args, *inbox_);
  if (task == nullptr) return XTC_E_NOMEM;
  out = TaskPool::handle_of(*task);

  Worker* worker = &workers_[next_worker_++ % size()];
  if (Worker& next = workers_[next_worker_ % size()]; next.load() < worker->load()) worker = &next;
  worker->assigned.push(*task);
  worker->has_assigned = true;
  ++assigned_count_;
  if (worker->is_resting) {
    nudge(*worker);
  } else {
    nudge_an_idle_worker();
  }
  return XTC_OK;
}

void Executor::nudge(Worker& worker) {
  if (std::exchange(worker.is_idle, false)) --idle_loops_;
  worker.loop->inbox().raise(Inbox::nudge);
}

void Executor::nudge_an_idle_worker() {
  const auto idle = std::ranges::find_if(workers_, &Worker::is_idle);
  if (idle != workers_.end()) nudge(*idle);
}

void Executor::wake_a_thief() {
  const std::lock_guard lock(*inbox_);
  nudge_an_idle_worker();
}

// A fiber never moves once it has started, so a loop that is idle only because its fibers wait must
// not take all the new ones. It may if that evens things out, or if the last that it took has
// ended.
bool Executor::may_take_from(const Worker& taker, const Worker& busy) {
  return taker.load() + 1 < busy.load() || taker.load() <= taker.load_before_steal ||
         now() >= taker.next_uneven_steal;
}

// A resting worker has been nudged and will come for its own tasks; a busy one may be slow to.
Executor::Worker* Executor::source_for(Worker& taker, bool may_steal) {
  if (!taker.assigned.empty()) return &taker;
  if (!may_steal || assigned_count_ == 0) return nullptr;
  const auto busy = std::ranges::find_if(workers_, [&](const Worker& worker) {
    return !worker.is_resting && !worker.assigned.empty() && may_take_from(taker, worker);
  });
  return busy == workers_.end() ? nullptr : &*busy;
}

bool Executor::has_supply() const {
  const Worker& self = workers_[static_cast<std::size_t>(worker_index)];
  return self.has_assigned || (self.admission && self.admission->is_outdated());
}

// One task at a time, so that the rest can still go to a loop that runs out.
bool Executor::take_assigned(Worker& self) {
  Loop& loop = *self.loop;
  if (assigned_count_ == 0 || (!loop.ready.empty() && !self.has_assigned)) return false;
  const std::lock_guard lock(*inbox_);
  Worker* source = source_for(self, loop.ready.empty());
  if (source == nullptr) return false;
  if (source != &self) {
    self.load_before_steal = self.load();
    self.next_uneven_steal = now() + uneven_steal_period;
  }
  Task& task = source->assigned.front();
  source->assigned.pop(task);
  source->has_assigned = !source->assigned.empty();
  adopt(loop, task);
  --assigned_count_;
  TaskPool::slot_of(task).owner.store(&loop.inbox(), std::memory_order_release);
  if (source->has_assigned) nudge_an_idle_worker();
  return true;
}

// Takes half, so that a long list is shared out in few steals.
void Executor::steal(Worker& thief) {
  for (std::size_t i = 1; i < size() && thief.loop->ready.empty(); ++i) {
    StealQueue& victim = workers_[(static_cast<std::size_t>(worker_index) + i) % size()].stealable;
    if (victim.size.load(std::memory_order_relaxed) == 0) continue;
    List<Stealable> taken;
    {
      const BiasedLock::Guard guard(victim.lock, nullptr);
      const std::size_t half = (victim.size.load(std::memory_order_relaxed) + 1) / 2;
      Stealable* next = victim.items.first();
      for (std::size_t left = std::min(half, largest_steal); left != 0; --left) {
        Stealable& work = *std::exchange(next, victim.items.after(*next));
        Stealable* const share = work.share_with(work, *thief.loop);
        if (share == nullptr) break;
        if (work.is_stolen) victim.remove(work);
        taken.push(*share);
      }
    }
    if (taken.empty()) continue;
    {
      const BiasedLock::Guard guard(thief.stealable.lock, thief.loop.get());
      while (!taken.empty()) thief.stealable.add(taken.pop());
    }
    offer_work();
  }
}

void Executor::supply(Loop& loop) {
  Worker& self = current_worker();
  if (self.admission) self.admission->update();
  if (!take_assigned(self) && !loop.is_closing()) steal(self);
}

Executor::Rest Executor::begin_rest(Loop& loop, bool stuck, Deadline& deadline) {
  const std::lock_guard lock(*inbox_);
  Worker& self = current_worker();
  if (source_for(self, true) != nullptr) return Rest::has_work;
  self.is_resting = self.is_idle = true;
  self.is_stuck = stuck;
  ++idle_loops_;
  // Work that it may not take yet, or had no memory for, or that was offered a moment too soon.
  const auto has_spare_work = [](const Worker& worker) { return worker.stealable.size != 0; };
  if (assigned_count_ != 0 ||
      (!loop.is_closing() && std::ranges::any_of(workers_, has_spare_work))) {
    deadline = std::min(deadline, now() + uneven_steal_period / 8);
    return Rest::sleep;
  }

  // A worker stops being stuck before it looks in its inbox, so no wake can be in anybody's hands.
  const auto has_nothing = [](const Worker& worker) {
    return worker.is_stuck && !worker.loop->inbox().is_raised(Inbox::work);
  };
  if (!std::ranges::all_of(workers_, has_nothing)) return Rest::sleep;
  if (self.nested_runs != 0) return Rest::deadlock;
  const auto nested =
      std::ranges::find_if(workers_, [](const Worker& worker) { return worker.nested_runs != 0; });
  if (nested != workers_.end()) {
    nudge(*nested);
  } else {
    verdict_ = live() == 0 ? XTC_OK : XTC_E_DEADLK;
    pause_loops();
  }
  return Rest::sleep;
}

void Executor::end_rest() {
  const std::lock_guard lock(*inbox_);
  Worker& self = current_worker();
  if (std::exchange(self.is_idle, false)) --idle_loops_;
  self.is_resting = self.is_stuck = false;
}

}  // namespace xtc::core
