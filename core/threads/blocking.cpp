#include <xtc_blocking.h>

#include "core/scheduler/wait/park.hpp"
#include "core/threads/blocking_wait.hpp"

using namespace xtc::core;

int xtc_blocking_run(int (*fn)(void*), void* arg, int* result) {
  return wait_for<BlockingWait>(-1, fn, arg, result);
}

xtc_case_t xtc_on_blocking(int (*fn)(void*), void* arg, int* result) {
  return make_case<BlockingWait>(fn, arg, result);
}
