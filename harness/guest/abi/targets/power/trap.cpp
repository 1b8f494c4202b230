#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }

unsigned long* registers(void* context) {
#ifdef __powerpc64__
  return state(context).uc_mcontext.gp_regs;
#else
  return state(context).uc_mcontext.uc_regs->gregs;
#endif
}

// Indices of gp_regs, as in <asm/ptrace.h>.
constexpr int nip = 32;
constexpr int ctr = 35;
constexpr int link = 36;

// Linux sets VRSAVE to all ones when a thread first uses a vector register, and glibc's
// swapcontext restores v20-v31 only if it is not zero. QEMU leaves it zero, which would have a
// switch accused of a loss that it never has on hardware.
bool start_vectors_as_linux_does() noexcept {
  if ((getauxval(AT_HWCAP) & PPC_FEATURE_HAS_ALTIVEC) == 0) return false;
  asm volatile("mtspr 256, %0" : : "r"(-1));
  return true;
}

}  // namespace

const bool xtc_probe_has_vectors = start_vectors_as_linux_does();

const int trap_signal = SIGTRAP;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x7fe00008, 4}; }  // trap

Trapped read_trap(void* context) {
  Trapped trapped{registers(context)[nip], registers(context)[1], state(context).uc_sigmask.__val};
#if _CALL_ELF == 2
  trapped.entry_register = registers(context)[12];
#endif
  return trapped;
}

void* new_mask_register(void* context) {
  unsigned long* r = registers(context);
  const bool is_sc_or_scv = bits(at<std::uint32_t>(r[nip]), 26, 6) == 17;
  return is_sc_or_scv && r[0] == SYS_rt_sigprocmask ? &r[4] : nullptr;
}

void take_interrupt(void*) {}

// probe.S has the first, which calls the second.
extern "C" void xtc_walk_from_registers(_Unwind_Trace_Fn, void*, const unsigned long* registers);
extern "C" [[gnu::used, gnu::visibility("hidden")]] void xtc_walk(_Unwind_Trace_Fn visit,
                                                                  void* argument) {
  _Unwind_Backtrace(visit, argument);
}

void walk_from_context(void* context, _Unwind_Trace_Fn visit, void* argument) {
  xtc_walk_from_registers(visit, argument, registers(context));
}

Successors successors(void* context) {
  const unsigned long* r = registers(context);
  const Word pc = r[nip];
  const std::uint32_t code = at<std::uint32_t>(pc);
  const bool always = (bits(code, 21, 5) & 0x14) == 0x14;
  const Word not_taken = always ? 0 : pc + 4;
  switch (bits(code, 26, 6)) {
    case 1: return {pc + 8};  // a prefixed instruction
    case 16: return {pc + 4 * signed_bits(code, 2, 14), not_taken};
    case 18: return {pc + 4 * signed_bits(code, 2, 24)};
    case 19:
      if (bits(code, 1, 10) == 16) return {r[link] & ~Word{3}, not_taken};
      if (bits(code, 1, 10) == 528) return {r[ctr] & ~Word{3}, not_taken};
      return {pc + 4};
    default: return {pc + 4};
  }
}

}  // namespace xtc::guest::abi
