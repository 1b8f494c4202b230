#include "harness/guest/abi/inlined/trials.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <string_view>
#include <utility>

#include "harness/guest/abi/fenced.hpp"
#include "harness/guest/abi/objects/facts.hpp"
#include "harness/guest/verdict.hpp"

xtci_exchange xtc_inlined_exchange;

namespace xtc::guest::abi {
namespace {

enum Side { thread_side, fiber_side };
using Slot = std::array<unsigned char, xtci_slot_size>;

struct {
  const xtci_caller* caller = nullptr;
  std::array<void*, 2> contexts{};
  std::array<bool, xtci_slots> changed{};
} trial;

Side opposite(Side side) { return side == thread_side ? fiber_side : thread_side; }

// The sides differ in every byte, and no byte is zero. Each 16 bytes are a finite number of any
// floating-point type, and the first is less than the second for the thread alone.
Slot value_for(Side side, std::size_t slot) {
  Slot value;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const bool is_high = (i / xtci_right_side + side) % 2 != 0;
    const bool is_x87_integer_bit = i % 16 == 7;
    value[i] = (is_x87_integer_bit ? 0x80 : 0) + (is_high ? 0x40 : 0x10) + (slot + i) % xtci_slots;
  }
  return value;
}

// A caller writes only as much of a slot as its type has, so each slot starts out right for the
// side that will write it next.
[[gnu::noinline]] void set_out(Side side) {
  for (std::size_t slot = 0; slot < xtci_slots; ++slot) {
    std::memcpy(XTC_SHARED(in)[slot], value_for(side, slot).data(), xtci_slot_size);
    std::memcpy(XTC_SHARED(out)[slot], value_for(opposite(side), slot).data(), xtci_slot_size);
  }
  XTC_SHARED(from) = trial.contexts[side];
  XTC_SHARED(to) = trial.contexts[opposite(side)];
}

bool is_right(Side side, std::size_t slot) {
  const unsigned char* found = XTC_SHARED(out)[slot];
  switch (trial.caller->xtci_kept) {
    case xtci_keeps_arguments:
      return slot > 1 || std::memcmp(found, &trial.contexts[slot ^ side], sizeof(void*)) == 0;
    case xtci_keeps_global:
      return slot > 0 || std::memcmp(found, value_for(opposite(side), 0).data(), sizeof(Word)) == 0;
    case xtci_keeps_comparisons:
      return found[side == thread_side ? xtci_was_greater : xtci_was_less] != 0;
    default: return std::memcmp(found, value_for(side, slot).data(), xtci_slot_size) == 0;
  }
}

[[gnu::noinline]] void take_in(Side side) {
  for (std::size_t slot = 0; slot < xtci_slots; ++slot)
    trial.changed[slot] |= !is_right(side, slot);
}

// The switch may lose callee-saved registers, so this saves them all and then relies on none.
[[gnu::noinline]] void take_turns(Side given) {
  __builtin_unwind_init();
  const volatile Side side = given;
  volatile int turns = 0;
  while (side == fiber_side || turns < 2) {
    set_out(side);
    trial.caller->xtci_function();
    take_in(side);
    turns = turns + 1;
  }
}

[[noreturn]] void went_astray() {
  fail(
      "the second of two switches in one function resumed the wrong context. The compiler reused "
      "something that the first had changed: make each input operand that does not come back "
      R"(unchanged an output too, as in "+r")");
}

// As the ABI numbers it, where the compiler prints another name.
std::string plain_name(std::string name) {
  std::erase_if(name, [](char c) { return c == '%' || c == '$'; });
#ifdef __arm__
  for (const auto& [role, number] :
       {std::pair{"sl", "r10"}, {"fp", "r11"}, {"ip", "r12"}, {"lr", "r14"}}) {
    if (name == role) return number;
  }
#elif defined(__mips__)
  constexpr const char* names[] = {"zero", "at", "v0", "v1", "a0", "a1", "a2", "a3",
                                   "a4",   "a5", "a6", "a7", "t0", "t1", "t2", "t3",
                                   "s0",   "s1", "s2", "s3", "s4", "s5", "s6", "s7",
                                   "t8",   "t9", "k0", "k1", "gp", "sp", "fp", "ra"};
  if (!name.empty() && name.front() <= '9') return names[std::stoi(name)];
#endif
  return name;
}

std::string_view take_field(std::string_view& notes, char end) {
  const std::string_view field = notes.substr(0, notes.find(end));
  notes.remove_prefix(std::min(notes.size(), field.size() + 1));
  return field;
}

// A value that was kept in another bank goes unnamed: that bank's own caller names the register.
void add_changes(Changes& changes) {
  std::string_view notes = trial.caller->xtci_notes;
  for (const bool changed : trial.changed) {
    const std::string_view home = take_field(notes, '=');
    const std::string_view used_in = take_field(notes, '=');
    const std::string name = plain_name(std::string(take_field(notes, ';')));
    changes.any |= changed;
    if (changed && home == used_in && !name.empty()) changes.registers.push_back(name);
  }
}

// No context is ever destroyed, so all of this lasts as long as the check.
const Fenced& allocate(std::size_t size) {
  static std::list<Fenced> memory;
  return memory.emplace_back(size, 0);
}

void* new_context() { return allocate(inlined_switch()->xtci_context_bytes()).data(); }

}  // namespace

const xtc_inlined_switch* inlined_switch() {
  const std::vector<ObjectFact> facts = facts_about(Topic::inlined);
  return facts.empty() ? nullptr : &at<const xtc_inlined_switch>(facts.front().address);
}

Changes run_callers(xtci_keeps kept) {
  constexpr std::size_t stack_size = std::size_t{128} * 1024;
  XTC_SHARED(entry) = [](void*) { take_turns(fiber_side); };
  XTC_SHARED(nothing) = [] {};
  XTC_SHARED(astray) = went_astray;
  if (trial.contexts[thread_side] == nullptr) {
    trial.contexts[thread_side] = new_context();
    inlined_switch()->xtci_adopt_thread(trial.contexts[thread_side]);
  }

  Changes changes;
  for (const xtci_caller* caller = inlined_switch()->xtci_callers; caller->xtci_function;
       ++caller) {
    if (caller->xtci_kept != kept) continue;
    trial.caller = caller;
    trial.changed = {};
    trial.contexts[fiber_side] = new_context();
    inlined_switch()->xtci_make_context(trial.contexts[fiber_side], allocate(stack_size).data(),
                                        stack_size);
    take_turns(thread_side);
    add_changes(changes);
  }
  return changes;
}

}  // namespace xtc::guest::abi
