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
  places_ = std::min(places_, places);  // in case only one of the two succeeds
  if (!ready.resize(places) || !timers.resize(places)) return false;
  places_ = places;
  return true;
}

void Loop::shrink(std::size_t most_spare) {
  const auto spare = [&](std::size_t below_peak) {
    return std::clamp(below_peak, least_spare, most_spare);
  };
  const std::size_t spare_tasks = spare(storage_.tasks().below_peak());
  const std::size_t spare_callbacks = spare(callbacks_.below_peak());
  storage_.shrink(spare_tasks);
  callbacks_.shrink(spare_callbacks);
  const std::size_t needed = live() + callbacks_.live() + spare_tasks + spare_callbacks;
  if (needed < places_ / 4) resize_places(std::bit_ceil(needed));
}

void Loop::shrink_when_due() {
  if (shrink_at_ != never) {
    if (now() < shrink_at_) return;
    shrink(SIZE_MAX);
  }
  shrink_at_ = is_oversized(least_spare) ? now() + shrink_period : never;
}

void Loop::shrink_after_run() {
  if (is_oversized(most_spare_between_runs)) shrink(most_spare_between_runs);
}

}  // namespace xtc::core
