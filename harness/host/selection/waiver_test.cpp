#include "harness/host/selection/waiver.hpp"

#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

TEST(Waiver, AListMixesChecksRegistersAndRanges) {
  const auto waivers = read_waivers({"abi/registers:RBX,f30-f31,xmm6-7,abi/fp-control", "rbp"});
  ASSERT_EQ(waivers.size(), 3U);
  EXPECT_EQ(waivers[0].text, "abi/registers:RBX,f30-f31,xmm6-7");
  EXPECT_EQ(waivers[0].check, "abi/registers");
  EXPECT_EQ(waivers[0].registers, (Words{"rbx", "f30", "f31", "xmm6", "xmm7"}));
  EXPECT_EQ(waivers[1].registers, Words{});
  EXPECT_EQ(waivers[2].check, "rbp");
}

// An empty list of registers would waive the whole check.
TEST(Waiver, MalformedRegistersAreRefused) {
  for (const std::string& registers :
       Words{"", "f31-f14", "f1-r3", "f1-", "f*", "f1-f99999999999", std::string(100'000, 'a')}) {
    EXPECT_THAT(error_of([&] { read_waivers({"abi/registers:" + registers}); }),
                testing::StartsWith("2: the waiver"));
  }
}

TEST(Waiver, WhatIsPrintedReadsBackAsTheSameRegisters) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Words registers = {"rbx"};
    for (const std::string file : {"r", "xmm"}) {
      for (int i = 0; i < 32; ++i) {
        if (random() % 4 != 0) registers.push_back(file + std::to_string(i));
      }
    }
    const auto waivers = read_waivers({waiver_for("abi/registers", registers)});
    ASSERT_EQ(waivers.size(), 1U);
    EXPECT_EQ(waivers[0].registers, registers);
  }
}

}  // namespace
}  // namespace xtc::host
