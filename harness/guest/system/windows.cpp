#include <windows.h>

#include <psapi.h>

#include <csignal>
#include <cstdlib>

#include "harness/guest/system/system.hpp"
#include "harness/guest/verdict.hpp"
#include "harness/protocol/protocol.hpp"

namespace xtc::guest {
namespace {

constexpr struct {
  DWORD code;
  const char* name;
} fatal_exceptions[] = {{EXCEPTION_ACCESS_VIOLATION, "ACCESS_VIOLATION"},
                        {EXCEPTION_STACK_OVERFLOW, "STACK_OVERFLOW"},
                        {EXCEPTION_ILLEGAL_INSTRUCTION, "ILLEGAL_INSTRUCTION"},
                        {EXCEPTION_PRIV_INSTRUCTION, "PRIV_INSTRUCTION"},
                        {EXCEPTION_DATATYPE_MISALIGNMENT, "DATATYPE_MISALIGNMENT"},
                        {EXCEPTION_BREAKPOINT, "BREAKPOINT"},
                        {EXCEPTION_INT_DIVIDE_BY_ZERO, "INT_DIVIDE_BY_ZERO"},
                        {EXCEPTION_FLT_DENORMAL_OPERAND, "FLT_DENORMAL_OPERAND"},
                        {EXCEPTION_FLT_DIVIDE_BY_ZERO, "FLT_DIVIDE_BY_ZERO"},
                        {EXCEPTION_FLT_INEXACT_RESULT, "FLT_INEXACT_RESULT"},
                        {EXCEPTION_FLT_INVALID_OPERATION, "FLT_INVALID_OPERATION"},
                        {EXCEPTION_FLT_OVERFLOW, "FLT_OVERFLOW"},
                        {EXCEPTION_FLT_UNDERFLOW, "FLT_UNDERFLOW"}};

[[noreturn]] void die(const char* cause, std::uintptr_t address) {
  const protocol::CrashLine line(cause, address);
  write_output({line.text, line.size});
  TerminateProcess(GetCurrentProcess(), 3);
  __builtin_unreachable();
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* pointers) {
  const EXCEPTION_RECORD& record = *pointers->ExceptionRecord;
  const auto address = record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION
                           ? record.ExceptionInformation[1]
                           : reinterpret_cast<std::uintptr_t>(record.ExceptionAddress);
  for (const auto& exception : fatal_exceptions) {
    if (exception.code != record.ExceptionCode) continue;
    report_crash_site(exception.name, pointers->ContextRecord);
    die(exception.name, address);
  }
  return EXCEPTION_CONTINUE_SEARCH;
}

std::uint64_t nanoseconds(FILETIME time) {
  return (std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) * 100;
}

}  // namespace

void report_crashes() {
  // A vectored handler runs even when the stack cannot be walked. It goes last, after libxtc's.
  AddVectoredExceptionHandler(0, on_exception);
  std::signal(SIGABRT, [](int) { die("SIGABRT", 0); });
}

void report_crash_site(const char* signal, const void* context) {
  const protocol::CrashLine line(signal, static_cast<const CONTEXT*>(context)->Rip,
                                 protocol::CrashLine::Kind::site);
  write_output({line.text, line.size});
}

std::optional<protocol::Ended> run_forked(const std::function<void()>&, bool /*emulated*/) {
  return std::nullopt;
}

void write_output(std::string_view bytes) {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes.data(), static_cast<DWORD>(bytes.size()),
            &written, nullptr);
}

void set_environment(const char* name, const char* value) { _putenv_s(name, value); }

std::uint64_t process_cpu_ns() {
  FILETIME created, exited, kernel, user;
  GetProcessTimes(GetCurrentProcess(), &created, &exited, &kernel, &user);
  return nanoseconds(kernel) + nanoseconds(user);
}

std::uint64_t resident_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  REQUIRE(K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
  return counters.WorkingSetSize;
}

}  // namespace xtc::guest
