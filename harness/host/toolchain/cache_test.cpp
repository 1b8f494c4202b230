#include "harness/host/toolchain/cache.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "harness/host/system/scratch.hpp"

namespace xtc::host {
namespace {

TEST(Cache, ABuildRemovesOnlyEntriesThatHaveGoneUnusedForWeeks) {
  Scratch scratch;
  setenv("XDG_CACHE_HOME", scratch.new_folder().c_str(), 1);
  const auto use = [&](const std::string& name) {
    return cached(name, [&] { return scratch.new_folder(); }).parent_path();
  };
  const auto recent = use("recent"), stale = use("stale"), used_again = use("used-again");
  for (const auto& entry : {stale, used_again}) {
    last_write_time(entry, last_write_time(entry) - std::chrono::days(15));
  }
  use("used-again");
  use("new");
  EXPECT_TRUE(exists(recent));
  EXPECT_TRUE(exists(used_again));
  EXPECT_FALSE(exists(stale));
}

}  // namespace
}  // namespace xtc::host
