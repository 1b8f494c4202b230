// Whether the switch survives a hardened program, and whether its objects' notes tell the truth.
#include <algorithm>

#include "harness/guest/abi/objects/facts.hpp"
#include "harness/guest/abi/objects/protection.hpp"
#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

// One instruction that a switch executed.
struct Executed {
  Word pc;
  Word next;
  Word return_address;  // if it is a call
  bool changed_stacks;
};

// Every instruction of a tour's switches. Protection is enforced a page at a time, if at all, and
// the pages of a switch hold other code too; so the rules are applied to this instead.
class Trace final : StepObserver {
 public:
  Trace() {
    steps_.reserve(std::size_t{16} * step_limit());  // a handler must not allocate
    Rig rig({}, protection() != nullptr ? this : nullptr);
    rig_ = &rig;
    rig.tour();
    rig.defects().fail_if_any();
    rig_ = nullptr;
  }

  auto begin() const { return steps_.begin(); }
  auto end() const { return steps_.end(); }

  bool is_return_site(Word pc) const {
    if (is_in_probe(pc)) {
      return pc != address_of(xtc_probe_entry_0) && pc != address_of(xtc_probe_entry_1);
    }
    return std::any_of(begin(), end(), [&](auto& step) { return step.return_address == pc; });
  }

 private:
  bool on_step(const Step& step) override {
    const Word room = rig_->room_below(step.sp);
    const Word stack = room == 0 ? 0 : step.sp - room;
    // A switch that outran the stepping never arrived, so its last step leads nowhere known.
    const bool begins = step.pc == xtc_probe_departure.pc;
    if (previous_ != 0 && !begins && steps_.size() < steps_.capacity()) {
      steps_.push_back({previous_, step.pc, protection()->return_address(previous_, step.sp),
                        stack != previous_stack_});
    }
    previous_ = is_in_probe(step.pc) ? 0 : step.pc;
    previous_stack_ = stack;
    return false;
  }

  const Rig* rig_ = nullptr;
  std::vector<Executed> steps_;
  Word previous_ = 0;
  Word previous_stack_ = 0;
};

// The code of the objects that make one claim.
class Claimants {
 public:
  explicit Claimants(Claim claim) : code_(facts_about(Topic::code)) {
    std::erase_if(code_, [&](const ObjectFact& code) { return (code.claims & claim) == 0; });
  }

  void skip_if_none() const {
    if (!code_.empty()) return;
    require_objects();
    require_all_read();
    skip("no object claims this protection");
  }

  // The object's name, or null.
  const char* at(Word pc) const {
    for (const ObjectFact& code : code_) {
      if (pc - code.address < code.size) return code.text;
    }
    return nullptr;
  }

 private:
  std::vector<ObjectFact> code_;
};

const Protection& require_protection() {
  if (protection() == nullptr) skip(no_such_hazard);
  return *protection();
}

bool misses_pad(const Executed& step) {
  const Pad needed = protection()->pad_needed_by(step.pc);
  return needed != Pad::none && !protection()->has_pad(step.next, needed);
}

// The object whose claim a missed pad makes untrue, or null. Code that claims nothing is taken to
// get pads from its compiler: one at the start of each function, and none where a call returns.
const char* to_blame(const Executed& step, const Trace& trace, const Claimants& claimants) {
  if (trace.is_return_site(step.next)) return claimants.at(step.pc);
  if (!is_in_probe(step.next)) return claimants.at(step.next);
  return protection()->pad_needed_by(step.pc) == Pad::jump ? claimants.at(step.pc) : nullptr;
}

void warn_of_executable_stack(bool is_executable) {
#if defined(__mips__) && defined(__GLIBC__)
  is_executable = false;  // glibc itself asks for that, so only the objects can be judged
#endif
  const std::string asking = listed(Topic::executable_stack);
  const std::string silent = listed(Topic::no_stack_note);
  const char* advice = "; end each assembly file with .section .note.GNU-stack,\"\",%progbits";
  if (!silent.empty()) {
    warn("there is no stack note in " + silent +
         ", so some linkers give the program an executable stack" + advice);
  }
  if (!asking.empty() || (is_executable && silent.empty())) {
    warn((asking.empty() ? "an object" : asking) + " asks for an executable stack" + advice);
  }
#if defined(__loongarch__) && defined(__clang__)
  if (asking.empty() && silent.empty() && !is_executable)
    skip("zig overrides a source's stack note");
#endif
}

}  // namespace

CHECK("abi/hardening", "The switch needs no executable stack, and survives branch protection") {
  const std::optional<bool> executable = stack_is_executable();
  if (!executable) skip("this target has neither executable-stack notes nor BTI");
  const Trace trace;
  warn_of_executable_stack(*executable);

  // Only `br` is judged without a claim: a call mostly leads to a compiled function.
  const Claimants claimants(Claim::landing_pads);
  for (const Executed& step : trace) {
    if (misses_pad(step) && protection()->pad_needed_by(step.pc) != Pad::call &&
        to_blame(step, trace, claimants) == nullptr) {
      return warn(
          text("it would fault under BTI: the `br` at %s leads to no landing pad. Resume with "
               "`ret`, and enter with `blr`",
               describe_code(step.pc).c_str()));
    }
  }
}

CHECK("abi/landing-pads", "An object that claims IBT or BTI has a pad wherever one is needed") {
  const Protection& rules = require_protection();
  const Claimants claimants(Claim::landing_pads);
  claimants.skip_if_none();

  Defects defects;
  const auto accuse = [&](const char* object, const std::string& fault) {
    if (object == nullptr) return;
    const std::string summary = text("%s claims %s, but ", object, rules.landing_pads) + fault;
    defects.add({summary, summary});
  };
  for (const ObjectFact& role : facts_about(Topic::role)) {
    if (rules.has_pad(role.address, Pad::call)) continue;
    accuse(claimants.at(role.address), text("`%s` does not begin with a landing pad", role.text));
  }
  const Trace trace;
  for (const Executed& step : trace) {
    if (!misses_pad(step)) continue;
    accuse(to_blame(step, trace, claimants),
           "the branch at " + describe_code(step.pc) + " leads to no landing pad");
  }
  if (!defects.empty()) fail(defects.symptoms() + ". " + rules.pad_advice);
}

CHECK("abi/shadow-stack",
      "An object that claims SHSTK or GCS and switches stacks can switch those") {
  const Protection& rules = require_protection();
  const Claimants claimants(Claim::shadow_stack);
  claimants.skip_if_none();

  // It may leave that to a routine in another object.
  const Trace trace;
  const auto has_run = [&](const ObjectFact& code) {
    return std::any_of(trace.begin(), trace.end(),
                       [&](auto& step) { return step.pc - code.address < code.size; });
  };
  for (const Executed& step : trace) {
    const char* object = step.changed_stacks ? claimants.at(step.pc) : nullptr;
    if (object == nullptr) continue;
    const std::vector<ObjectFact> all = facts_about(Topic::code);
    if (std::any_of(all.begin(), all.end(), [&](const ObjectFact& code) {
          return (code.text == std::string_view(object) || has_run(code)) &&
                 rules.can_switch_shadow_stack(code.address, code.address + code.size);
        })) {
      return;
    }
    fail(
        text("%s claims %s, but changes stacks at %s and has no %s to change shadow stacks, so a "
             "return will fault. Claim only %s: in its note, or by the compiler's flags",
             object, rules.shadow_stack, describe_code(step.pc).c_str(),
             rules.shadow_stack_instruction, rules.landing_pads));
  }
}

CHECK("abi/return-signing", "An object that claims PAC authenticates the addresses it returns to") {
  const Protection& rules = require_protection();
  if (rules.returns_unchecked == nullptr) skip(no_such_hazard);
  const Claimants claimants(Claim::return_signing);
  claimants.skip_if_none();

  Unchecked registers = 0;
  for (const Executed& step : Trace()) {
    const char* object = claimants.at(step.pc);
    if (object != nullptr && rules.returns_unchecked(step.pc, registers)) {
      fail(text(
          "%s claims PAC, but the `ret` at %s takes an address from memory without "
          "authenticating it. Sign it with paciasp and check it with autiasp, or claim only BTI",
          object, describe_code(step.pc).c_str()));
    }
    if (object == nullptr || is_in_probe(step.next)) registers = 0;
  }
}

}  // namespace xtc::guest::abi
