// Windows has no signals, but an exception or a debugger uses the stack below rsp in the same way.
// It has no alternate stack either, so each step takes a detour: the handler sends the thread to
// a stack of our own, where the observer runs, and a second exception sends it back.
#include <windows.h>

#include "harness/guest/abi/patterns.hpp"
#include "harness/guest/abi/system/step_filter.hpp"
#include "harness/guest/abi/system/system.hpp"

namespace xtc::guest::abi {
namespace {

constexpr DWORD trap_flag = 0x100;
constexpr DWORD direction_flag = 0x400;

StepObserver* observer;
StepFilter filter;
CONTEXT interrupted;
volatile bool handler_is_called = false;
alignas(16) char detour_stack[64 * 1024];

void call_handler() {
  handler_is_called = true;
  asm volatile("ud2" : : : "memory");
}

void detour() {
  // The exception has written there. A switch that reads it back should crash, not run on anywhere.
  fill(interrupted.Rsp - 256, interrupted.Rsp, handler_litter);
  observer->on_step({interrupted.Rip, interrupted.Rsp, false, false});
  call_handler();
}

void begin_detour(CONTEXT& context) {
  interrupted = context;
  context.Rip = address_of(detour);
  context.Rsp = address_of(std::end(detour_stack)) - 5 * sizeof(Word);  // home area, return address
  context.EFlags &= ~(trap_flag | direction_flag);
}

LONG WINAPI on_step_exception(EXCEPTION_POINTERS* pointers) {
  CONTEXT& context = *pointers->ContextRecord;
  if (handler_is_called) {
    handler_is_called = false;
    if (interrupted.Rip == 0) {
      context.Rip += 2;  // the ud2 that starts the stepping
    } else {
      context = interrupted;
    }
  } else if (pointers->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) {
    context.EFlags &= ~trap_flag;
    return EXCEPTION_CONTINUE_SEARCH;
  } else if (filter.admit(context.Rip, *observer)) {
    begin_detour(context);
    return EXCEPTION_CONTINUE_EXECUTION;
  }
  context.EFlags =
      filter.finished(*observer) ? context.EFlags & ~trap_flag : context.EFlags | trap_flag;
  return EXCEPTION_CONTINUE_EXECUTION;
}

}  // namespace

const bool steps_use_the_stack = true;

std::optional<Fault> step_probe(StepObserver& step_observer) {
  observer = &step_observer;
  filter = {};
  interrupted = {};
  void* handler = AddVectoredExceptionHandler(1, on_step_exception);
  call_handler();
  const std::optional<Fault> fault = run_probe();
  RemoveVectoredExceptionHandler(handler);
  return fault;
}

std::span<unsigned char> interrupted_state() {
  return {reinterpret_cast<unsigned char*>(&interrupted), sizeof interrupted};
}

int count_frames(int limit) {
  CONTEXT frame = interrupted;
  int count = 0;
  for (; count < limit && frame.Rip != 0; ++count) {
    DWORD64 image = 0;
    if (RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(frame.Rip, &image, nullptr)) {
      void* handler_data = nullptr;
      DWORD64 establisher = 0;
      RtlVirtualUnwind(UNW_FLAG_NHANDLER, image, frame.Rip, function, &frame, &handler_data,
                       &establisher, nullptr);
    } else if (count == 0) {  // only a leaf may lack unwind information
      frame.Rip = at<Word>(frame.Rsp);
      frame.Rsp += sizeof(Word);
    } else {
      break;
    }
  }
  return count;
}

}  // namespace xtc::guest::abi
