// The parts of the contract that the ABI checks do not reach. Built once per substrate.
#include <gtest/gtest.h>

#include <cfenv>
#include <vector>

#include "substrates/selected.hpp"

namespace xtc::substrates {
namespace {

class SubstrateTest : public testing::Test {
 protected:
  void SetUp() override { Selected::adopt_thread(thread_); }

  void TearDown() override {
    Selected::destroy(fiber_);
    Selected::release_thread(thread_);
    std::fesetenv(FE_DFL_ENV);
  }

  template <void (*body)(SubstrateTest&)>
  void make(FpControl fp_control = FpControl::current()) {
    const Entry entry = [](void* argument) {
      auto& test = *static_cast<SubstrateTest*>(argument);
      body(test);
      Selected::leave(test.fiber_, test.thread_);
    };
    ASSERT_TRUE(Selected::make(fiber_, {stack_, sizeof stack_}, entry, this, fp_control));
  }

  void resume() { Selected::swap(thread_, fiber_); }
  void suspend() { Selected::swap(fiber_, thread_); }

  static FpControl rounding(int mode) {
    const int before = std::fegetround();
    std::fesetround(mode);
    const FpControl control = FpControl::current();
    std::fesetround(before);
    return control;
  }

  static void log_around_a_suspension(SubstrateTest& test) {
    test.log_.push_back(1);
    test.suspend();
    test.log_.push_back(3);
  }

  static void log_rounding_then_change_it(SubstrateTest& test) {
    test.log_.push_back(std::fegetround());
    std::fesetround(FE_DOWNWARD);
  }

  static void divide_inexactly(SubstrateTest&) {
    fedisableexcept(FE_ALL_EXCEPT);
    volatile long double third = 1;
    third = third / 3;
  }

  Selected::Context thread_;
  Selected::Context fiber_;
  alignas(16) std::byte stack_[64 * 1024];
  std::vector<int> log_;
};

TEST_F(SubstrateTest, AContextAndItsStackCanBeReusedAfterLeave) {
  for (int round = 0; round < 2; ++round) {
    if (round > 0) Selected::destroy(fiber_);
    make<log_around_a_suspension>();
    resume();
    log_.push_back(2);
    resume();
  }
  EXPECT_EQ(log_, (std::vector{1, 2, 3, 1, 2, 3}));
}

TEST_F(SubstrateTest, MakeAndLeaveCarryFpControlOnlyIfItIsGuaranteed) {
  constexpr bool kept = Selected::guarantees.fp_control;
  make<log_rounding_then_change_it>(rounding(FE_UPWARD));
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  resume();
  EXPECT_EQ(log_, std::vector{kept ? FE_UPWARD : FE_TONEAREST});
  EXPECT_EQ(std::fegetround(), kept ? FE_TONEAREST : FE_DOWNWARD);
}

// The x87 would deliver the fiber's masked exception at this thread's next instruction.
TEST_F(SubstrateTest, AnotherContextsFlagsDoNotTrapHere) {
  make<divide_inexactly>();
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INEXACT);
  resume();
  volatile long double exact = 1;
  exact = exact + 1;
  fedisableexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(exact, 2);
}

}  // namespace
}  // namespace xtc::substrates
