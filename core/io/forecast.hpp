// Guesses whether a socket will have bytes again by the loop's next turn.
//
// A busy socket is then simply read, without the poller. That saves the kernel's wake-up, which is
// a quarter of a small transfer on a local socket. A wrong guess costs a failed read and a new
// registration, so one is allowed only for several right ones, and a socket that keeps failing is
// tried ever more rarely.
#pragma once

#include <algorithm>

namespace xtc::core {

class Forecast {
 public:
  // Asked once for each read that has to wait.
  bool expects_bytes() {
    if (credit_ <= 0) ++credit_;
    return credit_ > 0;
  }

  void record(bool was_right) {
    credit_ = was_right ? std::min(credit_ + 1, most_credit) : credit_ - cost_of_error;
    if (credit_ == most_credit) pause_ = shortest_pause;
    if (credit_ > 0) return;
    pause_ = std::min(pause_ * 4, longest_pause);
    credit_ = -pause_;
  }

 private:
  // All are counted in waits.
  static constexpr int shortest_pause = 16;
  static constexpr int longest_pause = 4096;
  static constexpr int cost_of_error = 6;
  static constexpr int most_credit = 2 * cost_of_error;

  int pause_ = shortest_pause;
  int credit_ = -shortest_pause;
};

}  // namespace xtc::core
