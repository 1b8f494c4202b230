// Catches signals and counts them. One file per system implements this.
#pragma once

#include <atomic>

namespace xtc::core::signals {

inline constexpr int largest = 128;
// How many of each have come and not been taken.
inline std::atomic<unsigned> arrived[largest + 1];

inline bool is_pending(int number) { return arrived[number] != 0; }
inline bool take(int number) {
  for (unsigned count = arrived[number]; count != 0;) {
    if (arrived[number].compare_exchange_weak(count, count - 1)) return true;
  }
  return false;
}

bool can_be_caught(int number);

// One thread at a time may call these two, which are harmless when repeated. After each arrival
// `announce` is called, on some thread where it may take locks.
int start_catching(int number, void (*announce)());
int stop_catching(int number);

// A forked child has its parent's handlers, but not the thread behind them.
void reset_in_child();

}  // namespace xtc::core::signals
