// How libxtc gets on with the rest of a Linux process: preloaded libraries, locked memory, and the
// thread that a loop has left.
#include "harness/guest/checks/io/services.hpp"
#include "harness/guest/checks/support/guards.hpp"
#include "harness/guest/checks/support/memory_probe.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static bool access_reads_path = false;

// Like fakechroot's, it can read the path before the kernel does.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each C library has its own
extern "C" int access(const char* path, int mode) {
  if (access_reads_path) static_cast<void>(*static_cast<const volatile char*>(path));
  return static_cast<int>(syscall(SYS_faccessat, AT_FDCWD, path, mode, 0));
}
#endif

namespace xtc::guest::io {
namespace {

#ifdef __linux__

void survive_wrapped_access() {
  skip_if_switch_brings_stacks();
  if (!has_guard_regions()) skip("this kernel has no guard regions to probe");
  access_reads_path = true;
  in_fiber([] {
    access_reads_path = false;
    require_own_guard();
  });
}

void require_guard_not_resident() {
  const size_t page = page_size();
  auto guard = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - xtc_stack_size();
  require_own_guard();
  for (guard -= guard % page; !is_unreadable(guard);) guard -= page;
  unsigned char resident = 1;
  REQUIRE_EQ(mincore(reinterpret_cast<void*>(guard), page, &resident), 0);
  REQUIRE_EQ(resident & 1, 0);
}

void lock_memory() {
  skip_if_switch_brings_stacks();
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  if ((geteuid() != 0 && limit.rlim_cur < (8 << 20)) || mlockall(MCL_FUTURE) != 0)
    skip("this process may not lock that much memory");
  const Loop loop;
  Task<> first = loop.spawn(require_guard_not_resident);
  Task<> second = loop.spawn(require_guard_not_resident);
  first.get();
  second.get();
}

void leave_no_trace() {
  const Pair quiet = stream_pair();
  const timeval patience{0, 30'000};
  REQUIRE_EQ(setsockopt(quiet.a, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
  Socket listener = Socket::listen(nullptr, 0);
  const uint16_t port = listener.port();
  in_fiber([&] { REQUIRE_EQ(error_of([&] { listener.accept(1ms); }), XTC_E_AGAIN); });
  listener.close();
  Socket::listen(nullptr, port);
  char byte = 0;
  REQUIRE_EQ(recv(quiet.a, &byte, 1, 0), -1);
  REQUIRE_EQ(errno, EAGAIN);
}

#else

void survive_wrapped_access() { skip("only Linux behaves so"); }
void lock_memory() { survive_wrapped_access(); }
void leave_no_trace() { survive_wrapped_access(); }

#endif

CHECK("fiber/guard-probe", "The probe for guard regions survives an `access` that reads its path") {
  survive_wrapped_access();
}

CHECK("fiber/guard-locked", "mlockall makes no guard resident", .native_only = true) {
  lock_memory();
}

CHECK("io/no-trace", "A loop that has gone holds no port, and interrupts no later call",
      .per_poller = true) {
  leave_no_trace();
}

}  // namespace
}  // namespace xtc::guest::io
