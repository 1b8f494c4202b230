#include <windows.h>

#include "harness/guest/abi/system/system.hpp"
#include "harness/guest/system/system.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {
namespace {

volatile bool probe_is_running = false;
Fault latest_fault;

const char* name_of(DWORD code) {
  switch (code) {
    case EXCEPTION_ACCESS_VIOLATION: return "ACCESS_VIOLATION";
    case EXCEPTION_STACK_OVERFLOW: return "STACK_OVERFLOW";
    case EXCEPTION_ILLEGAL_INSTRUCTION: return "ILLEGAL_INSTRUCTION";
    case EXCEPTION_PRIV_INSTRUCTION: return "PRIV_INSTRUCTION";
    case EXCEPTION_BREAKPOINT: return "BREAKPOINT";
    default: return nullptr;
  }
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* pointers) {
  const EXCEPTION_RECORD& record = *pointers->ExceptionRecord;
  const char* name = name_of(record.ExceptionCode);
  if (!probe_is_running || name == nullptr) return EXCEPTION_CONTINUE_SEARCH;
  report_crash_site(name, pointers->ContextRecord);
  latest_fault = {name, record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION
                            ? record.ExceptionInformation[1]
                            : address_of(record.ExceptionAddress)};
  pointers->ContextRecord->Rip = address_of(xtc_probe_fault);
  return EXCEPTION_CONTINUE_EXECUTION;
}

}  // namespace

Word map_memory(std::size_t size) {
  void* memory =
      VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT | MEM_TOP_DOWN, PAGE_READWRITE);
  if (memory == nullptr) fail(text("cannot map %zu bytes for a context or its stack", size));
  return address_of(memory);
}

void unmap_memory(Word address, std::size_t) { VirtualFree(&at<char>(address), 0, MEM_RELEASE); }

bool has_room_below(Word sp) {
  MEMORY_BASIC_INFORMATION region{};
  VirtualQuery(&at<char>(sp - 1), &region, sizeof region);
  constexpr DWORD writable = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE;
  return region.State == MEM_COMMIT && (region.Protect & writable) != 0;
}

// The TEB's pointer to itself, and its pointer to the thread-local variables.
Word thread_pointer() {
  Word sum;
  asm volatile("movq %%gs:0x30, %0\n\taddq %%gs:0x58, %0" : "=r"(sum) : : "cc");
  return sum;
}

std::optional<bool> stack_is_executable() { return std::nullopt; }

void catch_faults() { AddVectoredExceptionHandler(1, on_exception); }

void catch_faults_on_this_thread() {}

std::optional<Fault> run_probe() {
  probe_is_running = true;
  xtc_probe_run();
  probe_is_running = false;
  if (xtc_probe_arrival.site != Site::fault) return std::nullopt;
  return latest_fault;
}

}  // namespace xtc::guest::abi
