// The yield budget. While one is set, the loop reads the clock at every switch.
#include <xtc_async.h>

#include "core/scheduler/loop.hpp"

using namespace xtc::core;

void xtc_yield_set_budget(xtc_loop_t* loop, int64_t ns) {
  if (loop == nullptr) return;
  loop_from(loop).budget.allowed = ns;
  loop_from(loop).budget.turn_started = now();
  loop_from(loop).attend_at_next_switch();
}

int xtc_yield_check(void) {
  if (current_task() == nullptr) return 0;
  YieldBudget& budget = current_loop()->budget;
  if (budget.allowed <= 0 || now() - budget.turn_started < budget.allowed) return 0;
  ++budget.times_due;
  return 1;
}

int xtc_yield_if_due(void) {
  const int due = xtc_yield_check();
  if (due != 0) xtc_yield();
  return due;
}

uint64_t xtc_yield_due_count(const xtc_loop_t* loop) {
  return loop == nullptr ? 0 : static_cast<const Loop*>(loop)->budget.times_due;
}
