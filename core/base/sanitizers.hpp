// What AddressSanitizer and ThreadSanitizer must be told about fibers.
//
// Their entry points are weak references, so one build of the library serves programs with and
// without them.
#pragma once

#include <cstddef>

#ifdef __ELF__
#define XTC_SANITIZER_HOOK(result, name, ...) extern "C" [[gnu::weak]] result name(__VA_ARGS__)
#else
#define XTC_SANITIZER_HOOK(result, name, ...) inline result (*const name)(__VA_ARGS__) = nullptr
#endif

XTC_SANITIZER_HOOK(void, __sanitizer_start_switch_fiber, void**, const void*, std::size_t);
XTC_SANITIZER_HOOK(void, __sanitizer_finish_switch_fiber, void*, const void**, std::size_t*);
XTC_SANITIZER_HOOK(void, __asan_unpoison_memory_region, const volatile void*, std::size_t);
XTC_SANITIZER_HOOK(void*, __tsan_get_current_fiber);
XTC_SANITIZER_HOOK(void*, __tsan_create_fiber, unsigned);
XTC_SANITIZER_HOOK(void, __tsan_destroy_fiber, void*);
XTC_SANITIZER_HOOK(void, __tsan_switch_to_fiber, void*, unsigned);
XTC_SANITIZER_HOOK(void, __tsan_acquire, void*);
XTC_SANITIZER_HOOK(void, __tsan_release, void*);

#undef XTC_SANITIZER_HOOK

namespace xtc::core::sanitizers {

inline bool address() { return __asan_unpoison_memory_region != nullptr; }
inline bool thread() { return __tsan_switch_to_fiber != nullptr; }
inline bool any() { return address() || thread(); }

// A stack as the sanitizers know it.
struct StackInfo {
  const void* base = nullptr;
  std::size_t size = 0;
  void* tsan_fiber = nullptr;
};

inline void* current_fiber() { return thread() ? __tsan_get_current_fiber() : nullptr; }
inline void* create_fiber() { return thread() ? __tsan_create_fiber(0) : nullptr; }

// The frames that never returned would leave their poison for the stack's next fiber.
inline void destroy_fiber(const StackInfo& stack) {
  if (address()) __asan_unpoison_memory_region(stack.base, stack.size);
  if (thread()) __tsan_destroy_fiber(stack.tsan_fiber);
}

// Comes right before a switch, in the same function. `fake_stack` is null on a fiber's last switch.
[[gnu::always_inline]] inline void depart(void** fake_stack, const StackInfo& to) {
  if (address()) __sanitizer_start_switch_fiber(fake_stack, to.base, to.size);
  if (thread()) __tsan_switch_to_fiber(to.tsan_fiber, 0);
}

// Comes right after, and learns the bounds of the stack that was left.
inline void arrive(void* fake_stack, StackInfo& from) {
  if (address()) __sanitizer_finish_switch_fiber(fake_stack, &from.base, &from.size);
}

// ThreadSanitizer cannot see the atomics of a library that was built without it.
inline void release(void* channel) {
  if (thread()) __tsan_release(channel);
}
inline void acquire(void* channel) {
  if (thread()) __tsan_acquire(channel);
}

}  // namespace xtc::core::sanitizers
