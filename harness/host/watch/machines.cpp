#include "harness/host/watch/machines.hpp"

#include "harness/rules/targets.hpp"

namespace xtc::host::watch {
namespace {

using enum std::endian;

Machine power(const char* target, const rules::Convention& (*convention)(), std::size_t word_size,
              std::endian order) {
  return {.target = target,
          .convention = convention,
          .elf_machine = word_size == 8 ? EM_PPC64 : EM_PPC,
          .word_size = word_size,
          .order = order,
          .sp = "r1",
          .link = "lr",
          .fp_control = {"fpscr"},
          .aliases = {{"v", "vr"}},
          .loads_sp = R"((ld|lwz)\s+r1,[0-9]+\(r([3-9]|[12][0-9]|30)\)|mr\s+r1,r([3-9]|1[0-2])$)",
          .all_ones = "vrsave"};
}

const std::vector<Machine>& machines() {
  static const std::vector<Machine> rows = {
      {.target = "x86_64",
       .convention = rules::x86_64_convention,
       .elf_machine = EM_X86_64,
       .pc = "rip",
       .sp = "rsp",
       .fp_control = {"mxcsr", "fctrl"},
       .loads_sp = R"((mov|xchg) +(%r([acd]x|[sd]i|8|9|1[01])|.*\(%r([a-d]x|[sd]i|[0-9]+)\)),%rsp)",
       .thread_pointer = "fs_base",
       .flags = "eflags"},
      {.target = "i686",
       .convention = rules::i686_convention,
       .elf_machine = EM_386,
       .word_size = 4,
       .pc = "eip",
       .sp = "esp",
       .fp_control = {"mxcsr", "fctrl"},
       .loads_sp = R"((mov|xchg) +(%e[acd]x|.*\(%e([a-d]x|[sd]i|sp)\)),%esp)",
       .thread_pointer = "gs_base",
       .flags = "eflags"},
      {.target = "aarch64",
       .convention = rules::aarch64_convention,
       .elf_machine = EM_AARCH64,
       .link = "x30",
       .fp_control = {"fpcr"},
       .aliases = {{"d", "v"}, {"d", "z"}},
       .loads_sp = R"(mov\s+sp, x([0-9]|1[0-8])$)",
       // A return address that has been signed could not be put right before a throw.
       .emulator_flags = {"-cpu", "max,pauth=off"}},
      {.target = "arm",
       .convention = rules::arm_convention,
       .elf_machine = EM_ARM,
       .word_size = 4,
       .link = "lr",
       .fp_control = {"fpscr"},
       .loads_sp = R"(mov\s+sp, (r[0-3]|ip)|ldr(\.w)?\s+sp,|ldm.*[{ ]sp[,}])",
       .mode_bits = 1,
       .thread_pointer = "tpidruro"},
      power("ppc64le", rules::ppc64le_convention, 8, little),
      power("ppc64", rules::ppc64_convention, 8, big),
      power("ppc", rules::ppc_convention, 4, big),
      {.target = "loongarch64",
       .convention = rules::loongarch64_convention,
       .elf_machine = EM_LOONGARCH,
       .sp = "r3",
       .link = "r1",
       .fp_control = {"fcsr"},
       .aliases = {{"s", "r", 23}, {"fs", "f", 24}, {"fp", "r22"}, {"tp", "r2"}},
       .loads_sp = R"(ld(ptr)?\.d\s+\$sp,|move\s+\$sp, \$[at][0-9])",
       // QEMU 7.2 names the files of its description, and then does not serve them.
       .layout = "r:8:32 orig_a0:8 pc:8 badv:8 f:8:32 fcc:8 fcsr:4"},
      {.target = "mips64el",
       .convention = rules::mips64el_convention,
       .elf_machine = EM_MIPS,
       .link = "ra",
       .fp_control = {"fcsr"},
       .loads_sp = R"(ld\s+sp,|move\s+sp,[atv][0-9])",
       .layout = "r:8:16 s:8:8 t8:8 t9:8 k:8:2 gp:8 sp:8 fp:8 ra:8 status:8 lo:8 hi:8 badvaddr:8 "
                 "cause:8 pc:8 f:8:32 fcsr:8 fir:8",
       .thread_pointer = "userlocal"},
      {.target = "riscv64",
       .convention = rules::riscv64_convention,
       .elf_machine = EM_RISCV,
       .link = "ra",
       .fp_control = {"fcsr"},
       .aliases = {{"s0", "fp"}},
       .loads_sp = R"(ld\s+sp,|mv\s+sp,[at][0-9])"},
      {.target = "s390x",
       .convention = rules::s390x_convention,
       .elf_machine = EM_S390,
       .order = big,
       .pc = "pswa",
       .sp = "r15",
       .link = "r14",
       .fp_control = {"fpc"},
       .aliases = {{"a", "acr"}},
       .loads_sp = R"(lgr\s+%r15,%r[1-5]$|(lg\s+|lmg\s.*,)%r15,[0-9]+\(%r[1-5]\))"},
      {.target = "sparc64",
       .convention = rules::sparc64_convention,
       .elf_machine = EM_SPARCV9,
       .order = big,
       .sp = "o6",
       .link = "o7",
       .fp_control = {"fsr"},
       .loads_sp = R"((ldx|mov)\s.*, %(sp|fp)$)",
       .layout = "g:8:8 o:8:8 l:8:8 i:8:8 f:4:32 d:8:16 pc:8 npc:8 state:8 fsr:8 fprs:8 y:8",
       .return_offset = 8,
       .next_pc = "npc",
       .unplanted = "i6",  // the outer window is spilled to where it points
       // By then the unwinder has flushed the register windows to the stack.
       .unwind_hook = "_Unwind_Find_FDE"},
  };
  return rows;
}

}  // namespace

const Machine* machine_of(const GElf_Ehdr& header) {
  const std::size_t word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  const std::endian order = header.e_ident[EI_DATA] == ELFDATA2LSB ? little : big;
  for (const Machine& row : machines()) {
    if (row.elf_machine == header.e_machine && row.word_size == word_size && row.order == order) {
      return &row;
    }
  }
  return nullptr;
}

const Machine* machine_of(const Target& target) {
  for (const Machine& row : machines()) {
    if (row.target == target.name) return &row;
  }
  return nullptr;
}

}  // namespace xtc::host::watch
