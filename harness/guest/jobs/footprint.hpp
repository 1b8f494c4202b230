// The memory/* job, the same for every runtime: the growth of resident memory while fibers park.
#pragma once

#include <cstdint>

#include "harness/guest/system/system.hpp"
#include "harness/guest/workload.hpp"

namespace xtc::guest {

inline constexpr std::uint64_t parked_fibers = 10'000;

// `Parking` has park(n), which returns when n more fibers wait, and parked(), which they count.
// It is measured once in a process: a second time it would reuse pages that are already resident.
template <class Parking>
void measure_footprint(Run& run) {
  struct Growth {
    Growth() {
      Parking parking;
      parking.park(1);  // pages the code in
      const std::uint64_t before = resident_bytes();
      parking.park(parked_fibers);
      bytes = resident_bytes() - before;
      REQUIRE_EQ(parking.parked(), 1 + parked_fibers);
    }
    std::uint64_t bytes;
  };
  run.report(run.keep<Growth>().bytes, parked_fibers);
}

}  // namespace xtc::guest
