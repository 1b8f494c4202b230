// The switch/* workloads, written once for every substrate and for the peer. An operation is one
// switch, so a round trip is two. The other contexts count their turns, as proof of the work.
#pragma once

#include <cstdint>

#include "harness/guest/workload.hpp"
#include "harness/guest/workloads/switch_live.hpp"
#include "harness/guest/workloads/switch_ring.hpp"

namespace xtc::guest {

template <class S>
struct SwitchPingPong {
  using Ring = SwitchRing<S, 2, SwitchPingPong>;
  static inline std::size_t turns;

  [[gnu::aligned(64)]] static void partner(void*) {
    for (;;) {
      S::swap(Ring::at(1), Ring::at(0));
      ++turns;
    }
  }

  [[gnu::noinline, gnu::aligned(64)]] static void play(std::size_t trips) {
    do S::swap(Ring::at(0), Ring::at(1));
    while (--trips != 0);
  }

  static void time(Run& run) {
    const Ring ring(partner);
    const auto trips = static_cast<std::size_t>(run.rounds_of(2));
    play(1);
    turns = 0;
    run.start();
    play(trips);
    run.stop(std::uint64_t{trips} * 2);
    REQUIRE_EQ(turns, trips);
  }
};

// As in a scheduler, whose turn it is comes from shared state. Each member adds a value of its own,
// which it can only have kept in its registers or on its stack.
template <class S, std::size_t count>
struct SwitchRound {
  using Ring = SwitchRing<S, count, SwitchRound>;
  static inline std::size_t running;
  static inline std::size_t checksum;

  [[gnu::always_inline]] static void pass_on() {
    const std::size_t self = running;
    running = self + 1 == count ? 0 : self + 1;
    S::swap(Ring::at(self), Ring::at(running));
  }

  [[gnu::aligned(64)]] static void member(void* index) {
    for (;;) {
      checksum += reinterpret_cast<std::size_t>(index);
      pass_on();
    }
  }

  static void time(Run& run) {
    const Ring ring(member);
    const auto laps = static_cast<std::size_t>(run.rounds_of(count));
    pass_on();
    checksum = 0;
    run.start();
    for (std::size_t lap = 0; lap < laps; ++lap) pass_on();
    run.stop(std::uint64_t{laps} * count);
    REQUIRE_EQ(checksum, laps * (count * (count - 1) / 2));
  }
};

template <class S>
struct SwitchLive {
  using Ring = SwitchRing<S, 2, SwitchLive>;
  // Static, to leave the registers to the live values.
  static inline std::size_t turns_left[2];
  static inline bool intact[2];

  template <std::size_t self>
  [[gnu::noinline, gnu::aligned(64)]] static void play() {
    intact[self] = with_live_registers(1000 * (self + 1), []() __attribute__((always_inline)) {
      S::swap(Ring::at(self), Ring::at(1 - self));
      return --turns_left[self] != 0;
    });
  }

  static void partner(void*) {
    play<1>();
    S::leave(Ring::at(1), Ring::at(0));
  }

  static void time(Run& run) {
    const Ring ring(partner);
    const auto trips = static_cast<std::size_t>(run.rounds_of(2));
    turns_left[0] = turns_left[1] = trips;
    intact[1] = false;
    S::swap(Ring::at(0), Ring::at(1));
    run.start();
    play<0>();
    run.stop(std::uint64_t{trips} * 2);
    REQUIRE(intact[0] && intact[1]);
  }
};

// Each context has its own chain of functions, so after a switch the return predictor holds the
// other's call sites, as in a real program.
template <class S>
struct SwitchDeep {
  using Ring = SwitchRing<S, 2, SwitchDeep>;
  static constexpr std::size_t depth = 8;
  static inline std::size_t returns[2];

  template <std::size_t self, std::size_t calls = depth>
  [[gnu::noinline]] static std::size_t descend() {
    std::size_t below = 0;
    if constexpr (calls == 1) {
      S::swap(Ring::at(self), Ring::at(1 - self));
    } else {
      below = descend<self, calls - 1>();
    }
    asm volatile("" : "+r"(below));
    return below + 1;
  }

  static void partner(void*) {
    for (;;) {
      const std::size_t levels = descend<1>();
      returns[1] += levels;
    }
  }

  static void time(Run& run) {
    const Ring ring(partner);
    const auto trips = static_cast<std::size_t>(run.rounds_of(2));
    descend<0>();
    returns[0] = returns[1] = 0;
    run.start();
    for (std::size_t trip = 0; trip < trips; ++trip) returns[0] += descend<0>();
    run.stop(std::uint64_t{trips} * 2);
    REQUIRE_EQ(returns[0], trips * depth);
    REQUIRE_EQ(returns[1], trips * depth);
  }
};

// `peer` is empty for the guest's own substrate.
template <class S>
bool add_switch_workloads(const char* peer = "") noexcept {
  const auto add = [peer](const char* name, void (*body)(Run&)) {
    return add_workload(
        {.body = body, .name = name, .substrate = peer, .per = "switch", .deterministic = true});
  };
  return add("switch/ping-pong", SwitchPingPong<S>::time) &&
         add("switch/ring/1000", SwitchRound<S, 1000>::time) &&
         add("switch/live", SwitchLive<S>::time) && add("switch/deep", SwitchDeep<S>::time);
}

}  // namespace xtc::guest
