#include "harness/guest/abi/context.hpp"

#include "harness/guest/abi/patterns.hpp"

namespace xtc::guest::abi {

Context::Context(std::string context_name)
    : name(std::move(context_name)), memory(subject::context_size(), 0) {}

// From the stack pointer upward: the callee's area, the probe's, a result, the guard. The depth
// varies by the smallest step that the ABI allows.
void lay_out_frame(Context& from) {
  const StackRules& stack = convention().stack;
  const Word depth = stack.alignment * (scramble(from.switch_number) % 8);
  from.guard_address = (from.frames_end & -Word{16}) - depth - sizeof(FrameGuard);
  from.result = from.guard_address - 16;
  fill(from.result - stack.probe_area - stack.callee_area, from.guard_address, 0);
  for (std::size_t i = 0; i < from.guard.size(); ++i) {
    from.guard[i] = scramble(scramble(from.switch_number) + i);
  }
  at<FrameGuard>(from.guard_address) = from.guard;
}

void prepare_departure(Context& from, const subject::Call& call) {
  const StackRules& stack = convention().stack;
  const Word sp = from.result - stack.probe_area - stack.callee_area;
  if (convention().passing.on_stack) at<std::array<Word, 3>>(sp) = call.arguments;

  Snapshot& departure = xtc_probe_departure;
  departure.site = from.switch_number % 3 != 1 ? Site::return_0 : Site::return_1;
  departure.pc = call.function;
  departure.sp = sp - stack.bias;
  departure.arguments = call.arguments;
  departure.fp_control = from.fp_control;
  departure.teb = from.teb;
  // Only Wine has this list, so a switch is never blamed for it.
  departure.teb.exception_list = ~Word{0};
  static const auto reserved_values = xtc_probe_driver.registers;
  departure.registers = reserved_values;
  plant_patterns(departure, from.switch_number);
  from.sp_on_return = departure.sp + call.popped;
  from.result_register_on_return = call.result_address;
}

// An entry function may write all over it, so nothing of the switch's can live there.
void use_callee_area(const Context& fiber) {
  const Word begin = fiber.frames_end + convention().stack.return_address;
  const Word end = begin + convention().stack.callee_area;
  if (subject::owns_stacks || end <= fiber.stack->end()) fill(begin, end, stack_poison);
}

}  // namespace xtc::guest::abi
