// A loop grows with its tasks and timers, and gives the memory back after a burst.
#include <algorithm>
#include <bit>

#include "core/scheduler/loop.hpp"

namespace xtc::core {
namespace {

constexpr std::size_t least_places = 64;

// What was needed during one period is kept through the next, so a steady load never pays for it.
constexpr std::int64_t shrink_period = 50'000'000;

// Nobody shrinks a loop that is not running, so it keeps no more than this for its next run.
constexpr std::size_t most_spare_between_runs = 1024;

}  // namespace

bool Loop::grow_places() { return resize_places(std::max(places_ * 2, least_places)); }

bool Loop::resize_places(std::size_t places) {
  if (!timers.resize(places)) return false;
  places_ = places;
  return true;
}

std::size_t Loop::surplus() const {
  return std::max(storage_.surplus(), callbacks_.demand().surplus());
}

void Loop::shrink(std::size_t most_spare) {
  storage_.shrink(most_spare);
  callbacks_.shrink(most_spare);
  const std::size_t needed = live() + callbacks_.demand().now() + 2 * surplus();
  if (needed < places_ / 4) resize_places(std::max(std::bit_ceil(needed), least_places));
}

void Loop::shrink_when_due() {
  if (shrink_at_ != never) {
    if (now() < shrink_at_) return;
    shrink(SIZE_MAX);
  }
  shrink_at_ = surplus() > Demand::least_spare ? now() + shrink_period : never;
}

void Loop::shrink_after_run() {
  if (surplus() > most_spare_between_runs) shrink(most_spare_between_runs);
}

}  // namespace xtc::core
