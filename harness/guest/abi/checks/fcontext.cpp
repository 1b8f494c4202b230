// What the `fcontext` shape promises beyond a switch.
#include <cstddef>

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

struct Transfer {
  Word context;
  Word data;
};

// What the function on top has seen since the last arrival.
struct {
  bool is_expected = false;
  int calls = 0;
  Word data = 0;
  Word local = 0;
} on_top;

__attribute__((no_sanitize("address"))) Transfer invert_data(Transfer transfer) {
  // The compiler aligns this by trusting the stack pointer that it was given.
  alignas(std::max_align_t) char local = 0;
  Word address = address_of(&local);
  asm volatile("" : "+r"(address) : : "memory");
  ++on_top.calls;
  on_top.data = transfer.data;
  on_top.local = address;
  return {transfer.context, ~transfer.data};
}

void inspect_function_on_top(const Hop& hop, Defects& defects) {
  const auto sent = static_cast<Word>(hop.handover->expected);
  const Word resumed_sp = hop.to.departure.sp + convention().stack.bias;
  if (on_top.calls != 1) {
    defects.add({"calls", text("ontop called its function %d times", on_top.calls), hop.when()});
  } else if (on_top.data != sent) {
    defects.add({"data", "ontop's function got other data than was passed",
                 hop.mismatch(sent, on_top.data)});
  } else if (!are_near(on_top.local, resumed_sp)) {
    defects.add(
        {"stack", "ontop's function did not run on the resumed context's stack", hop.when()});
  } else if (on_top.local % alignof(std::max_align_t) != 0) {
    defects.add({"alignment", "ontop's function starts with a misaligned stack", hop.when()});
  } else if (hop.handover->found != static_cast<Word>(~sent)) {
    defects.add({"result", "the resumed context did not get the result of ontop's function",
                 hop.mismatch(~sent, hop.handover->found)});
  }
}

void inspect_any_jump(const Hop& hop, Defects& defects) {
  Hop plain = hop;
  if (on_top.is_expected) {
    inspect_function_on_top(hop, defects);
    plain.handover.reset();
  }
  for (const Inspection inspection : {inspect_registers, inspect_fp_control, inspect_teb}) {
    inspection(plain, defects);
  }
}

// Each role resumes a context that each has suspended.
Defects defects_of_jumps(Word function) {
  Rig rig({inspect_any_jump});
  Context& a = rig.spawn();
  Context& b = rig.spawn();
  const FpField& rounding = convention().fp.fields.front();
  a.fp_control[rounding.word] ^= rounding.mask & -rounding.mask;
  for (Context* next : {&a, &b, &rig.thread()}) rig.switch_to(*next);
  for (const Word passed : {function, function, Word{0}}) {
    for (Context* next : {&a, &b, &rig.thread()}) {
      on_top = {.is_expected = passed != 0};
      rig.switch_to(*next, passed);
    }
  }
  return rig.defects();
}

void inspect_transfer(const Hop& hop, Defects& defects) {
  if (!hop.at_entry) return;
  const Word address = hop.arrival.arguments[0];
  const Word lowest = callers_sp(hop.arrival.sp) + convention().stack.callee_area;
  const Fenced& stack = *hop.to.stack;
  if (address >= lowest && address + sizeof(Transfer) <= stack.end()) return;
  const bool is_senders = are_near(address, hop.from.departure.sp + convention().stack.bias);
  const bool is_callees = address >= stack.begin() && address < lowest;
  defects.add({"transfer",
               text("the entry function's transfer_t lies %s",
                    is_senders   ? "on the stack of the context that started it"
                    : is_callees ? "where that function may write its own frame"
                                 : "outside its stack"),
               text("at %s; %s", hex(address).c_str(), hop.when().c_str()),
               "an argument that is passed by reference is the callee's until it returns"});
}

const char* unless_fcontext() {
  return subject::traits().shape == subject::Shape::fcontext ? nullptr
                                                             : "only for the fcontext shape";
}

const char* unless_passed_by_reference() {
  return convention().passing.pair_passed_by_reference ? unless_fcontext()
                                                       : "this target passes it by value";
}

}  // namespace

CHECK("abi/ontop", "`ontop` runs its function in the resumed context, and is otherwise a switch",
      .why_not = unless_fcontext) {
  if (subject::traits().ontop == 0) skip("the switch has no role `ontop`");
  const Defects known = defects_of_jumps(0);
  if (known.has(Rig::derailed)) fail("even without ontop, " + known.explain());
  stage("a switch by ontop");
  defects_of_jumps(address_of(invert_data)).beyond(known).fail_if_any();
}

CHECK("abi/transfer", "A transfer_t that is passed by reference lasts as long as its function",
      .why_not = unless_passed_by_reference) {
  Rig rig({inspect_transfer});
  rig.tour();
  rig.defects().fail_if_any();
}

}  // namespace xtc::guest::abi
