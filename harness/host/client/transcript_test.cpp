#include "harness/host/client/transcript.hpp"

#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

using namespace protocol;
using testing::AllOf;
using testing::HasSubstr;

std::string line(const Reply& reply) { return encode(reply); }

Transcript read(std::string output, std::string errors = "") {
  Transcript transcript;
  transcript.take_output(output);
  transcript.take_errors(errors);
  return transcript;
}

std::string judged(const Transcript& transcript) {
  const Verdict verdict = judge_check(transcript);
  return std::string(name_of(verdict.status)) + ": " + verdict.message;
}

const std::string passed = line(Verdict{Status::pass});
const std::string ended = line(Ended{});

TEST(Transcript, APassNeedsAVerdictAndACleanEnd) {
  EXPECT_EQ(judged(read(passed + ended)), "pass: ");
  EXPECT_EQ(judged(read(ended)), "fail: exited with status 0 before it had finished");
  EXPECT_EQ(judged(read(passed + line(Ended{66}), "a data race\n")),
            "fail: exited with status 66 after it had finished\nit printed: a data race");
  EXPECT_THAT(judged(read(passed + line(Crash{"SIGBUS"}) + ended)), HasSubstr("fail: crashed"));
  Transcript hung = read(passed);
  hung.hung_after = std::chrono::seconds(10);
  EXPECT_EQ(judged(hung), "fail: hung: timed out after 10 s");
}

TEST(Transcript, ACrashGivesItsSignalAddressAndStage) {
  EXPECT_EQ(judged(read(line(Stage{"entering"}) + line(Crash{"SIGSEGV", 16}) + line(Ended{139}))),
            "fail: crashed with SIGSEGV at address 0x10 (entering)");
}

TEST(Transcript, AFindingOutranksWhateverFollows) {
  const std::string lost = line(Verdict{Status::fail, "d9 was lost", {"d9"}});
  EXPECT_EQ(judge_check(read(lost + line(Crash{"SIGBUS"}))).lost, Words{"d9"});
  EXPECT_EQ(judged(read(lost + passed + ended)), "fail: d9 was lost");
}

TEST(Transcript, AnAnnouncedDeathPassesOnlyWithItsLastWords) {
  const std::string death = line(ExpectDeath{{"stack overflow"}}) + line(Ended{134});
  EXPECT_EQ(judged(read(death, "xtc: stack overflow in a fiber\n")), "pass: ");
  EXPECT_THAT(judged(read(death)), AllOf(HasSubstr("fail"), HasSubstr("without saying")));
}

TEST(Transcript, StrayOutputIsNoReply) {
  EXPECT_EQ(judged(read("debug\r\nno newline" + passed + ended)), "pass: ");
  EXPECT_THAT(judged(read("pass\nverdict pass\n" + ended)), HasSubstr("fail"));
}

TEST(Transcript, AFloodFailsWithOrWithoutNewlines) {
  for (const char filler : {'x', '\n'}) {
    const Transcript transcript = read(passed + ended + std::string(5 << 20, filler));
    EXPECT_THAT(judged(transcript), HasSubstr("fail: flooded"));
    EXPECT_LT(judged(transcript).size(), 300U);
  }
}

TEST(Transcript, FuzzedFailuresNeverPassHoweverTheyAreCut) {
  const std::string failing = line(Stage{"a b"}) + line(Verdict{Status::fail, "x\ny", {"r1"}}) +
                              line(Measurement{1, 2, 3, 4}) + line(Crash{"SIGILL", 4}) +
                              line(Ended{132});
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string text = mutated(failing, random);
    Transcript in_pieces;
    std::string buffer;
    for (std::size_t at = 0, size; at < text.size(); at += size) {
      size = 1 + random() % 40;
      buffer += text.substr(at, size);
      in_pieces.take_output(buffer);
    }
    ASSERT_EQ(in_pieces.replies, read(text).replies) << text;
    ASSERT_NE(judge_check(in_pieces).status, Status::pass) << text;
  }
}

}  // namespace
}  // namespace xtc::host
