// Boost.Context at its fastest: the bare assembly routines, without the fiber class above them.
#include <boost/context/detail/fcontext.hpp>
#include <iterator>

#include "harness/guest/workloads/switch.hpp"
#include "substrates/foreign/fcontext_adapter.hpp"

namespace xtc::guest {
namespace {

namespace fcontext = boost::context::detail;
using BoostContext = substrates::FcontextAdapter<fcontext::transfer_t, fcontext::make_fcontext,
                                                 fcontext::jump_fcontext>;

}  // namespace

// Between two contexts the handle can stay in a register, so the adapter's stores are left out.
template <>
struct SwitchPingPong<BoostContext> {
  static inline std::size_t turns;

  [[gnu::aligned(64)]] static void partner(fcontext::transfer_t from) {
    for (;;) {
      from = fcontext::jump_fcontext(from.fctx, nullptr);
      ++turns;
    }
  }

  [[gnu::noinline, gnu::aligned(64)]] static fcontext::fcontext_t play(fcontext::fcontext_t other,
                                                                       std::size_t trips) {
    do other = fcontext::jump_fcontext(other, nullptr).fctx;
    while (--trips != 0);
    return other;
  }

  static void time(Run& run) {
    alignas(64) static std::byte stack[64 << 10];
    const auto trips = static_cast<std::size_t>(run.rounds_of(2));
    auto* other = play(fcontext::make_fcontext(std::end(stack), sizeof stack, partner), 1);
    turns = 0;
    run.start();
    play(other, trips);
    run.stop(std::uint64_t{trips} * 2);
    REQUIRE_EQ(turns, trips);
  }
};

namespace {

[[maybe_unused]] const bool added = add_switch_workloads<BoostContext>("boost-context");

}  // namespace
}  // namespace xtc::guest
