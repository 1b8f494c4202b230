#pragma once

#include <csignal>
#include <cstdint>

namespace xtc::guest {

// Where a signal interrupted the program, from its handler's third argument. 0 if that is unknown.
inline std::uint64_t interrupted_pc([[maybe_unused]] const void* context) {
#if !defined(__linux__)
  return 0;
#elif defined(__sparc__)
  return static_cast<const sigcontext*>(context)->sigc_regs.tpc;
#else
  const auto& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return static_cast<std::uint64_t>(machine.gregs[REG_RIP]);
#elif defined(__i386__)
  return static_cast<std::uint32_t>(machine.gregs[REG_EIP]);
#elif defined(__aarch64__) || defined(__mips__)
  return machine.pc;
#elif defined(__arm__)
  return machine.arm_pc;
#elif defined(__powerpc64__)
  return machine.gp_regs[32];  // nip
#elif defined(__powerpc__)
  return machine.uc_regs->gregs[32];
#elif defined(__riscv)
  return machine.__gregs[0];
#elif defined(__s390x__)
  return machine.psw.addr;
#elif defined(__loongarch__)
  return machine.__pc;
#else
  static_cast<void>(machine);
  return 0;
#endif
#endif
}

}  // namespace xtc::guest
