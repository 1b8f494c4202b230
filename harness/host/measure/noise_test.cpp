#include "harness/host/measure/noise.hpp"

#include <gmock/gmock.h>

namespace xtc::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Noise, EachWarningSaysWhatToDo) {
  report::Context machine;
  machine.num_cpus = 2;
  EXPECT_THAT(machine_warnings(machine, 0.1), ElementsAre());
  machine.cpu_scaling_enabled = true;
  EXPECT_THAT(machine_warnings(machine, 1),
              ElementsAre(HasSubstr("Stop them"), HasSubstr("cpupower")));

  report::Result result;
  result.samples = {5, 5, 5, 5, 5, 5, 5, 5, 5, 50};
  EXPECT_EQ(outlier_warning({result}), std::nullopt);
  result.samples.front() = 40;
  EXPECT_THAT(outlier_warning({result}).value_or(""), HasSubstr("--rounds"));
}

}  // namespace
}  // namespace xtc::host
