// Where C++ exceptions meet the runtime.
#pragma once

#include <cstdint>

namespace xtc::core {

// The C++ runtime's per-thread record of exceptions in flight (Itanium C++ ABI, 2.2.2).
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;
#if defined(__arm__) && defined(__ARM_EABI__)
  void* propagating = nullptr;
  bool empty() const { return caught == nullptr && uncaught == 0 && propagating == nullptr; }
#else
  bool empty() const { return (reinterpret_cast<std::uintptr_t>(caught) | uncaught) == 0; }
#endif

  static ExceptionState& of_this_thread();
};

// Called in a handler. Says on standard error what left `where`, unless it is a cancel.
void report_exception(const char* where) noexcept;

// For misuse that cannot be answered with an error. Says why on standard error, and aborts.
[[noreturn]] void die(const char* cause) noexcept;

// Calls user code that must not take the loop down. False if it threw.
template <class F>
[[gnu::always_inline]] inline bool call_contained(const char* where, F function) {
  try {
    function();
    return true;
  } catch (...) {
    report_exception(where);
    return false;
  }
}

}  // namespace xtc::core
