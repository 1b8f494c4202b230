#include "core/io/forecast.hpp"

#include <gtest/gtest.h>

namespace xtc::core {
namespace {

struct Score {
  int right = 0;
  int wrong = 0;
};

// `has_bytes(wait)` says whether a guess at that wait would be right.
Score play(Forecast& forecast, int waits, auto has_bytes) {
  Score score;
  for (int wait = 0; wait < waits; ++wait) {
    if (!forecast.expects_bytes()) continue;
    const bool right = has_bytes(wait);
    forecast.record(right);
    ++(right ? score.right : score.wrong);
  }
  return score;
}

TEST(Forecast, AShortConnectionIsNeverGuessedAt) {
  Forecast forecast;
  EXPECT_EQ(play(forecast, 16, [](int) { return true; }).right, 0);
}

TEST(Forecast, ABusySocketStaysOffThePollerThroughAnOccasionalGap) {
  Forecast forecast;
  const Score score = play(forecast, 10'016, [](int wait) { return wait % 100 != 99; });
  EXPECT_EQ(score.right + score.wrong, 10'000);
}

TEST(Forecast, ASocketThatIsSeldomReadyIsSeldomGuessedAt) {
  for (const int period : {1, 2, 3, 5}) {
    Forecast forecast;
    const Score score = play(forecast, 100'000, [&](int wait) { return wait % period != 0; });
    EXPECT_LT(score.wrong, 100) << "with a gap in every " << period;
  }
}

TEST(Forecast, ASocketThatTurnsBusyIsNoticed) {
  Forecast forecast;
  play(forecast, 100'000, [](int) { return false; });
  EXPECT_GT(play(forecast, 10'000, [](int) { return true; }).right, 5000);
}

}  // namespace
}  // namespace xtc::core
