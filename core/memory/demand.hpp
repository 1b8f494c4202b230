// How much of a pool is in use, and how much was lately. It decides what a pool keeps in reserve.
#pragma once

#include <algorithm>
#include <cstddef>

namespace xtc::core {

class Demand {
 public:
  // Too little to be worth giving back.
  static constexpr std::size_t least_spare = 32;

  std::size_t now() const { return now_; }
  void rise() { peak_ = std::max(peak_, ++now_); }
  void fall() { --now_; }

  // How many more than are in use the pool may be holding on to.
  std::size_t surplus() const { return std::max(peak_, kept_) - now_; }

  // Starts a new period. Gives the spares to keep through it: enough for the last period's peak.
  std::size_t end_period(std::size_t most_spare) {
    const std::size_t spare = std::clamp(peak_ - now_, least_spare, most_spare);
    kept_ = now_ + spare;
    peak_ = now_;
    return spare;
  }

 private:
  std::size_t now_ = 0;
  std::size_t peak_ = 0;  // in this period
  std::size_t kept_ = 0;  // at its start
};

}  // namespace xtc::core
