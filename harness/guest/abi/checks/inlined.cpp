// What an inline switch owes the function that it is inlined into.
#include <algorithm>
#include <tuple>

#include "harness/guest/abi/defects.hpp"
#include "harness/guest/abi/inlined/trials.hpp"
#include "harness/guest/abi/objects/facts.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

// False if the check has only a warning to give.
bool can_run_inlined() {
  for (const ObjectFact& fact : facts_about(Topic::not_inlined)) skip(fact.text);
  for (const ObjectFact& fact : facts_about(Topic::inlining_error)) {
    warn(
        text("nothing was judged, because the switch does not compile once it is inlined into its "
             "callers. Mend that, or mark it noinline: %s",
             fact.text));
    return false;
  }
  if (inlined_switch() == nullptr) skip("the switch is a call into the system's library");
  if (const char* extension = inlined_switch()->xtci_missing_extension()) {
    skip(text("clobbers were not judged: the flags allow %s, which this processor lacks",
              extension));
  }
  return true;
}

// Each once, with r9 before r10.
void sort_registers(std::vector<std::string>& names) {
  const auto order = [](const std::string& name) {
    return std::tuple(name.substr(0, name.find_first_of("0123456789")), name.size(), name);
  };
  std::sort(names.begin(), names.end(), [&](auto& a, auto& b) { return order(a) < order(b); });
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

CHECK("abi/clobbers", "An inline switch declares everything that it does not keep") {
  if (!can_run_inlined()) return;
  Defects defects;
  std::vector<std::string> lost;
  bool any_changed = false;
  const auto judge = [&](xtci_keeps kept, const std::string& symptom) {
    auto [any, registers] = run_callers(kept);
    if (any && registers.empty()) defects.add({symptom, "a value " + symptom});
    any_changed |= any;
    std::erase_if(registers, ignored_register);
    sort_registers(registers);
    for (const std::string& name : registers) defects.add({name, symptom, "", "", true});
    lost.insert(lost.end(), registers.begin(), registers.end());
    return any;
  };

  stage("running functions that the switch is inlined into");
  const char* undeclared =
      "came back changed in a function that the switch is inlined into: list as a clobber "
      "whatever the `asm` does not restore";
  // A comparison whose operands were lost would be blamed on the flags.
  if (!judge(xtci_keeps_values, undeclared)) judge(xtci_keeps_comparisons, undeclared);
  judge(xtci_keeps_arguments,
        "held an argument of the inlined switch, and came back changed: make such an input an "
        R"(output too, as in "+r")");
  if (run_callers(xtci_keeps_global).any) {
    defects.add({"memory",
                 "a function that the switch is inlined into missed what another context wrote to "
                 R"(a global: list "memory" as a clobber)"});
  }
  sort_registers(lost);
  if (!defects.empty()) fail(defects.symptoms(), lost);
  // An address that was kept in a waived register would be blamed on the operands.
  if (!any_changed) run_callers(xtci_keeps_addresses);
}

CHECK("abi/red-zone", "An inline switch leaves alone the frame of a function that calls nothing") {
  if (!can_run_inlined()) return;
  stage("running a function that calls nothing, with the switch inlined into it");
  if (!run_callers(xtci_keeps_frame).any) return;
  const std::size_t red_zone = convention().stack.red_zone;
  fail("the inlined switch overwrote variables of a function that calls nothing. " +
       (red_zone != 0 ? text("They may lie in the %zu bytes below the stack pointer: step over "
                             "those before a push or a call",
                             red_zone)
                      : "They may lie where a callee could otherwise write: make room first"));
}

}  // namespace xtc::guest::abi
