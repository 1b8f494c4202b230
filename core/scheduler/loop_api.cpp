// Making a loop, running it and taking it down.
#include <new>

#include "core/scheduler/blocks.hpp"
#include "core/scheduler/tasks/cancel.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"

namespace xtc::core {

int Loop::create(const char* poller, Coordinator* coordinator, std::unique_ptr<Loop>& out) {
  std::unique_ptr<Loop> loop(new (std::nothrow) Loop);
  if (!loop) return XTC_E_NOMEM;
  if (const int status = Reactor::create(poller, loop->reactor_); status != XTC_OK) return status;
  loop->coordinator_ = coordinator;
  Runner& runner = coordinator != nullptr ? static_cast<Runner&>(*coordinator) : *loop;
  loop->inbox_ = Inbox::open(loop.get(), loop->reactor_.get(), runner);
  if (loop->inbox_ == nullptr) return XTC_E_NOMEM;
  out = std::move(loop);
  return XTC_OK;
}

// `visit` runs with the depot locked, so it may neither post a letter nor destroy a task.
template <class Visit>
void Loop::for_each_task(Visit visit) {
  storage_.tasks().for_each(visit);
  Depot().tasks().for_each(visit, inbox_);
}

int Loop::wind_down() {
  callbacks_.for_each([this](Callback& callback) { cancel_timer(callback); });
  open_letters();
  if (!std::exchange(wound_down_before_, true)) {
    for_each_task([this](Task& task) { cancel(this, task); });
  } else {
    break_deadlock();
  }
  int status = run_claimed();
  // The user's stop is ignored now; an executor's means that all its loops are through.
  while (status == XTC_E_AGAIN && coordinator_ == nullptr) status = run_claimed();
  return status;
}

// What outlives a cancel and can never be woken is holding the cancel off. Its waits are failed.
void Loop::break_deadlock() {
  Task stranded;
  for_each_task([&](Task& task) {
    while (!task.waiters.empty()) stranded.waiters.push(task.waiters.pop());
    if (task.is_fiber()) return;
    task.holds = 0;
    unpark(task);
  });
  notify_waiters(stranded, XTC_E_DEADLK, 0);
}

Loop::~Loop() {
  if (inbox_ == nullptr) return;
  storage_.tasks().for_each([this](Task& task) { destroy(task); });
  {
    const Depot depot;
    depot.tasks().for_each([&](Task& task) { depot.destroy(task); }, inbox_);
  }
  unclaim();
  inbox_->close();
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_loop_init(xtc_loop_t** out) { return xtc_loop_init_with(out, nullptr); }

int xtc_loop_init_with(xtc_loop_t** out, const char* poller) {
  if (out == nullptr) return XTC_E_INVAL;
  std::unique_ptr<Loop> loop;
  const int status = Loop::create(poller, nullptr, loop);
  *out = loop.release();
  return status;
}

int xtc_loop_fini(xtc_loop_t* loop) {
  if (loop == nullptr) return XTC_E_INVAL;
  Loop& self = loop_from(loop);
  if (self.coordinator() != nullptr || !self.claim_for_closing()) return XTC_E_INVAL;
  do {
    self.wind_down();
  } while (self.live() != 0);
  delete &self;
  return XTC_OK;
}

int xtc_loop_run(xtc_loop_t* loop) {
  if (loop == nullptr) return XTC_E_INVAL;
  Loop& self = loop_from(loop);
  if (self.coordinator() != nullptr || !self.claim()) return XTC_E_INVAL;
  const int status = self.run_claimed();
  self.shrink_after_run();
  self.unclaim();
  return status == XTC_E_AGAIN ? XTC_OK : status;
}

int xtc_loop_stop(xtc_loop_t* loop) {
  if (loop == nullptr) return XTC_E_INVAL;
  Loop& self = loop_from(loop);
  if (self.coordinator() != nullptr) {
    self.coordinator()->stop();
  } else {
    self.stop();
  }
  return XTC_OK;
}

size_t xtc_loop_live(const xtc_loop_t* loop) {
  return loop == nullptr ? 0 : static_cast<const Loop*>(loop)->live();
}

const char* xtc_loop_poller(const xtc_loop_t* loop) {
  return loop == nullptr ? nullptr : static_cast<const Loop*>(loop)->reactor().name();
}

xtc_loop_t* xtc_loop_current(void) { return current_loop(); }

int xtc_loop_set_fiber_limit(xtc_loop_t* loop, size_t fibers) {
  if (loop == nullptr) return XTC_E_INVAL;
  loop_from(loop).fiber_limit = fibers == 0 ? SIZE_MAX : fibers;
  return XTC_OK;
}

void* xtc_block_alloc(size_t size) { return BlockCache::allocate(current_blocks(), size); }

void xtc_block_free(void* block, size_t size) {
  if (block != nullptr) BlockCache::release(current_blocks(), block, size);
}
