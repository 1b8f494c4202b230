#include "substrates/win32/win32.hpp"

#include <windows.h>

#include <cstdio>
#include <cstdlib>

namespace xtc::substrates {
namespace {

// Only a fiber can switch to a fiber. The thread is one from the first adoption to the last
// release, and stays one if the program had converted it already.
thread_local int adoptions = 0;
thread_local bool converted_by_us = false;

// What an overflow leaves for its handler, on top of the size asked for.
constexpr ULONG room_for_handlers = 32 * 1024;

// Wine commits a whole stack and guards only its second page, whatever the guarantee. Wine 10
// cannot fit an exception's registers in there on an AVX-512 processor, and ends the thread without
// a word.
void leave_room_for_handlers() {
  ULONG guarantee = room_for_handlers;
  SetThreadStackGuarantee(&guarantee);

  MEMORY_BASIC_INFORMATION region{};
  VirtualQuery(&region, &region, sizeof region);
  void* guard = static_cast<char*>(region.AllocationBase) + room_for_handlers;
  VirtualQuery(guard, &region, sizeof region);
  if (region.State != MEM_COMMIT) return;
  DWORD before;
  VirtualProtect(guard, 1, PAGE_READWRITE | PAGE_GUARD, &before);
}

void WINAPI start(void* parameter) {
  leave_room_for_handlers();
  auto& context = *static_cast<Win32::Context*>(parameter);
  context.initial_fp_control.install();
  context.entry(context.argument);
}

// GetCurrentFiber reads the same field, but g++ 12 takes MinGW's version for a null dereference.
void* current_fiber() {
  void* fiber;
  asm volatile("movq %%gs:0x20, %0" : "=r"(fiber));
  return fiber;
}

}  // namespace

void Win32::adopt_thread(Context& context) {
  context.fiber = nullptr;
  if (adoptions++ > 0 || IsThreadAFiber()) return;
  if (ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH) == nullptr) {
    std::fprintf(stderr, "xtc: cannot make this thread a fiber: error %lu\n", GetLastError());
    std::abort();
  }
  converted_by_us = true;
}

void Win32::release_thread(Context&) {
  if (--adoptions > 0 || !converted_by_us) return;
  ConvertFiberToThread();
  converted_by_us = false;
}

bool Win32::make(Context& context, Stack stack, Entry entry, void* argument, FpControl fp_control) {
  // A commit size of 0 means the executable's default; if that reaches the reserve, Windows rounds
  // the stack up to a megabyte.
  constexpr std::size_t committed = 4096;
  context = {nullptr, entry, argument, fp_control};
  context.fiber = CreateFiberEx(committed, stack.size + room_for_handlers, FIBER_FLAG_FLOAT_SWITCH,
                                start, &context);
  return context.fiber != nullptr;
}

void Win32::destroy(Context& context) { DeleteFiber(context.fiber); }

// Wine's fibers keep neither MXCSR nor the x87 control word, whatever their flags.
void Win32::swap(Context& from, Context& to) {
  const FpControl mine = FpControl::current();
  from.fiber = current_fiber();
  SwitchToFiber(to.fiber);
  mine.install();
}

void Win32::leave(Context&, Context& to) { SwitchToFiber(to.fiber); }

}  // namespace xtc::substrates
