#include <cxxabi.h>

#include <cstdlib>

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/abi/glue/first_functions.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

constexpr std::size_t usual_size = FiberPlan{}.stack_size;

// A function that starts on a new stack: the entry function, or glue on the way to it.
struct Start {
  std::string who;
  Word sp;  // the register, with any bias
  std::optional<Word> entry_register;
  Word owed_in_register;
};

void inspect_first_frame(const Start& start, Word bottom, Word top, Defects& defects) {
  const StackRules& rules = convention().stack;
  const Word sp = callers_sp(start.sp);
  const std::string where =
      text("it starts at %s, on the stack %s to %s", hex(sp - rules.return_address).c_str(),
           hex(bottom).c_str(), hex(top).c_str());
  if (sp > top) {
    defects.add({"first frame", start.who + " starts above the top of its stack", where});
  } else if (sp < bottom + Fenced::fence_size) {
    defects.add({"first frame", start.who + " starts at the bottom of its stack", where,
                 "a stack grows downward"});
  } else if (sp + rules.callee_area > top) {
    defects.add(
        {"first frame",
         text("%s's %s lies above the top of its stack", start.who.c_str(), rules.callee_area_name),
         where,
         text("a caller provides %u bytes of %s, which the callee may write",
              static_cast<unsigned>(rules.callee_area), rules.callee_area_name)});
  }
}

void inspect_function_start(const Start& start, const Context& fiber, Defects& defects) {
  if (const auto defect = misaligned_entry(convention().stack, start.sp, start.who)) {
    defects.add(*defect);
  }
  if (fiber.stack->is_within_fences(callers_sp(start.sp))) {
    inspect_first_frame(start, fiber.stack->begin(), fiber.stack->end(), defects);
  } else if (convention().has_teb && are_near(start.sp, fiber.teb.stack_base)) {
    // Only Windows tells where a stack ends that `make` allocated.
    inspect_first_frame(start, 0, fiber.teb.stack_base, defects);
  }
  const char* name = convention().entry_register;
  if (name != nullptr && start.entry_register && start.entry_register != start.owed_in_register) {
    const char* owed = convention().has_function_descriptors ? "TOC" : "address";
    defects.add(
        {"entry register", text("%s does not hold %s's %s", name, start.who.c_str(), owed),
         "expected " + hex(start.owed_in_register) + ", found " + hex(*start.entry_register),
         text("a function called through a pointer finds its globals from %s", name)});
  }
}

Defects tour_of(const FiberPlan& plan) {
  Rig rig({inspect_entry});
  rig.tour(plan);
  rig.inspect_fences();
  return rig.defects();
}

std::string demangled(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  char* plain = __cxxabiv1::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string name = plain != nullptr ? plain : symbol;
  std::free(plain);
  return name;
}

// Glue that runs before the entry function makes a right entry of its own, whatever it was given.
Defects defects_under_glue() {
  if (compiled_code().empty()) return {};
  Defects defects;
  visit_first_functions(nullptr, [&](const FirstFunction& first, const Context& fiber) {
    // A function that is entered past its first instruction needs no entry register.
    const Step& step = first.step;
    const auto given = step.pc == first.code->begin ? step.entry_register : std::nullopt;
    inspect_function_start(
        {demangled(first.code->function), step.sp - convention().stack.bias, given, step.pc}, fiber,
        defects);
  });
  return defects;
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
  const Word entry = hop.to.entry;
  const Word owed = convention().has_function_descriptors ? at<Word>(entry + sizeof(Word)) : entry;
  inspect_function_start({"the entry function", hop.arrival.sp, hop.arrival.entry_register, owed},
                         hop.to, defects);
  if (hop.handover && hop.handover->found != hop.handover->expected) {
    defects.add({"argument", "the entry function got a wrong argument",
                 hop.mismatch(hop.handover->expected, hop.handover->found)});
  }
  inspect_flags(hop, defects);
}

CHECK("abi/entry", "A new context starts as a called function does, inside its own stack") {
  defects_under_glue().fail_if_any();
  tour_of({}).fail_if_any();
  tour_of({.stack_size = usual_size / 2 + 16}).fail_if_any();
  tour_of({.stack_size = 4 * usual_size, .stack_skew = 48}).fail_if_any();
  if (convention().needs_aligned_sp != nullptr) check_alignment_within_switch();
}

CHECK("abi/stack-top", "`make` aligns the top of a stack itself") {
  const Defects when_aligned = tour_of({});
  if (when_aligned.has(Rig::derailed)) when_aligned.fail_if_any();
  if (!when_aligned.empty()) skip("abi/entry fails even on an aligned stack");
  for (const std::size_t excess : {8, 4, 1}) {
    const Defects defects = tour_of({.stack_size = usual_size + excess});
    if (defects.empty()) continue;
    warn(text("make relies on an aligned stack; with a top that is %zu mod 16, %s", excess,
              defects.explain().c_str()));
    return;
  }
}

}  // namespace xtc::guest::abi
