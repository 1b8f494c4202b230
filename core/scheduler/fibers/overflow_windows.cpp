#include <windows.h>

#include "core/scheduler/fibers/overflow.hpp"
#include "core/scheduler/tasks/storage.hpp"

namespace xtc::core {
namespace {

// There is little stack left, so this calls nothing of the C library.
LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
  const DWORD code = record.ExceptionCode;
  const bool may_be_guard = code == EXCEPTION_GUARD_PAGE || code == EXCEPTION_ACCESS_VIOLATION;
  if (code != EXCEPTION_STACK_OVERFLOW && (!may_be_guard || substrate_owns_stacks)) {
    return EXCEPTION_CONTINUE_SEARCH;
  }
  OverflowText text;
  const std::string_view message =
      describe_overflow(reinterpret_cast<const void*>(record.ExceptionInformation[1]), text);
  if (message.empty()) return EXCEPTION_CONTINUE_SEARCH;
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), message.data(), static_cast<DWORD>(message.size()),
            &written, nullptr);
  TerminateProcess(GetCurrentProcess(), EXCEPTION_STACK_OVERFLOW);
  return EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

void stop_watching_for_overflow() {}

bool watch_for_overflow() {
  static void* const installed = AddVectoredExceptionHandler(1, on_exception);
  return installed != nullptr;
}

}  // namespace xtc::core
