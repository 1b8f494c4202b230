// Bare contexts in a ring, for the switch/* workloads.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

#include "harness/guest/verdict.hpp"
#include "substrates/substrate.hpp"

namespace xtc::guest {

// Context 0 is the calling thread's; each other one starts in `entry`, with its index as argument.
// Memory is static and kept between runs, so a timed loop neither chases a pointer to find a
// context nor faults a stack in. `Owner` keeps one workload's memory apart from another's.
template <substrates::Substrate S, std::size_t count, class Owner>
class SwitchRing {
 public:
  using Context = typename S::Context;

  explicit SwitchRing(substrates::Entry entry) {
    S::adopt_thread(at(0));
    const auto fp_control = substrates::FpControl::current();
    for (std::size_t i = 1; i < count; ++i) {
      REQUIRE(S::make(at(i), stack(i), entry, reinterpret_cast<void*>(i), fp_control));
    }
  }

  ~SwitchRing() {
    for (std::size_t i = 1; i < count; ++i) S::destroy(at(i));
    S::release_thread(at(0));
  }

  SwitchRing(const SwitchRing&) = delete;
  SwitchRing& operator=(const SwitchRing&) = delete;

  [[gnu::always_inline]] static Context& at(std::size_t index) {
    if constexpr (requires { typename std::integral_constant<std::size_t, S::context_size()>; }) {
      alignas(64) static std::array<Context, count> contexts;
      return contexts[index];
    } else {
      static const std::size_t stride = S::context_size() / sizeof(Context);
      static const auto contexts = std::make_unique<Context[]>(count * stride);
      return contexts[index * stride];
    }
  }

 private:
  // The three spare cache lines keep the stacks' tops from competing for the same cache sets.
  struct alignas(64) StackMemory {
    std::byte bytes[64 * 1024 + 3 * 64];
  };

  static substrates::Stack stack(std::size_t index) {
    if constexpr (S::owns_stacks) {
      return {nullptr, sizeof(StackMemory)};
    } else {
      static const auto stacks = std::make_unique_for_overwrite<StackMemory[]>(count - 1);
      return {stacks[index - 1].bytes, sizeof(StackMemory)};
    }
  }
};

}  // namespace xtc::guest
