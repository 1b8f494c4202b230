#include <sys/syscall.h>
#include <ucontext.h>

#include "harness/guest/abi/system/trap.hpp"

namespace xtc::guest::abi {
namespace {

ucontext_t& state(void* context) { return *static_cast<ucontext_t*>(context); }

}  // namespace

Trapped read_trap(void* context) {
  const greg_t* registers = state(context).uc_mcontext.gregs;
  return {static_cast<Word>(registers[REG_RIP]), static_cast<Word>(registers[REG_RSP]),
          state(context).uc_sigmask.__val};
}

void* new_mask_register(void* context) {
  greg_t* registers = state(context).uc_mcontext.gregs;
  const auto* code = &at<const unsigned char>(registers[REG_RIP]);
  const bool calls = registers[REG_RAX] == SYS_rt_sigprocmask && code[0] == 0x0f && code[1] == 0x05;
  return calls ? &registers[REG_RSI] : nullptr;
}

}  // namespace xtc::guest::abi
