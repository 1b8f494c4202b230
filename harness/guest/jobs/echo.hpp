// echo/*: 64-byte round trips over local socket pairs, with both ends of each in one loop.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "harness/guest/workload.hpp"

namespace xtc::guest {

inline constexpr std::size_t echo_size = 64;
// Larger than a message, as a real server's is: a full buffer would make a runtime read again.
using EchoBuffer = std::array<char, 1024>;

// A client's side of the game. Each message carries its number, which must come back.
class Rally {
 public:
  void begin(std::uint64_t rounds) { last_ = returned_ + rounds; }
  bool is_over() const { return returned_ == last_; }
  std::uint64_t returned() const { return returned_; }

  std::span<char> serve() {
    std::memcpy(message_.data(), &returned_, sizeof returned_);
    return message_;
  }
  // So small a message is not split on a local socket.
  void take(const char* reply, std::size_t size) {
    REQUIRE_EQ(size, echo_size);
    REQUIRE(std::memcmp(reply, message_.data(), echo_size) == 0);
    ++returned_;
  }

 private:
  std::array<char, echo_size> message_{};
  std::uint64_t returned_ = 0;
  std::uint64_t last_ = 0;
};

// Court(pairs, more...) has `pairs`, each with a `rally`, and a play() that ends when all are over.
template <class Court, class... More>
void time_echo(Run& run, std::size_t pairs, More... more) {
  Court& court = run.keep<Court>(pairs, more...);
  const auto play = [&court](std::uint64_t rounds) {
    std::uint64_t before = 0;
    for (auto& pair : court.pairs) {
      before += pair.rally.returned();
      pair.rally.begin(rounds);
    }
    court.play();
    std::uint64_t after = 0;
    for (const auto& pair : court.pairs) after += pair.rally.returned();
    return after - before;
  };
  play(2);
  const std::uint64_t rounds = run.rounds_of(pairs);
  run.start();
  const std::uint64_t done = play(rounds);
  run.stop(done);
  REQUIRE_EQ(done, rounds * pairs);
}

}  // namespace xtc::guest
