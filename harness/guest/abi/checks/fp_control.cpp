#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

constexpr const char* garbage = "fp garbage";

Word bits_of(const FpField& field, const FpSetting& setting) {
  return setting[field.word] & field.mask;
}

std::string values(const FpField& field, const FpSetting& expected, const Hop& hop) {
  return "under the mask " + hex(field.mask) + ": " +
         hop.mismatch(bits_of(field, expected), bits_of(field, hop.arrival.fp_control));
}

// Every fiber here is made under the initial setting. It may start with that, or with the setting
// of whoever first switches to it, as a called function would.
void inspect_start(const FpField& field, const Hop& hop, Defects& defects) {
  const Word found = bits_of(field, hop.arrival.fp_control);
  const FpSetting& initial = convention().fp.initial;
  if (field.any_at_start || found == bits_of(field, initial) ||
      found == bits_of(field, hop.from.departure.fp_control))
    return;
  defects.add({garbage, text("a new context starts with garbage in %s", field.name),
               values(field, initial, hop),
               "compiled code assumes the default rounding, with every trap masked"});
}

void inspect_resumption(const FpField& field, const Hop& hop, Defects& defects) {
  const Word found = bits_of(field, hop.arrival.fp_control);
  const Word expected = bits_of(field, hop.to.departure.fp_control);
  if (found == expected) return;
  defects.add(lost_fp_field(convention(), field, expected, found,
                            bits_of(field, hop.from.departure.fp_control), hop.when()));
}

// One bit at a time is set in one context alone: in a fiber, and in the thread.
Defects leaks() {
  Rig rig({inspect_fp_control});
  const FpRules& fp = convention().fp;
  Context& a = rig.spawn();
  Context& b = rig.spawn();
  for (const FpField& field : fp.fields) {
    for (Word rest = field.mask; rest != 0; rest &= rest - 1) {
      for (Context* odd_one : {&a, &rig.thread()}) {
        odd_one->fp_control[field.word] ^= rest & -rest;
        for (Context* next : {&a, &b, &rig.thread(), &a, &rig.thread()}) rig.switch_to(*next);
        odd_one->fp_control = fp.initial;
      }
    }
  }
  return rig.defects();
}

// A setting may be lost only when the thread is first saved.
Defects leaks_at_first_switch(const FpField& field) {
  Rig rig({inspect_fp_control});
  Context& fiber = rig.spawn();
  rig.thread().fp_control[field.word] ^= field.mask & -field.mask;
  rig.switch_to(fiber);
  rig.switch_to(rig.thread());
  // Hardware may lack the other fields. QEMU 7.2's default MIPS processor lacks the first too.
  const FpRules& fp = convention().fp;
  if (&field == &fp.fields.front() && rig.defects().empty() &&
      bits_of(field, rig.thread().departure.fp_control) == bits_of(field, fp.initial)) {
    skip(text("this processor ignores a change of %s, so no leak can show", field.name));
  }
  return rig.defects();
}

bool judge(const Defects& defects) {
  if (defects.empty()) return true;
  const bool is_allowed =
      !convention().fp.callee_saved && !defects.has(garbage) && !defects.has(Rig::derailed);
  // Whoever waives the guarantee should see `waived`, on every target alike.
  if (!is_allowed || waived("abi/fp-control")) defects.fail_if_any();
  warn(defects.explain());
  return false;
}

}  // namespace

void inspect_fp_control(const Hop& hop, Defects& defects) {
  for (const FpField& field : convention().fp.fields) {
    (hop.at_entry ? inspect_start : inspect_resumption)(field, hop, defects);
  }
}

CHECK("abi/fp-control", "Rounding, flush-to-zero and trap masks belong to the context") {
  for (const std::uint32_t poison : {0U, stack_poison, 0xffffffffU}) {
    Rig rig({inspect_fp_control});
    rig.tour({.poison = poison});
    rig.defects().fail_if_any();
  }
  if (!judge(leaks())) return;
  for (const FpField& field : convention().fp.fields) {
    if (!judge(leaks_at_first_switch(field))) return;
  }
}

}  // namespace xtc::guest::abi
