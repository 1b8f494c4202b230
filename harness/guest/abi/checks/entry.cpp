#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

void inspect_alignment(const Hop& hop, Defects& defects) {
  if (const auto defect = misaligned_entry(convention().stack, hop.arrival.sp))
    defects.add(*defect);
}

void inspect_first_frame(const Hop& hop, Defects& defects) {
  const StackRules& rules = convention().stack;
  const Fenced& stack = *hop.to.stack;
  const Word sp = callers_sp(hop.arrival);
  const std::string where =
      text("it starts at %s, on the stack %s to %s", hex(sp - rules.return_address).c_str(),
           hex(stack.begin()).c_str(), hex(stack.end()).c_str());
  if (sp > stack.end()) {
    defects.add({"first frame", "the entry function starts above the top of its stack", where});
  } else if (sp < stack.begin() + Fenced::fence_size) {
    defects.add({"first frame", "the entry function starts at the bottom of its stack", where,
                 "a stack grows downward"});
  } else if (sp + rules.callee_area > stack.end()) {
    defects.add(
        {"first frame",
         text("the entry function's %s lies above the top of its stack", rules.callee_area_name),
         where,
         text("a caller provides %u bytes of %s, which the callee may write",
              static_cast<unsigned>(rules.callee_area), rules.callee_area_name)});
  }
}

void inspect_inputs(const Hop& hop, Defects& defects) {
  if (hop.handover && hop.handover->found != hop.handover->expected) {
    defects.add({"argument", "the entry function got a wrong argument",
                 hop.mismatch(hop.handover->expected, hop.handover->found)});
  }
  const char* name = convention().entry_register;
  const bool is_toc = convention().has_function_descriptors;
  const Word expected = is_toc ? at<Word>(hop.to.entry + sizeof(Word)) : hop.to.entry;
  if (name != nullptr && hop.arrival.entry_register != expected) {
    defects.add({"entry register",
                 text("%s does not hold the entry function's %s", name, is_toc ? "TOC" : "address"),
                 hop.mismatch(expected, hop.arrival.entry_register),
                 text("a function called through a pointer finds its globals from %s", name)});
  }
}

Defects tour_of(const FiberPlan& plan) {
  Rig rig({inspect_entry});
  rig.tour(plan);
  rig.inspect_fences();
  return rig.defects();
}

struct AlignmentWatch final : StepObserver {
  bool on_step(const Step& step) override {
    const bool misaligned = step.sp % convention().stack.alignment != 0;
    if (misaligned && culprit == 0 && convention().needs_aligned_sp(step.pc)) culprit = step.pc;
    return false;
  }

  Word culprit = 0;
};

void check_alignment_within_switch() {
  AlignmentWatch watch;
  Rig({}, &watch).tour();
  if (watch.culprit == 0) return;
  fail(
      text("%s goes through a misaligned stack pointer, which QEMU allows but hardware answers "
           "with SIGBUS. %s: whenever it is used to reach memory, the stack pointer is 0 mod %u",
           describe_code(watch.culprit).c_str(), convention().document,
           static_cast<unsigned>(convention().stack.alignment)));
}

}  // namespace

void inspect_entry(const Hop& hop, Defects& defects) {
  if (!hop.at_entry) return;
  inspect_alignment(hop, defects);
  if (!subject::owns_stacks) inspect_first_frame(hop, defects);
  inspect_inputs(hop, defects);
  inspect_flags(hop, defects);
}

CHECK("abi/entry", "A new context starts as a called function does, inside its own stack") {
  constexpr std::size_t usual = FiberPlan{}.stack_size;
  tour_of({.stack_size = usual}).fail_if_any();
  tour_of({.stack_size = usual / 2 + 16}).fail_if_any();
  tour_of({.stack_size = 4 * usual, .stack_skew = 48}).fail_if_any();
  if (convention().needs_aligned_sp != nullptr) check_alignment_within_switch();

  for (const std::size_t excess : {8, 4, 1}) {
    const Defects defects = tour_of({.stack_size = usual + excess});
    if (defects.empty()) continue;
    warn(text("make relies on an aligned stack; with a top that is %zu mod 16, %s", excess,
              defects.explain().c_str()));
    return;
  }
}

}  // namespace xtc::guest::abi
