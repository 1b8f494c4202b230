#include "core/base/spin_lock.hpp"

#include <chrono>
#include <thread>

namespace xtc::core {

void relax(unsigned pauses) {
  for (unsigned i = 0; i < pauses; ++i) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#else
    asm volatile("");
#endif
  }
}

void Backoff::pause() {
  constexpr unsigned spins = 8;
  constexpr unsigned yields = 64;
  if (++pauses_ > spins + yields) return std::this_thread::sleep_for(std::chrono::microseconds(50));
  if (pauses_ > spins) return std::this_thread::yield();
  relax(4 * pauses_);
}

void SpinLock::lock_contended(unsigned pauses) {
  relax(pauses);
  Backoff backoff;
  do {
    backoff.pause();
  } while (locked_.load(std::memory_order_relaxed) != 0 || !try_lock());
}

}  // namespace xtc::core
