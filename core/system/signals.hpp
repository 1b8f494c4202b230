// Catches signals and counts them. One file per system implements this.
#pragma once

#include <atomic>
#include <bitset>

namespace xtc::core::signals {

inline constexpr int largest = 128;
// How many of each have come and not been taken.
inline std::atomic<unsigned> arrived[largest + 1];
// How often the set of caught signals has changed.
inline std::atomic<unsigned> changes{0};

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

// While it lives, one of the library's threads takes the signals that are being caught. `raise`
// addresses its own thread, so it would otherwise be lost there. Those that the program blocks stay
// blocked, as in its own threads, unless the thread is to take them `even_if_blocked`.
class Admission {
 public:
  explicit Admission(bool even_if_blocked = false) : even_if_blocked_(even_if_blocked) { update(); }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission();

  // Whether start_catching or stop_catching has changed anything since the last update.
  bool is_outdated() const { return changes != changes_seen_; }
  void update() {
    if (is_outdated()) follow_changes();
  }

 private:
  void follow_changes();

  bool even_if_blocked_;
  unsigned changes_seen_ = 0;
  std::bitset<largest + 1> admitted_;
};

// A forked child has its parent's handlers, but not the thread behind them.
void reset_in_child();

}  // namespace xtc::core::signals
