#include "core/base/spin_lock.hpp"

#include <chrono>
#include <thread>

namespace xtc::core {

void Backoff::pause() {
  constexpr unsigned spins = 8;
  constexpr unsigned yields = 64;
  if (++pauses_ > spins + yields) return std::this_thread::sleep_for(std::chrono::microseconds(50));
  if (pauses_ > spins) return std::this_thread::yield();
  for (unsigned i = 0; i < 4 * pauses_; ++i) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#else
    asm volatile("");
#endif
  }
}

void SpinLock::lock_contended() {
  Backoff backoff;
  do {
    backoff.pause();
  } while (locked_.load(std::memory_order_relaxed) != 0 || !try_lock());
}

}  // namespace xtc::core
