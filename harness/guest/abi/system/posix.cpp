#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <csignal>
#include <span>

#include "harness/guest/abi/system/system.hpp"
#include "harness/guest/system/system.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {
namespace {

struct FatalSignal {
  int number;
  const char* name;
  struct sigaction previous{};
};

FatalSignal fatal_signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                               {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

volatile bool probe_is_running = false;
Fault latest_fault;
sigset_t usual_mask;

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  for (const FatalSignal& signal : fatal_signals) {
    if (signal.number != number) continue;
    if (!probe_is_running) return signal.previous.sa_sigaction(number, info, context);
    report_crash_site(signal.name, context);
    latest_fault = {signal.name, info->si_code > 0 ? address_of(info->si_addr) : 0};
  }
  xtc_probe_fault();
}

}  // namespace

Word map_memory(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail(text("cannot map %zu bytes for a context or its stack", size));
  return address_of(memory);
}

void unmap_memory(Word address, std::size_t size) { munmap(&at<char>(address), size); }

// A system call answers EFAULT where a store would crash.
bool has_room_below(Word sp) { return uname(&at<utsname>(sp - 1024)) == 0; }

[[gnu::noinline]] Word thread_pointer() {
  static thread_local char mark;
  Word address = address_of(&mark);
  asm volatile("" : "+r"(address));  // or two calls may be taken for one
  return address;
}

std::optional<bool> stack_is_executable() {
  const std::span headers(&at<const ElfW(Phdr)>(getauxval(AT_PHDR)), getauxval(AT_PHNUM));
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_STACK) return (header.p_flags & PF_X) != 0;
  }
  return false;
}

// The guest's own handlers, which come next in line, have set up an alternate stack.
void catch_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (FatalSignal& signal : fatal_signals) sigaction(signal.number, &action, &signal.previous);
  sigprocmask(SIG_BLOCK, nullptr, &usual_mask);
}

void catch_faults_on_this_thread() {
  alignas(16) static char handler_stack[128 * 1024];
  stack_t stack{};
  stack.ss_sp = handler_stack;
  stack.ss_size = sizeof handler_stack;
  sigaltstack(&stack, nullptr);
}

std::optional<Fault> run_probe() {
  probe_is_running = true;
  xtc_probe_run();
  probe_is_running = false;
  if (xtc_probe_arrival.site != Site::fault) return std::nullopt;
  sigprocmask(SIG_SETMASK, &usual_mask, nullptr);  // the handler never returned
  return latest_fault;
}

}  // namespace xtc::guest::abi
