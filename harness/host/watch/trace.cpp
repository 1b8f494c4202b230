#include "harness/host/watch/trace.hpp"

namespace xtc::host::watch {
namespace {

constexpr int max_steps = 600;
constexpr Word largest_usual_frame = 2048;
constexpr Word largest_frame = 16384;

Word distance(Word a, Word b) { return a > b ? a - b : b - a; }

}  // namespace

Trace::Trace(Cpu& cpu, Calls& calls, Findings& findings, Departure& departure)
    : cpu_(cpu),
      calls_(calls),
      findings_(findings),
      departure_(departure),
      pc_(cpu.pc()),
      sp_(cpu.sp()) {}

bool Trace::step(const Image& image, bool at_routine) {
  const Word pc = cpu_.pc();
  const Word sp = cpu_.sp();
  Call& call = *departure_.call;
  // The processor, or the stub, may not have taken all that was planted.
  if (++steps_ == 1 && call.given_fp != call.own_fp)
    departure_.fp = call.given_fp = cpu_.fp_control();

  bool goes_on = steps_ < max_steps;
  if (landing_sp_) {
    goes_on = follow_entry(pc, sp, at_routine) && goes_on;
  } else if (distance(sp, sp_) > largest_usual_frame) {
    mover_ = pc_;
    surely_moved_ = sp > call.sp + largest_usual_frame || sp + largest_frame < call.sp;
  }
  if (is_in_bare_switch() && is_outside_routine(image, pc)) {
    abandon();
    landing_sp_ = sp;
    goes_on = surely_moved_ && !calls_.is_suspended_near(sp) && follow_entry(pc, sp, at_routine);
  }
  pc_ = pc;
  sp_ = sp;
  return goes_on;
}

void Trace::abandon() {
  if (landing_sp_) return;
  Call& call = *departure_.call;
  if (calls_.withdraw_fp_control(call)) departure_.fp = call.own_fp;
  if (!surely_moved_ && call.given_fp != call.own_fp) call.fp_is_certain = false;
}

bool Trace::is_outside_routine(const Image& image, Word pc) const {
  if (pc > pc_ && pc - pc_ <= 8) return false;
  const Module::Function* routine = image.function_at(mover_);
  return routine != nullptr ? image.function_at(pc) != routine : distance(pc, pc_) > 128;
}

// A switch may jump to the entry function, or to a trampoline that calls it, and nothing tells the
// two apart. But the first call on the new stack is aligned only if the entry function was.
bool Trace::follow_entry(Word pc, Word sp, bool at_routine) {
  const Machine& machine = cpu_.machine();
  const bool is_next = pc > pc_ && pc - pc_ <= 4;
  const Word returns_to = (cpu_.link() & ~machine.mode_bits) + machine.return_offset;
  const bool is_call = !is_next && returns_to != pc && returns_to > pc_ && returns_to - pc_ <= 8;
  if (!is_call && !at_routine) return true;

  // On x86, compilers align less for a direct call of a function that they know needs less.
  if (machine.link == nullptr && !at_routine && is_direct_x86_call(pc)) {
    const rules::StackRules& stack = machine.convention().stack;
    if (rules::misaligned_entry(stack, sp) || rules::misaligned_entry(stack, *landing_sp_))
      return true;
  }
  judge_entry(sp);
  return false;
}

bool Trace::is_direct_x86_call(Word pc) const {
  const Word returns_to = cpu_.link();
  const auto displacement = static_cast<std::uint32_t>(pc - returns_to);
  return returns_to - pc_ == 5 && cpu_.to_number(cpu_.remote().read(pc_ + 1, 4)) == displacement;
}

void Trace::judge_entry(Word sp) {
  ++findings_.entries;
  if (auto defect = rules::misaligned_entry(cpu_.machine().convention().stack, sp)) {
    defect->detail +=
        ", after the first call in the context that " + departure_.call->site + " started";
    findings_.entry.add(*defect);
  }
}

}  // namespace xtc::host::watch
