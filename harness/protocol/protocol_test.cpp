#include "harness/protocol/protocol.hpp"

#include <gtest/gtest.h>

#include <random>

namespace xtc::protocol {
namespace {

std::string every_byte() {
  std::string text;
  for (int c = 0; c < 256; ++c) text += static_cast<char>(c);
  return text;
}

std::vector<Reply> sample_replies() {
  return {Identity{"asm-lean", {"abi/fp-control"}},
          PollerInfo{"epoll", ""},
          CheckInfo{"fiber/x", "A promise", "abi/fp-control", true, false, true},
          WorkloadInfo{"yield/2", "", "ns", "yield", false, true, false, true},
          Stage{every_byte()},
          ExpectDeath{{"", "100%", ""}},
          Verdict{Status::fail, "two\nlines", {"d8", "d9"}},
          Measurement{1, 2, 3, UINT64_MAX},
          Crash{"SIGSEGV", 8},
          Ended{0, "SIGKILL"}};
}

TEST(Protocol, EveryMessageSurvivesTheTrip) {
  for (const Reply& reply : sample_replies()) EXPECT_EQ(decode_reply(encode(reply)), reply);
  for (const Request& request :
       std::vector<Request>{Describe{}, RunCheck{"a", "", {"b", "c"}, true},
                            RunWorkload{"a", "stackless", "poll", 7, false}}) {
    EXPECT_EQ(decode_request(encode(request)), request);
  }
}

TEST(Protocol, StrayTextBeforeTheMarkerAndCrlfAreIgnored) {
  const Reply reply = Verdict{Status::pass};
  std::string line = "debug: " + encode(reply);
  line.insert(line.size() - 1, "\r");
  EXPECT_EQ(decode_reply(line), reply);
}

TEST(Protocol, AReplyQuotedInAMessageStaysText) {
  const Reply reply = Verdict{Status::fail, encode(Verdict{Status::pass})};
  EXPECT_EQ(decode_reply(encode(reply)), reply);
}

TEST(Protocol, MalformedLinesAreNotReplies) {
  for (const char* line :
       {"", "verdict pass  0", "@xtcbench-1@", "@xtcbench-1@ describe", "@xtcbench-1@ verdict pass",
        "@xtcbench-1@ verdict fine  0", "@xtcbench-1@ verdict pass  0 extra",
        "@xtcbench-1@ verdict pass  18446744073709551615", "@xtcbench-1@ stage %4",
        "@xtcbench-1@ stage %zz", "@xtcbench-1@ crash SIGSEGV -1"}) {
    EXPECT_FALSE(decode_reply(line)) << line;
  }
}

TEST(Protocol, CrashLineIsAnOrdinaryReply) {
  const CrashLine line("SIGBUS", UINT64_MAX);
  EXPECT_EQ(std::string(line.text, line.size), encode(Crash{"SIGBUS", UINT64_MAX}));
  const CrashLine site("SIGILL", 4, CrashLine::Kind::site);
  EXPECT_EQ(std::string(site.text, site.size), encode(CrashSite{"SIGILL", 4}));
}

TEST(Protocol, DamagedLinesAreRefusedOrReadConsistently) {
  std::mt19937 random(1);
  const std::vector<Reply> replies = sample_replies();
  for (int round = 0; round < 20000; ++round) {
    std::string line = encode(replies[random() % replies.size()]);
    line.replace(random() % line.size(), random() % 3, random() % 3, " %09@\n\xff"[random() % 7]);
    if (const auto reply = decode_reply(line)) {
      EXPECT_EQ(decode_reply(encode(*reply)), reply);
    }
  }
}

}  // namespace
}  // namespace xtc::protocol
