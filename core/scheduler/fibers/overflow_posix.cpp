#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdlib>

#include "core/memory/pages.hpp"
#include "core/scheduler/fibers/overflow.hpp"

namespace xtc::core {
namespace {

struct sigaction previous_segv;
struct sigaction previous_bus;  // macOS reports a protected page as SIGBUS

void on_fault(int signal, siginfo_t* info, void* context) {
  OverflowText text;
  const std::string_view message = describe_overflow(info->si_addr, text);
  if (!message.empty()) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    std::abort();
  }

  const struct sigaction& previous = signal == SIGSEGV ? previous_segv : previous_bus;
  if ((previous.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // Delivered when this handler returns, at the instruction that faulted.
    sigaction(signal, &previous, nullptr);
    std::raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

bool install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  return sigaction(SIGSEGV, &action, &previous_segv) == 0 &&
         sigaction(SIGBUS, &action, &previous_bus) == 0;
}

// The handler cannot run on the stack that overflowed.
constexpr std::size_t signal_stack_size = 128 << 10;
constinit thread_local std::byte* signal_stack = nullptr;

}  // namespace

bool watch_for_overflow() {
  [[maybe_unused]] static const bool installed = install_handlers();
  stack_t stack = {};
  // One that the program gave the thread is kept.
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return true;
  signal_stack = pages::map(signal_stack_size);
  if (signal_stack == nullptr) return false;
  stack.ss_sp = signal_stack;
  stack.ss_size = signal_stack_size;
  stack.ss_flags = 0;
  sigaltstack(&stack, nullptr);
  return true;
}

void stop_watching_for_overflow() {
  stack_t stack = {};
  if (signal_stack == nullptr || sigaltstack(nullptr, &stack) != 0) return;
  stack.ss_flags = SS_DISABLE;
  if (stack.ss_sp != signal_stack || sigaltstack(&stack, nullptr) == 0) {
    pages::unmap(signal_stack, signal_stack_size);
  }
}

}  // namespace xtc::core
