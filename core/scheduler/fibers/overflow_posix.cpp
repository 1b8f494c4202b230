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

// The handler cannot run on the stack that overflowed. One that the program gave the thread is
// kept.
class SignalStack {
 public:
  SignalStack() {
    stack_t stack = {};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    memory_ = pages::map(size);
    if (memory_ == nullptr) return;
    stack.ss_sp = memory_;
    stack.ss_size = size;
    stack.ss_flags = 0;
    sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

  ~SignalStack() {
    stack_t stack = {};
    if (memory_ == nullptr || sigaltstack(nullptr, &stack) != 0) return;
    stack.ss_flags = SS_DISABLE;
    if (stack.ss_sp != memory_ || sigaltstack(&stack, nullptr) == 0) pages::unmap(memory_, size);
  }

 private:
  static constexpr std::size_t size = 128 << 10;
  std::byte* memory_ = nullptr;
};

}  // namespace

void watch_for_overflow() {
  [[maybe_unused]] static const bool installed = install_handlers();
  thread_local const SignalStack stack;
}

}  // namespace xtc::core
