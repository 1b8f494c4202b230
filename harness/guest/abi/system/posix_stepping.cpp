#include <unwind.h>

#include <csignal>
#include <cstring>

#include "harness/guest/abi/system/step_filter.hpp"
#include "harness/guest/abi/system/system.hpp"
#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

constexpr unsigned long bit_of(int signal) { return 1UL << (signal - 1); }

// A switch may block every signal around a delicate moment, and is then right. But a trap that is
// blocked kills the process, so the system call is handed a copy of the mask without it.
class MaskEditor {
 public:
  void before(void* new_mask_register) {
    const unsigned long* mask = *static_cast<const unsigned long**>(new_mask_register);
    if (mask == nullptr || (*mask & bit_of(trap_signal)) == 0) return;
    std::memcpy(copy_, mask, sizeof copy_);
    copy_[0] &= ~bit_of(trap_signal);
    original_ = mask;
    // Every trap has its frame at the same place on the alternate stack.
    edited_ = static_cast<const unsigned long**>(new_mask_register);
    *edited_ = copy_;
  }

  void after() {
    if (edited_ != nullptr && *edited_ == copy_) *edited_ = original_;
    edited_ = nullptr;
  }

 private:
  unsigned long copy_[NSIG / 8 / sizeof(long)]{};  // the kernel's sigset_t
  const unsigned long* original_ = nullptr;
  const unsigned long** edited_ = nullptr;
};

StepObserver* observer;
StepFilter filter;
MaskEditor mask_editor;
Word expected_thread_pointer;
struct sigaction previous;

// Of the step that is being observed.
struct {
  siginfo_t* info;
  void* context;
  Word pc;
  Word begin;
  Word end;
} signal_frame;

bool blocks_ordinary_signals(unsigned long mask) {
  constexpr unsigned long ordinary = bit_of(SIGALRM) | bit_of(SIGINT) | bit_of(SIGUSR1);
  return (mask & ordinary) == ordinary;
}

void on_trap(int signal, siginfo_t* info, void* context) {
  const Trapped trapped = read_trap(context);
  const bool is_ours = is_our_trap(trapped.pc);
  withdraw_traps(context);
  if (!is_ours) return previous.sa_sigaction(signal, info, context);
  mask_editor.after();
  if (filter.admit(trapped.pc, *observer)) {
    signal_frame.info = info;
    signal_frame.context = context;
    signal_frame.pc = trapped.pc;
    signal_frame.begin = trapped.frame != 0 ? trapped.frame : address_of(context);
    const Step step{trapped.pc, trapped.sp, blocks_ordinary_signals(*trapped.signal_mask),
                    thread_pointer() != expected_thread_pointer, trapped.entry_register};
    if (observer->on_step(step)) take_interrupt(context);
  }
  if (filter.finished(*observer)) return;
  if (void* mask = new_mask_register(context)) mask_editor.before(mask);
  trap_after_next_instruction(context);
}

void walk_from_handler(_Unwind_Trace_Fn visit, void* argument) {
#ifdef __powerpc__
  walk_from_context(signal_frame.context, visit, argument);
#else
  _Unwind_Backtrace(visit, argument);
#endif
}

}  // namespace

const bool steps_use_the_stack = false;

std::optional<Fault> step_probe(StepObserver& step_observer) {
  observer = &step_observer;
  filter = {};
  expected_thread_pointer = thread_pointer();
  stack_t handler_stack{};
  sigaltstack(nullptr, &handler_stack);
  signal_frame.end = address_of(handler_stack.ss_sp) + handler_stack.ss_size;

  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(trap_signal, &action, &previous);
  trap_from(xtc_probe_departure.pc);
  const std::optional<Fault> fault = run_probe();
  withdraw_traps(nullptr);
  sigaction(trap_signal, &previous, nullptr);
  return fault;
}

std::span<unsigned char> interrupted_state() {
  take_interrupt(signal_frame.context);  // which brings a register window into the frame
  return {&at<unsigned char>(signal_frame.begin), signal_frame.end - signal_frame.begin};
}

int count_frames(int limit) {
  // On s390x the unwinder takes the pc of a trap to lie behind its instruction.
  signal_frame.info->si_signo = SIGPROF;
  struct Walk {
    int limit;
    int frames = 0;
  } walk{limit};
  walk_from_handler(
      [](_Unwind_Context* frame, void* argument) {
        Walk& so_far = *static_cast<Walk*>(argument);
        if (so_far.frames > 0 || _Unwind_GetIP(frame) == signal_frame.pc) ++so_far.frames;
        return so_far.frames < so_far.limit ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.frames;
}

}  // namespace xtc::guest::abi
