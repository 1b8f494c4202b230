#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

// BTI is enforced a page at a time, and the pages of a switch hold other code too. So the switch
// is single-stepped instead, and each branch is held against the rule.
struct LandingPads final : StepObserver {
  bool on_step(const Step& step) override {
    if (previous != 0 && stray_branch == 0 && convention().misses_landing_pad(previous, step.pc)) {
      stray_branch = previous;
    }
    previous = is_in_probe(step.pc) ? 0 : step.pc;
    return false;
  }

  Word previous = 0;
  Word stray_branch = 0;
};

}  // namespace

CHECK("abi/hardening", "The switch needs no executable stack, and survives branch protection") {
#if defined(__mips__) && defined(__GLIBC__)
  skip("glibc itself asks for an executable stack on MIPS");
#endif
  const std::optional<bool> executable = stack_is_executable();
  if (!executable) skip("this target has neither executable-stack notes nor BTI");

  LandingPads pads;
  Rig rig({}, convention().misses_landing_pad != nullptr ? &pads : nullptr);
  rig.tour();
  rig.defects().fail_if_any();

  if (*executable) {
    warn(
        "an object asks for an executable stack; end each assembly file with .section "
        ".note.GNU-stack,\"\",%progbits");
  }
  if (pads.stray_branch != 0) {
    warn(
        text("it would fault under BTI: the `br` at %s leads to no landing pad. Resume with `ret`, "
             "and enter with `blr`",
             describe_code(pads.stray_branch).c_str()));
  }
}

}  // namespace xtc::guest::abi
