#include "harness/host/measure/benchmark_driver.hpp"

#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

using protocol::Measurement;

// 5 ns an operation, in whole laps of 1,000.
Measurement laps(std::uint64_t asked) {
  const std::uint64_t done = (asked + 999) / 1000 * 1000;
  return {done, done * 5, done * 4};
}

TEST(BenchmarkDriver, CostsArePerOperationDoneAndTheGuestsOwn) {
  const Cost cost = time_batch(laps, 1500);
  EXPECT_NEAR(cost.wall_ns, 5, 1e-9);
  EXPECT_NEAR(cost.cpu_ns, 4, 1e-9);
}

TEST(BenchmarkDriver, CalibrationSurvivesOneDisturbedBatch) {
  int calls = 0;
  const Batch disturbed = [&](std::uint64_t asked) {
    return Measurement{asked, asked * 5 + (calls++ == 1 ? 50'000'000 : 0)};
  };
  EXPECT_NEAR(calibrate(disturbed, 1e-3), 200'000, 1);
}

TEST(BenchmarkDriver, AGuestsFailureReachesTheCaller) {
  const Batch broken = [](std::uint64_t) -> Measurement { throw InputError("gone"); };
  EXPECT_EQ(error_of([&] { calibrate(broken, 1e-3); }), "2: gone");
  EXPECT_NEAR(time_batch(laps, 1000).wall_ns, 5, 1e-9);
}

}  // namespace
}  // namespace xtc::host
