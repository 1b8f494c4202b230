#include "harness/host/measure/instructions.hpp"

#include <gtest/gtest.h>

namespace xtc::host {
namespace {

TEST(TraceCounter, CountsUpToTheLastLookAtTheClock) {
  const std::string step = "Trace 0: 0x7f00 [0/400000/0/0] main\n";
  std::string log = step + step + "12 clock_gettime(CLOCK_MONOTONIC,0x1) = 0\n" + step +
                    "hello\n12 clock_gettime64(2,0x1) = 0\n" + step + "12 write(1,0x2,9) = 9\nTra";
  TraceCounter counter;
  EXPECT_EQ(counter.take(log), "hello\n");
  EXPECT_EQ(counter.instructions(), 3U);
  EXPECT_EQ(log, "Tra");
}

}  // namespace
}  // namespace xtc::host
