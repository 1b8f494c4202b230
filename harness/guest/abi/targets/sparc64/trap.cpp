#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>
#include <cstring>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

// Unlike the other targets, SPARC hands a handler a sigcontext. u_regs holds g0-g7 and o0-o7.
sigcontext& state(void* context) { return *static_cast<sigcontext*>(context); }

constexpr int g1 = 1;
constexpr int o0 = 8;
constexpr int o6 = 14;
constexpr Word bias = 2047;
constexpr std::uint32_t system_call = 0x91d0206d;  // ta 0x6d
constexpr std::uint32_t set_context = 0x91d0206f;  // ta 0x6f

// The interrupted l0-l7 and i0-i7, which lie at the head of the signal frame.
const Word* window(void* context) { return &at<Word>(address_of(context) - 192); }

Word jump_target(void* context, std::uint32_t jmpl) {
  const auto read = [&](Word number) -> Word {
    if (number == 0) return 0;
    return number < 16 ? state(context).sigc_regs.u_regs[number] : window(context)[number - 16];
  };
  const bool is_immediate = bits(jmpl, 13, 1) != 0;
  return read(bits(jmpl, 14, 5)) +
         (is_immediate ? signed_bits(jmpl, 0, 13) : read(bits(jmpl, 0, 5)));
}

}  // namespace

const int trap_signal = SIGILL;

Breakpoint breakpoint_at(Word code_pointer) { return {code_pointer, 0x00000000, 4}; }  // illtrap

Trapped read_trap(void* context) {
  auto& registers = state(context).sigc_regs;
  return {registers.tpc, registers.u_regs[o6] + bias, &state(context).sigc_mask,
          address_of(window(context))};
}

void* new_mask_register(void* context) {
  auto& registers = state(context).sigc_regs;
  const bool calls =
      at<std::uint32_t>(registers.tpc) == system_call && registers.u_regs[g1] == SYS_rt_sigprocmask;
  return calls ? &registers.u_regs[o0 + 1] : nullptr;
}

// The kernel spills every window, the current one included, to where its stack pointer says. QEMU
// does not.
void take_interrupt(void* context) {
  asm volatile("flushw" : : : "memory");
  std::memcpy(&at<char>(state(context).sigc_regs.u_regs[o6] + bias), window(context),
              16 * sizeof(Word));
}

// A branch only sets npc, so all that needs decoding is whether it annuls its delay slot.
Successors successors(void* context) {
  const auto& registers = state(context).sigc_regs;
  const std::uint32_t code = at<std::uint32_t>(registers.tpc);
  if (code == set_context)
    return {at<ucontext_t>(registers.u_regs[o0]).uc_mcontext.mc_gregs[MC_PC]};

  // Linux sends SIGBUS for a jump to an unaligned address, but QEMU 7.2 gives up and exits.
  if ((code & 0xc1f80000) == 0x81c00000 && jump_target(context, code) % 4 != 0) raise(SIGBUS);

  const Word format = bits(code, 22, 3);
  const bool annuls = bits(code, 29, 3) == 1 && format != 0 && format != 4;
  if (!annuls) return {registers.tnpc};
  const bool always = format != 3 && bits(code, 25, 4) == 8;
  if (!always) return {registers.tnpc, registers.tnpc + 4};
  const int width = format == 2 || format == 6 ? 22 : 19;
  return {registers.tpc + 4 * signed_bits(code, 0, width)};
}

}  // namespace xtc::guest::abi
