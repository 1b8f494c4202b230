// The calls of <xtc.h> that need no loop.
#include <xtc.h>

#include <chrono>
#include <thread>

#include "core/base/clock.hpp"

using namespace xtc::core;

const char* xtc_strerror(int code) {
  switch (code) {
    case XTC_OK: return "success";
    case XTC_E_INVAL: return "invalid or stale argument, or a call from the wrong context";
    case XTC_E_NOMEM: return "out of memory";
    case XTC_E_NOSYS: return "not available on this system";
    case XTC_E_RANGE: return "value out of range";
    case XTC_E_AGAIN: return "timed out, full, or not ready";
    case XTC_E_INTERNAL: return "an exception left the task";
    case XTC_E_RESOURCE: return "out of threads or descriptors";
    case XTC_E_DEADLK: return "deadlock";
    case XTC_E_VERSION: return "version mismatch";
    case XTC_E_ABORTED: return "cancelled";
    case XTC_E_IO: return "input/output error";
    case XTC_E_CLOSED: return "the channel is closed";
    case XTC_E_NOHOST: return "the host name gave no address";
    default: return "unknown error";
  }
}

const char* xtc_version_string(void) { return XTC_VERSION; }

int64_t xtc_now_ns(void) { return now(); }

int xtc_sleep_ns(int64_t ns) {
  if (ns < 0) return XTC_E_INVAL;
  const Deadline deadline = deadline_after(ns);
  // Windows rounds a short sleep down.
  for (Deadline time = now(); time < deadline; time = now()) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(deadline - time));
  }
  return XTC_OK;
}
