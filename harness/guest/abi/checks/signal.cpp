// The switch is single-stepped, and before each instruction the check does to the stack the worst
// that a handler may: it overwrites all that lies below the red zone. Whatever breaks then, and
// did not before, is the signal's doing.
#include <algorithm>
#include <climits>

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

constexpr Word least_handler_stack = 2048;  // MINSIGSTKSZ on x86
constexpr Word ample_handler_stack = 16 * 1024;

// A tour that is interrupted at each of its first `limit` steps.
class InterruptedTour final : StepObserver {
 public:
  explicit InterruptedTour(int limit) : limit_(limit) {
    Rig rig({inspect_registers, inspect_entry, inspect_fp_control, inspect_teb}, this);
    rig_ = &rig;
    rig.tour();
    rig.inspect_fences();
    defects_ = rig.defects();
    rig_ = nullptr;
    if (moved_thread_pointer_) {
      defects_.add({"thread pointer", "the handler's thread-local variables are not the thread's"});
    }
  }

  const Defects& defects() const { return defects_; }
  int steps() const { return steps_; }

  std::string last_interruption() const {
    const char* place = last_was_on_stack_ ? "" : ", where the stack pointer is on no stack,";
    return describe_code(last_pc_) + place;
  }

 private:
  // Stepping goes on past the limit where it can, since it also catches crashes that kill QEMU.
  bool wants_steps() const override {
    return steps_ < limit_ || (limit_ > 0 && !steps_use_the_stack);
  }

  bool on_step(const Step& step) override {
    if (++steps_ > limit_ || step.signals_blocked) return false;
    const Word room = rig_->room_below(step.sp);
    last_pc_ = step.pc;
    last_was_on_stack_ = room > 0 || subject::traits().may_own_stacks;
    moved_thread_pointer_ |= step.thread_pointer_moved;
    // Half of the room, for a switch that keeps its context at the far end of the stack.
    const Word size = std::clamp(room / 2, least_handler_stack, ample_handler_stack);
    const Word end = step.sp - convention().stack.red_zone;
    fill(end - size, end, handler_litter);
    return true;
  }

  int limit_;
  int steps_ = 0;
  Rig* rig_ = nullptr;
  Word last_pc_ = 0;
  bool last_was_on_stack_ = true;
  bool moved_thread_pointer_ = false;
  Defects defects_;
};

std::string rule() {
  const auto red_zone = static_cast<unsigned>(convention().stack.red_zone);
  if (red_zone == 0) return "at any instruction, all below the stack pointer may be overwritten";
  return text("at any instruction, all below the %u-byte red zone may be overwritten", red_zone);
}

}  // namespace

CHECK("abi/signal", "A signal at any instruction of a switch does it no harm") {
  const Defects without_signals = InterruptedTour(0).defects();
  if (without_signals.has(Rig::derailed)) {
    fail("even without a signal, " + without_signals.explain());
  }

  stage("a signal at every instruction of the switch");
  const InterruptedTour everywhere(INT_MAX);
  Defects harm = everywhere.defects().beyond(without_signals);
  if (harm.empty()) {
    REQUIRE_GE(everywhere.steps(), 6 * 3);  // six switches, or the stepping did not happen
    return;
  }

  // The shortest run of interruptions that does harm ends at the guilty instruction.
  std::string culprit = everywhere.last_interruption();
  for (int harmless = 0, harmful = everywhere.steps(); harmful - harmless > 1;) {
    const int limit = (harmless + harmful) / 2;
    const InterruptedTour tour(limit);
    const Defects found = tour.defects().beyond(without_signals);
    (found.empty() ? harmless : harmful) = limit;
    if (found.empty()) continue;
    harm = found;
    culprit = tour.last_interruption();
  }
  fail(text("a signal at %s breaks it: %s. %s: %s", culprit.c_str(), harm.symptoms().c_str(),
            convention().document, rule().c_str()));
}

}  // namespace xtc::guest::abi
