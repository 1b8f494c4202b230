#include "harness/host/toolchain/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <map>
#include <ranges>
#include <set>

#include "harness/host/system/elf_file.hpp"
#include "harness/host/toolchain/text_relocations.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using protocol::Claim;
using Names = std::set<std::string_view>;

struct Object {
  const SwitchPart* part;
  std::string name;
  ElfFile file;

  std::optional<ElfSection> section(std::string_view wanted) const {
    const std::vector<ElfSection> all = file.sections();
    const auto found = std::ranges::find(all, wanted, &ElfSection::name);
    return found == all.end() ? std::nullopt : std::optional(*found);
  }

  // Compilers leave their name in an object, and assemblers do not.
  bool is_assembly() const {
    return part->language.empty() ? !section(".comment") : part->is_assembly();
  }
};

bool is_exported(const ElfSymbol& symbol) {
  return GELF_ST_BIND(symbol.entry.st_info) != STB_LOCAL && symbol.entry.st_shndx != SHN_UNDEF;
}

Names exports_of(const ElfFile& file) {
  Names names;
  for (const ElfSymbol& symbol : file.symbols()) {
    if (is_exported(symbol)) names.insert(symbol.name);
  }
  return names;
}

// The FEATURE_1_AND property of a processor, and what each of its bits claims, from bit 0 up.
struct Features {
  unsigned property;
  std::vector<Claim> claims;
};

std::optional<Features> features_of(unsigned machine) {
  if (machine == EM_X86_64 || machine == EM_386) {
    return Features{GNU_PROPERTY_X86_FEATURE_1_AND, {Claim::landing_pads, Claim::shadow_stack}};
  }
  if (machine != EM_AARCH64) return std::nullopt;
  return Features{GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                  {Claim::landing_pads, Claim::return_signing, Claim::shadow_stack}};
}

class Inspector {
 public:
  Inspector(const SwitchTools& tools, const std::string& whole, const Words& roles)
      : tools_(tools), whole_(whole), roles_(roles) {}

  Inspection inspect(const std::vector<SwitchPart>& parts) {
    add(Topic::inspected);
    find_linked_objects(parts);
    for (const Object& object : objects_) {
      read_stack_note(object);
      read_relocations(object);
    }
    locate_variables();
    const unsigned machine = whole_.header().e_machine;
    if (machine == EM_ARM) find_untyped_functions();
    if (const std::optional<Features> features = features_of(machine)) read_claims(*features);
    return std::move(found_);
  }

 private:
  void add(Topic topic, std::string text = {}) { found_.facts.push_back({topic, std::move(text)}); }

  // A member of an archive was linked if the link has all its exports, and one from nowhere else.
  void find_linked_objects(const std::vector<SwitchPart>& parts) {
    std::vector<Object> members;
    for (const SwitchPart& part : parts) {
      const std::string name = fs::path(part.source).filename();
      std::vector<ElfFile> files = ElfFile::all_in(fs::path(tools_.user.folder) / part.object);
      if (files.empty()) add(Topic::unreadable, name);
      for (ElfFile& file : files) {
        const std::string member = file.member_name();
        (member.empty() ? objects_ : members)
            .push_back({&part, member.empty() ? name : fmt::format("{}({})", name, member),
                        std::move(file)});
      }
    }
    const Names linked = exports_of(whole_);
    Names explained;
    for (const Object& object : objects_) explained.merge(exports_of(object.file));
    for (Object& member : members) {
      Names exports = exports_of(member.file);
      if (!std::ranges::includes(linked, exports) || std::ranges::includes(explained, exports)) {
        continue;
      }
      explained.merge(exports);
      objects_.push_back(std::move(member));
    }
  }

  // PowerPC's ELFv1 has no use for the note, and its compilers write none.
  void read_stack_note(const Object& object) {
    const GElf_Ehdr& header = object.file.header();
    const bool is_elfv1 = header.e_machine == EM_PPC64 && header.e_ident[EI_DATA] == ELFDATA2MSB;
    const std::optional<ElfSection> note = object.section(".note.GNU-stack");
    if (!note && !is_elfv1) add(Topic::no_stack_note, object.name);
    if (note && (note->header.sh_flags & SHF_EXECINSTR) != 0) {
      add(Topic::executable_stack, object.name);
    }
  }

  // A source was not compiled for a shared library, so one that looks unfit gets that chance.
  void read_relocations(const Object& object) {
    Words places = text_relocations(object.file, whole_);
    const SwitchPart& part = *object.part;
    if (!places.empty() && !part.language.empty()) {
      const std::string twin = tools_.work / "shared.o";
      const Words compile =
          tools_.compiler(part.language, {"-w", "-g0", "-fPIC", "-c", part.source, "-o", twin});
      if (!tools_.attempt(compile).ending.clean()) {
        return add(Topic::text_relocation, object.name + " (which does not compile with -fPIC)");
      }
      places = text_relocations(ElfFile(twin), whole_);
    }
    for (const std::string& place : places)
      add(Topic::text_relocation, object.name + " at " + place);
  }

  // Assembly may know which state its own routines are in. Compiled code does not.
  void find_untyped_functions() {
    Words called;
    for (const std::string& role : function_roles()) called.push_back(tools_.user.symbol_for(role));
    const std::set<unsigned> branches = {R_ARM_CALL, R_ARM_JUMP24, R_ARM_THM_PC22,
                                         R_ARM_THM_JUMP24};
    for (const Object& object : objects_) {
      if (object.is_assembly()) continue;
      for (const ElfRelocation& relocation : object.file.relocations()) {
        if (branches.contains(relocation.type)) add_once(called, std::string(relocation.symbol));
      }
    }
    for (const Object& object : objects_) {
      for (const ElfSymbol& symbol : object.file.symbols()) {
        if (is_exported(symbol) && GELF_ST_TYPE(symbol.entry.st_info) == STT_NOTYPE &&
            contains(called, symbol.name)) {
          add(Topic::untyped_function, fmt::format("{} in {}", symbol.name, object.name));
        }
      }
    }
  }

  void read_claims(const Features& features) {
    for (const Object& object : objects_) {
      const std::optional<std::uint32_t> bits = object.file.property(features.property);
      if (!bits && object.is_assembly()) add(Topic::no_property_note, object.name);
      std::uintptr_t claims = 0;
      for (std::size_t bit = 0; bit < features.claims.size(); ++bit) {
        if ((bits.value_or(0) >> bit & 1) != 0) claims |= features.claims[bit];
      }
      locate_code(object, claims);
    }
    for (const std::string& role : function_roles()) {
      found_.facts.push_back({Topic::role, role, guest_symbol(role)});
    }
  }

  // A link moves each section whole, so any symbol of its own that it has tells where it went.
  void locate_code(const Object& object, std::uintptr_t claims) {
    const std::vector<ElfSection> sections = object.file.sections();
    std::set<std::size_t> located;
    for (const auto& [name, entry] : object.file.symbols()) {
      const std::size_t index = entry.st_shndx;
      if (index >= sections.size() || (sections[index].header.sh_flags & SHF_EXECINSTR) == 0 ||
          name.empty() || linked_symbols_.count(name) != 1 || !located.insert(index).second) {
        continue;
      }
      const GElf_Sym& moved = linked_symbols_.find(name)->second;
      // A weak one may have given way to another object's.
      if (moved.st_info != entry.st_info || moved.st_value < entry.st_value) {
        located.erase(index);
        continue;
      }
      const std::string start = fmt::format("xtc_code_{}", found_.new_symbols.size());
      found_.new_symbols.push_back(fmt::format("{}={}:{},global", start,
                                               linked_sections_.at(moved.st_shndx).name,
                                               moved.st_value - entry.st_value));
      found_.facts.push_back(
          {Topic::code, object.name, start, sections[index].header.sh_size, claims});
    }
  }

  // The linker's and the unwinder's tables are writable only for the loader's sake.
  static bool holds_variables(const ElfSection& section) {
    constexpr std::string_view tables[] = {".toc",
                                           ".opd",
                                           ".got",
                                           ".ctors",
                                           ".dtors",
                                           ".eh_frame",
                                           ".gcc_except_table",
                                           ".data.rel.ro",
                                           "xtc_code_marks"};
    const GElf_Shdr& header = section.header;
    return (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS) &&
           header.sh_size != 0 &&
           (header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_TLS)) == (SHF_ALLOC | SHF_WRITE) &&
           std::ranges::none_of(tables,
                                [&](auto table) { return section.name.starts_with(table); });
  }

  // Assembly seldom gives a size, so a variable reaches as far as the next symbol.
  void locate_variables() {
    std::map<std::size_t, std::map<std::uint64_t, std::string>> names;
    for (const auto& [name, entry] : linked_symbols_) {
      if (name.empty() || name.starts_with('.') || name.starts_with('$')) continue;
      const std::string symbol(name);
      names[entry.st_shndx][entry.st_value] =
          symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
    }
    for (std::size_t index = 0; index < linked_sections_.size(); ++index) {
      const ElfSection& section = linked_sections_[index];
      if (!holds_variables(section)) continue;
      const std::string start = fmt::format("xtc_data_{}", index);
      found_.new_symbols.push_back(fmt::format("{}={}:0,global", start, section.name));
      names[index].try_emplace(0, section.name);
      std::uint64_t end = section.header.sh_size;
      for (const auto& [offset, name] : names[index] | std::views::reverse) {
        if (offset >= end) continue;
        found_.facts.push_back(
            {Topic::variable, name, fmt::format("{}+{}", start, offset), end - offset});
        end = offset;
      }
    }
  }

  Words function_roles() const {
    Words roles = roles_;
    std::erase(roles, "size");
    return roles;
  }

  std::multimap<std::string_view, GElf_Sym> index_linked_symbols() const {
    std::multimap<std::string_view, GElf_Sym> symbols;
    for (const auto& [name, entry] : whole_.symbols()) {
      if (entry.st_shndx < linked_sections_.size()) symbols.emplace(name, entry);
    }
    return symbols;
  }

  const SwitchTools& tools_;
  const ElfFile whole_;
  const Words& roles_;
  const std::vector<ElfSection> linked_sections_ = whole_.sections();
  const std::multimap<std::string_view, GElf_Sym> linked_symbols_ = index_linked_symbols();
  std::vector<Object> objects_;
  Inspection found_;
};

}  // namespace

Inspection inspect_objects(const SwitchTools& tools, const std::vector<SwitchPart>& parts,
                           const std::string& whole, const Words& roles) {
  return Inspector(tools, whole, roles).inspect(parts);
}

}  // namespace xtc::host
