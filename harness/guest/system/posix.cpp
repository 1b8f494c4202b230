#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <utility>

#include "harness/guest/system/signal_context.hpp"
#include "harness/guest/system/system.hpp"
#include "harness/guest/verdict.hpp"
#include "harness/protocol/protocol.hpp"

namespace xtc::guest {
namespace {

constexpr struct {
  int number;
  const char* name;
} fatal_signals[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
                     {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

// For the signals that no handler here reports.
std::string signal_name(int number) {
  if (number == SIGKILL) return "SIGKILL";
  if (number == SIGPIPE) return "SIGPIPE";
  for (const auto& signal : fatal_signals) {
    if (signal.number == number) return signal.name;
  }
  return "signal " + std::to_string(number);
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  // Only a signal that the kernel raised has an address.
  const auto address = info->si_code > 0 ? reinterpret_cast<std::uintptr_t>(info->si_addr) : 0;
  for (const auto& signal : fatal_signals) {
    if (signal.number != number) continue;
    report_crash_site(signal.name, context);
    const protocol::CrashLine line(signal.name, address);
    write_output({line.text, line.size});
  }
  // Not raised again: QEMU would write a core file.
  _exit(128 + number);
}

// A forked QEMU keeps the code that its parent translated, and translating is most of what a short
// check costs. libxtc stays untouched, so that every check meets it unused.
void warm_up_emulator() {
  // QEMU drops its translations at the first thread or shared mapping, so that comes first.
  munmap(mmap(nullptr, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1);
  // A static program's first exception sorts its unwind tables: nine million instructions.
  try {
    try {
      throw std::runtime_error(text("%d", 0));
    } catch (...) {
      std::rethrow_exception(std::current_exception());
    }
  } catch (const std::exception& error) {
    protocol::encode(protocol::Verdict{protocol::Status::pass, error.what()});
    protocol::encode(protocol::Stage{"warming up"});
  }
  for (std::size_t size = 16; size <= std::size_t{16} * 1024; size *= 4) {
    void* volatile blocks[] = {std::calloc(1, size), std::aligned_alloc(size, size)};
    for (void* block : blocks) std::free(block);
  }
  std::fflush(nullptr);
}

}  // namespace

void report_crashes() {
  // The stack pointer may be what is broken.
  alignas(16) static char handler_stack[128 * 1024];
  stack_t stack{};
  stack.ss_sp = handler_stack;
  stack.ss_size = sizeof handler_stack;
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const auto& signal : fatal_signals) sigaction(signal.number, &action, nullptr);
}

void report_crash_site(const char* signal, const void* context) {
  const protocol::CrashLine line(signal, interrupted_pc(context), protocol::CrashLine::Kind::site);
  write_output({line.text, line.size});
}

std::optional<protocol::Ended> run_forked(const std::function<void()>& body, bool emulated) {
  static bool warm = false;
  if (emulated && !std::exchange(warm, true)) warm_up_emulator();
  const pid_t child = fork();
  if (child < 0) return std::nullopt;
  if (child == 0) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // or a check that hangs would outlive a killed xtcbench
#endif
    const int nothing = open("/dev/null", O_RDONLY);
    if (nothing >= 0) {
      dup2(nothing, STDIN_FILENO);
      close(nothing);
    }
    body();
    std::exit(EXIT_SUCCESS);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return protocol::Ended{0, signal_name(WTERMSIG(status))};
  return protocol::Ended{static_cast<std::uint64_t>(WEXITSTATUS(status))};
}

void write_output(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void set_environment(const char* name, const char* value) {
  if (*value != '\0') {
    setenv(name, value, 1);
  } else {
    unsetenv(name);
  }
}

std::uint64_t process_cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

std::uint64_t resident_bytes() {
  // Unlike statm, this file is exact: the kernel walks the page tables for it.
  std::FILE* file = std::fopen("/proc/self/smaps_rollup", "r");
  if (file == nullptr) skip("this system has no /proc/self/smaps_rollup to measure memory with");
  unsigned long long kibibytes = 0;
  char line[128];
  while (std::fgets(line, sizeof line, file) != nullptr) {
    if (std::sscanf(line, "Anonymous: %llu", &kibibytes) == 1) break;
  }
  std::fclose(file);
  REQUIRE(kibibytes != 0);
  return kibibytes * 1024;
}

}  // namespace xtc::guest
