#include <algorithm>

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

struct Field {
  const char* name;
  Word Teb::* value;
};

constexpr Field base{"stack base (gs:0x8)", &Teb::stack_base};
constexpr Field limit{"stack limit (gs:0x10)", &Teb::stack_limit};
constexpr Field deallocation{"deallocation stack (gs:0x1478)", &Teb::deallocation_stack};

void expect_between(const Field& field, Word low, Word high, const Hop& hop, Defects& defects) {
  const Word found = hop.arrival.teb.*field.value;
  if (found >= low && found <= high) return;
  const bool is_others = found == hop.from.departure.teb.*field.value;
  const std::string expected = low == high ? hex(low) : hex(low) + " to " + hex(high);
  defects.add(
      {field.name,
       text("the TEB's %s %s", field.name,
            is_others ? "still describes the other context's stack"
                      : "does not describe the running stack"),
       text("expected %s, found %s; %s", expected.c_str(), hex(found).c_str(), hop.when().c_str()),
       "exceptions and stack probes go by the TEB's description of the stack"});
}

}  // namespace

void inspect_teb(const Hop& hop, Defects& defects) {
  if (!convention().has_teb) return;
  if (!hop.at_entry) {
    for (const Field& field : {base, limit, deallocation}) {
      const Word before = hop.to.departure.teb.*field.value;
      expect_between(field, before, before, hop, defects);
    }
    return;
  }
  // A stack that `make` allocated is only known to lie around the stack pointer.
  constexpr Word largest_stack = 16 << 20;
  const Word sp = hop.arrival.sp;
  const Word bottom =
      hop.to.has_own_stack ? sp - std::min(sp, largest_stack) : hop.to.stack->begin();
  const Word top = hop.to.has_own_stack ? sp + largest_stack : hop.to.stack->end();
  expect_between(base, std::min(sp, top), top, hop, defects);
  expect_between(limit, bottom, sp, hop, defects);
  // It may take in a guard page below the stack.
  expect_between(deallocation, bottom - std::min<Word>(bottom, Fenced::fence_size), sp, hop,
                 defects);
}

CHECK("abi/teb", "On Windows, the TEB describes the stack that is running") {
  if (!convention().has_teb) skip("only Windows has a TEB");
  Rig rig({inspect_teb});
  rig.tour();
  rig.tour({.stack_size = 32 * 1024});
  rig.defects().fail_if_any();
}

}  // namespace xtc::guest::abi
