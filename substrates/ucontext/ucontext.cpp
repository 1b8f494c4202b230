#include "substrates/ucontext/ucontext.hpp"

#include "substrates/ucontext/posix.hpp"

namespace xtc::substrates {
namespace {

void start(Ucontext::Context& context) {
  context.initial_fp_control.install();
  context.entry(context.argument);
}

// glibc leaves the maker's frame pointer in a new context, which would lead a profiler from the
// fiber's stack into a frame that may be long gone.
void end_frame_chain([[maybe_unused]] decltype(ucontext_t::uc_mcontext)& registers) {
#if defined(__linux__) && defined(__x86_64__)
  registers.gregs[REG_RBP] = 0;
#elif defined(__linux__) && defined(__i386__)
  registers.gregs[REG_EBP] = 0;
#elif defined(__linux__) && defined(__arm__)
  registers.arm_r7 = 0;
  registers.arm_fp = 0;
#elif defined(__linux__) && defined(__powerpc__)
  // Here it is the return address: its unwind rules are makecontext's own, and lead into garbage.
  constexpr int link_register = 36;
#ifdef __powerpc64__
  registers.gp_regs[link_register] = 0;
#else
  registers.uc_regs->gregs[link_register] = 0;
#endif
#endif
}

}  // namespace

void Ucontext::adopt_thread(Context&) {
#if defined(__powerpc64__) && defined(__ALTIVEC__)
  // glibc restores v20-v31 only if VRSAVE is set. Linux sets it for a program; QEMU does not.
  asm volatile("mtvrsave %0" : : "r"(-1));
#endif
}

bool Ucontext::make(Context& context, Stack stack, Entry entry, void* argument,
                    FpControl fp_control) {
  context.entry = entry;
  context.argument = argument;
  context.initial_fp_control = fp_control;
  stack.size = static_cast<std::size_t>(stack.aligned_top() - stack.base);
  getcontext(&context.registers);
  posix::make<makecontext, Context, start>(context.registers, stack, context);
  end_frame_chain(context.registers.uc_mcontext);
  return true;
}

}  // namespace xtc::substrates
