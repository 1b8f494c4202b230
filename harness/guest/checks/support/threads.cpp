#include "harness/guest/checks/support/threads.hpp"

#include <xtc.h>

#include <thread>

#include "harness/guest/checks/support/durations.hpp"

namespace xtc::guest {

void Thread::start(void (*function)(void*), void* argument) {
  thread_ = new std::thread(function, argument);
}

Thread::~Thread() {
  auto* thread = static_cast<std::thread*>(thread_);
  thread->join();
  delete thread;
}

void wait_for(const std::atomic<bool>& flag) {
  while (!flag) xtc_sleep_ns(100 * microsecond);
}

[[gnu::noinline]] const void* thread_tag() {
  static thread_local char tag;
  const void* address = &tag;
  asm volatile("" : "+r"(address));
  return address;
}

}  // namespace xtc::guest
