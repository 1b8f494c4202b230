#include <algorithm>
#include <bit>

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/abi/glue/inner_calls.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

Bytes value_of(const Register& r, const Snapshot& snapshot) {
  return {&snapshot.registers[r.offset], r.size};
}

bool equal(Bytes a, Bytes b) { return std::equal(a.begin(), a.end(), b.begin()); }

bool is_filled_with(Bytes value, std::uint32_t pattern) {
  const auto bytes = std::bit_cast<std::array<unsigned char, 4>>(pattern);
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] != bytes[i % 4]) return false;
  }
  return true;
}

Defect loss(const Mismatch& values, const std::string& context, const std::string& when) {
  Origin origin{owner_of(values.found.data(), values.r)};
  origin.is_same_context = origin.owner && origin.owner->context == context;
  if (is_filled_with(values.found, stack_poison)) {
    origin.symptom = "came back from stack that was never written";
  } else if (is_filled_with(values.found, handler_litter)) {
    origin.symptom = "came back with what the handler wrote";
  }
  return lost_register(convention(), values, origin, when);
}

void inspect_saved(const Register& r, const Hop& hop, Defects& defects) {
  const Bytes expected = value_of(r, hop.to.departure);
  const Bytes found = value_of(r, hop.arrival);
  if (equal(expected, found) || defects.has(r.name)) return;
  defects.add(loss({r, expected, found}, hop.to.name, hop.when()));
}

void inspect_reserved(const Register& r, const Hop& hop, Defects& defects) {
  const Bytes expected = value_of(r, hop.from.departure);
  const Bytes found = value_of(r, hop.arrival);
  if (equal(expected, found)) return;
  defects.add(changed_reserved_register({r, expected, found}, hop.when()));
}

void inspect_return(const Hop& hop, Defects& defects) {
  const Context& to = hop.to;
  if (hop.arrival.sp != to.sp_on_return) {
    defects.add(changed_stack_pointer(to.sp_on_return, hop.arrival.sp, hop.when()));
  }
  if (hop.is_switch() && damage_to_frame(to)) {
    defects.add({"caller's frame", "the frame of the switch's caller was overwritten", hop.when(),
                 "a caller's frame is not the callee's to write"});
  }
  if (hop.handover && hop.handover->found != hop.handover->expected) {
    defects.add({"handover", "the switch did not return the data that the other side passed",
                 hop.mismatch(hop.handover->expected, hop.handover->found)});
  }
  if (const auto address = to.result_register_on_return;
      address && *address != hop.arrival.results[0]) {
    defects.add({"result address", "the switch did not return the address of its result",
                 hop.mismatch(*address, hop.arrival.results[0]),
                 "a function that returns a structure in memory also returns its address"});
  }
  inspect_flags(hop, defects);
}

Defects losses_at_the_roles() {
  Rig rig({inspect_registers});
  // A plain round trip first: it gives the simplest account of whatever is lost.
  std::vector<Context*> contexts{&rig.thread(), &rig.spawn()};
  for (const int next : {1, 0, 1, 0}) rig.switch_to(*contexts[next]);
  rig.tour();

  // Enough switches for a counter of ten bits to wrap, and some that are a fiber's first.
  while (contexts.size() < 6) contexts.push_back(&rig.spawn());
  std::size_t running = 0;
  for (int round = 0; round < 1100; ++round) {
    running = (running + 1 + scramble(round) % (contexts.size() - 1)) % contexts.size();
    rig.switch_to(*contexts[running]);
  }
  if (running != 0) rig.switch_to(rig.thread());
  return rig.defects();
}

void add_losses_under_glue(Defects& defects) {
  const InnerCalls calls = watch_inner_calls();
  for (const InnerLoss& lost : calls.losses) {
    const std::optional<Owner> own = owner_of(lost.expected.data(), *lost.in);
    defects.add(loss({*lost.in, lost.expected, lost.found}, own ? own->context : "",
                     text("across `%s` in %s", lost.call->text, lost.call->function)));
  }
  if (!calls.obstacle.empty()) {
    warn("the calls inside the switch were not judged, so its glue may hide a lost register: " +
         calls.obstacle);
  }
}

}  // namespace

void inspect_reserved_registers(const Hop& hop, Defects& defects) {
  for (const Register& r : convention().registers) {
    if (r.role == Role::reserved) inspect_reserved(r, hop, defects);
  }
}

void inspect_flags(const Hop& hop, Defects& defects) {
  if (hop.arrival.direction_flag != 0) defects.add(direction_flag_set(hop.when()));
  if (hop.arrival.x87_in_use != 0 && convention().fp.x87_stack_is_empty) {
    defects.add({"x87 stack", "the x87 stack is not empty", hop.when(),
                 "the x87 stack is empty at a call, so MMX code ends with emms"});
  }
}

void inspect_registers(const Hop& hop, Defects& defects) {
  inspect_reserved_registers(hop, defects);
  for (const Register& r : convention().registers) {
    if (r.role == Role::reserved || r.role == Role::platform) continue;
    if (r.role == Role::loosely_reserved) {
      if (!hop.at_entry && hop.is_switch()) inspect_reserved(r, hop, defects);
    } else if (!hop.at_entry &&
               (r.role != Role::outer_window || hop.arrival.has_outer_window != 0)) {
      inspect_saved(r, hop, defects);
    }
  }
  if (!hop.at_entry) inspect_return(hop, defects);
}

CHECK("abi/registers", "Every callee-saved register comes back from a switch as it went in") {
  Defects defects = losses_at_the_roles();
  add_losses_under_glue(defects);
  defects.fail_if_any();
}

}  // namespace xtc::guest::abi
