#include "harness/guest/abi/context.hpp"

#include <algorithm>

#include "harness/guest/abi/patterns.hpp"

namespace xtc::guest::abi {
namespace {

constexpr Word least_guard = 128;
constexpr Word room_for_arguments = 64;

// Bytes above the stack pointer that this callee may write.
Word area_of(const subject::Call& call) {
  const StackRules& stack = convention().stack;
  const Passing& passing = convention().passing;
  const Word fixed = stack.callee_area;
  if (call.argument_count <= passing.in_registers) {
    return fixed + (call.is_variadic ? passing.variadic_area : 0);
  }
  const Word on_stack = (call.argument_count - passing.in_registers) * sizeof(Word);
  return std::max(fixed, passing.stack_offset + on_stack);
}

void pass_arguments(const subject::Call& call, Word sp, Snapshot& departure) {
  const Passing& passing = convention().passing;
  departure.arguments = call.arguments;
  for (std::size_t i = passing.in_registers; i < call.argument_count; ++i) {
    at<Word>(sp + passing.stack_offset + (i - passing.in_registers) * sizeof(Word)) =
        call.arguments[i];
  }
  if (passing.fifth_argument != nullptr && call.argument_count == 5) {
    const Register& fifth = convention().registers[passing.fifth_argument];
    at<Word>(address_of(&departure.registers[fifth.offset])) = call.arguments[4];
  }
}

}  // namespace

Context::Context(std::string context_name)
    : name(std::move(context_name)), memory(subject::context_size(), 0) {}

// From the stack pointer upward: the callee's area, the guard, a result, the probe's area. The
// depth varies by the smallest step that the ABI allows.
void lay_out_frame(Context& from) {
  const Word depth = convention().stack.alignment * (scramble(from.switch_number) % 8);
  from.result = ((from.frames_end - convention().stack.probe_area) & -Word{16}) - depth - 16;
}

void prepare_departure(Context& from, const subject::Call& call, const Snapshot& thread) {
  const StackRules& stack = convention().stack;
  const Word below_guard = (stack.callee_area + room_for_arguments + 15) & -16;
  const Word sp = from.result - least_guard - below_guard;
  fill(sp, from.result + 16, 0);
  from.guard_address = sp + area_of(call);
  from.guard.resize((from.result - from.guard_address) / sizeof(Word));
  auto value = static_cast<Word>(scramble(~from.switch_number));
  for (Word& word : from.guard) word = (value += 0x02040608) | ~Word{0} / 0xff;  // no byte is zero
  std::ranges::copy(from.guard, &at<Word>(from.guard_address));

  Snapshot& departure = xtc_probe_departure;
  departure.site = from.switch_number % 3 != 1 ? Site::return_0 : Site::return_1;
  departure.pc = call.function;
  departure.sp = sp - stack.bias;
  departure.fp_control = from.fp_control;
  departure.teb = from.teb;
  // Only Wine has this list, so a switch is never blamed for it.
  departure.teb.exception_list = ~Word{0};
  departure.registers = thread.registers;
  plant_patterns(departure, from.switch_number);
  pass_arguments(call, sp, departure);
  from.sp_on_return = departure.sp + call.popped;
  from.result_register_on_return = call.result_address;
}

std::optional<Word> damage_to_frame(const Context& context) {
  const Word* frame = &at<Word>(context.guard_address);
  const Word* damaged = std::mismatch(context.guard.begin(), context.guard.end(), frame).second;
  if (damaged == frame + context.guard.size()) return std::nullopt;
  return address_of(damaged) - context.departure.sp - convention().stack.bias;
}

// An entry function may write all over it, so nothing of the switch's can live there.
void use_callee_area(const Context& fiber) {
  const Word begin = fiber.frames_end + convention().stack.return_address;
  const Word end = begin + convention().stack.callee_area;
  if (fiber.has_own_stack || end <= fiber.stack->end()) fill(begin, end, stack_poison);
}

}  // namespace xtc::guest::abi
