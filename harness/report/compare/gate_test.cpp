// The gate's two rates on simulated noise. ci/measure-gate takes them on a real machine.
#include <cmath>
#include <random>

#include "harness/report/compare/comparison.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

struct Noise {
  double jitter;     // of each sample
  double disturbed;  // the share of samples that a neighbour slows, by up to 2.5 times
  double drift;      // of the clock, between runs
};

class Machine {
 public:
  explicit Machine(Noise noise) : noise_(noise) {}

  // Fifty rows of twenty rounds. The first row is slowed.
  Report run(double slowdown) {
    Report report;
    const double clock = factor(noise_.drift);
    for (int row = 0; row < 50; ++row) {
      Result& result = report.results.emplace_back(timed(std::to_string(row), {}));
      for (int round = 0; round < 20; ++round) {
        const double neighbour = uniform() < noise_.disturbed ? 1 + 1.5 * uniform() : 1;
        result.samples.push_back((row == 0 ? slowdown : 1) * clock * neighbour *
                                 factor(noise_.jitter));
        result.reference_samples.push_back(clock * factor(0.002));
      }
    }
    return report;
  }

  int alarms_in(int comparisons, double slowdown) {
    int alarms = 0;
    for (int i = 0; i < comparisons; ++i) {
      const Report before = run(1);
      alarms += compare(before, run(slowdown), {}).exit_status() == Exit::failed;
    }
    return alarms;
  }

 private:
  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  double factor(double deviation) {
    return std::exp(deviation * std::normal_distribution<double>()(random_));
  }

  Noise noise_;
  std::mt19937 random_{7};
};

TEST(Gate, FalseAlarmsStayWithinOneInAHundredHoweverNoisy) {
  for (const Noise noise : {Noise{0.01, 0, 0.05}, Noise{0.01, 0.3, 0.02}, Noise{0.2, 0.1, 0.02}}) {
    EXPECT_LE(Machine(noise).alarms_in(400, 1), 4) << noise.jitter << ' ' << noise.disturbed;
  }
}

TEST(Gate, TenPercentIsCaughtNineTimesInTen) {
  for (const Noise noise : {Noise{0.01, 0, 0.02}, Noise{0.01, 0.2, 0.02}, Noise{0.02, 0.1, 0.01}}) {
    EXPECT_GE(Machine(noise).alarms_in(100, 1.1), 90) << noise.jitter << ' ' << noise.disturbed;
  }
}

}  // namespace
}  // namespace xtc::report
