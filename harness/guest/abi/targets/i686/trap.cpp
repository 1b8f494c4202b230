#include <sys/syscall.h>
#include <ucontext.h>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }

}  // namespace

Trapped read_trap(void* context) {
  const greg_t* registers = state(context).uc_mcontext.gregs;
  return {static_cast<Word>(registers[REG_EIP]), static_cast<Word>(registers[REG_ESP]),
          state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  greg_t* registers = state(context).uc_mcontext.gregs;
  if (registers[REG_EAX] != SYS_rt_sigprocmask) return nullptr;
  const auto* code = &at<const unsigned char>(registers[REG_EIP]);
  if (code[0] == 0xcd && code[1] == 0x80) return &registers[REG_ECX];  // int $0x80
  if (code[0] == 0x0f && code[1] == 0x34) return &registers[REG_ECX];  // sysenter
  if (code[0] == 0x0f && code[1] == 0x05) return &registers[REG_EBP];  // syscall, which takes ecx
  return nullptr;
}

}  // namespace xtc::guest::abi
