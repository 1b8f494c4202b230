// The C calls on a loop as a whole.
#include <xtc_async.h>

#include "core/base/lifetime.hpp"
#include "core/scheduler/blocks.hpp"
#include "core/scheduler/tasks/wind_down.hpp"
#include "core/scheduler/thread_setup.hpp"

using namespace xtc::core;

int xtc_loop_init(xtc_loop_t** out) { return xtc_loop_init_with(out, nullptr); }

int xtc_loop_init_with(xtc_loop_t** out, const char* poller) {
  if (out == nullptr) return XTC_E_INVAL;
  std::unique_ptr<Loop> loop;
  const int status = prepare_thread() ? Loop::create(poller, nullptr, loop) : XTC_E_NOMEM;
  *out = loop.release();
  return status;
}

int xtc_loop_fini(xtc_loop_t* loop) {
  if (loop == nullptr) return XTC_E_INVAL;
  Loop& self = loop_from(loop);
  if (self.inbox().is_inherited || is_exiting_midway) return XTC_OK;
  if (self.coordinator() != nullptr || !self.claim_for_closing()) return XTC_E_INVAL;
  self.set_running();
  self.begin_closing();
  cancel_everything(self);
  while (self.counts.live() != 0) {
    if (self.run({}) == XTC_E_DEADLK) {
      self.set_running();
      if (!fail_awaits(self, WaitKind::task)) fail_awaits(self, WaitKind::dropped_task);
    }
  }
  self.set_idle();
  delete &self;
  return XTC_OK;
}

int xtc_loop_run(xtc_loop_t* loop) {
  if (loop == nullptr || loop_from(loop).coordinator() != nullptr) return XTC_E_INVAL;
  return loop_from(loop).run_to_the_end();
}

int xtc_loop_stop(xtc_loop_t* loop) {
  if (loop == nullptr || loop_from(loop).inbox().is_inherited) return XTC_E_INVAL;
  Loop& self = loop_from(loop);
  if (self.coordinator() != nullptr) {
    self.coordinator()->stop();
  } else {
    self.stop();
  }
  return XTC_OK;
}

size_t xtc_loop_live(const xtc_loop_t* loop) {
  return loop == nullptr ? 0 : static_cast<const Loop*>(loop)->counts.live();
}

const char* xtc_loop_poller(const xtc_loop_t* loop) {
  return loop == nullptr ? nullptr : static_cast<const Loop*>(loop)->events.reactor().name();
}

xtc_loop_t* xtc_loop_current(void) { return current_loop(); }

int xtc_loop_set_fiber_limit(xtc_loop_t* loop, size_t fibers) {
  if (loop == nullptr) return XTC_E_INVAL;
  loop_from(loop).counts.fiber_limit = fibers == 0 ? SIZE_MAX : fibers;
  return XTC_OK;
}

// While a budget is set, the loop reads the clock at every switch.
void xtc_yield_set_budget(xtc_loop_t* loop, int64_t ns) {
  if (loop == nullptr) return;
  Turns& turns = loop_from(loop).turns;
  turns.allowed_ns = ns;
  turns.started = now();
  turns.attend_at_next();
}

int xtc_yield_check(void) {
  if (current_task() == nullptr) return 0;
  Turns& turns = current_loop()->turns;
  if (turns.allowed_ns <= 0 || now() - turns.started < turns.allowed_ns) return 0;
  ++turns.times_due;
  return 1;
}

int xtc_yield_if_due(void) {
  const int due = xtc_yield_check();
  if (due != 0) xtc_yield();
  return due;
}

uint64_t xtc_yield_due_count(const xtc_loop_t* loop) {
  return loop == nullptr ? 0 : static_cast<const Loop*>(loop)->turns.times_due;
}

void* xtc_block_alloc(size_t size) { return BlockCache::allocate(current_blocks(), size); }

void xtc_block_free(void* block, size_t size) {
  if (block != nullptr) BlockCache::release(current_blocks(), block, size);
}
