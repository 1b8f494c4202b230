#include "harness/host/toolchain/text_relocations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace xtc::host {
namespace {

// Where an address is built in pieces, one piece's type stands for them all.
struct RelocationTypes {
  std::set<unsigned> absolute;
  std::set<unsigned> direct_calls = {};  // which the linker does not send through the PLT
};

const RelocationTypes& types_for(unsigned machine) {
  constexpr unsigned larch_abs_hi20 = 67;  // newer than Debian 12's <elf.h>
  static const std::map<unsigned, RelocationTypes> table = {
      {EM_X86_64, {{R_X86_64_64, R_X86_64_32, R_X86_64_32S}}},
      {EM_386, {{R_386_32}, {R_386_PC32}}},
      {EM_AARCH64,
       {{R_AARCH64_ABS64, R_AARCH64_ABS32, R_AARCH64_MOVW_UABS_G0, R_AARCH64_MOVW_UABS_G0_NC}}},
      {EM_ARM, {{R_ARM_ABS32, R_ARM_MOVW_ABS_NC, R_ARM_THM_MOVW_ABS_NC}}},
      {EM_PPC64, {{R_PPC64_ADDR64, R_PPC64_ADDR32, R_PPC64_ADDR16_LO, R_PPC64_ADDR16_LO_DS}}},
      {EM_PPC, {{R_PPC_ADDR32, R_PPC_ADDR16_LO}, {R_PPC_REL24}}},
      {EM_RISCV, {{R_RISCV_64, R_RISCV_32, R_RISCV_HI20}}},
      {EM_S390, {{R_390_64, R_390_32}, {R_390_PC32DBL}}},
      {EM_SPARCV9,
       {{R_SPARC_64, R_SPARC_UA64, R_SPARC_32, R_SPARC_UA32, R_SPARC_HI22, R_SPARC_HH22,
         R_SPARC_H44},
        {R_SPARC_WDISP30}}},
      {EM_MIPS, {{R_MIPS_64, R_MIPS_32, R_MIPS_HI16}}},
      {EM_LOONGARCH, {{R_LARCH_64, R_LARCH_32, larch_abs_hi20}}},
  };
  return table.at(machine);
}

// The linker rewrites the addresses in .eh_frame.
bool is_loaded_read_only(const ElfSection& section) {
  return (section.header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC &&
         section.name != ".eh_frame";
}

}  // namespace

Words text_relocations(const ElfFile& object, const ElfFile& whole) {
  std::set<std::string_view> constants;
  std::set<std::string_view> imports;
  for (const auto& [name, entry] : whole.symbols()) {
    if (GELF_ST_BIND(entry.st_info) == STB_LOCAL) continue;
    if (entry.st_shndx == SHN_ABS) constants.insert(name);
    if (entry.st_shndx == SHN_UNDEF && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT) {
      imports.insert(name);
    }
  }
  imports.erase("_GLOBAL_OFFSET_TABLE_");

  const RelocationTypes& types = types_for(object.header().e_machine);
  const std::vector<ElfSection> sections = object.sections();
  Words places;
  for (const ElfRelocation& relocation : object.relocations()) {
    const ElfSection& section = sections.at(relocation.section);
    const std::string_view symbol = relocation.symbol;
    if (is_loaded_read_only(section) &&
        ((types.absolute.contains(relocation.type) && !constants.contains(symbol)) ||
         (types.direct_calls.contains(relocation.type) && imports.contains(symbol)))) {
      places.push_back(fmt::format("{}+{:#x}{}", section.name, relocation.offset,
                                   symbol.empty() ? "" : fmt::format(" ({})", symbol)));
    }
  }
  return places;
}

}  // namespace xtc::host
