#include "harness/host/system/elf_file.hpp"

#include <endian.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "harness/host/system/descriptor.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {
namespace {

// Maps the file, and needs no descriptor after that. Null if libelf cannot.
std::shared_ptr<Elf> map_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open()) throw InputError("cannot read " + path + ": " + std::strerror(errno));
  elf_version(EV_CURRENT);
  std::shared_ptr<Elf> elf(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  if (elf) elf_cntl(elf.get(), ELF_C_FDREAD);
  return elf;
}

// Each property is a type, a size, and data that is padded to the size of an address.
std::uint32_t find_property(std::string_view properties, std::uint32_t type, std::size_t padding) {
  std::array<std::uint32_t, 3> words{};
  while (properties.size() >= sizeof words) {
    std::memcpy(words.data(), properties.data(), sizeof words);
    if (le32toh(words[0]) == type) return le32toh(words[2]);
    const std::size_t size = (le32toh(words[1]) + padding - 1) / padding * padding;
    properties.remove_prefix(std::min(properties.size(), 2 * sizeof words[0] + size));
  }
  return 0;
}

// On POWER's ELFv1 a function's symbol is its descriptor, which starts with the code's address.
void follow_descriptors(const ElfFile& file, std::vector<ElfSymbol>& symbols) {
  const std::vector<ElfSection> sections = file.sections();
  for (auto& [name, entry] : symbols) {
    if (entry.st_shndx >= sections.size() || sections[entry.st_shndx].name != ".opd") continue;
    const GElf_Shdr& descriptors = sections[entry.st_shndx].header;
    std::uint64_t code = 0;
    file.bytes(descriptors.sh_offset + entry.st_value - descriptors.sh_addr, sizeof code)
        .copy(reinterpret_cast<char*>(&code), sizeof code);
    entry.st_value = be64toh(code);
  }
}

}  // namespace

ElfFile::ElfFile(const std::string& path) : elf_(map_file(path)) {
  if (!elf_ || !gelf_getehdr(elf_.get(), &header_)) throw InputError(path + " is not an ELF file");
}

std::vector<ElfFile> ElfFile::all_in(const std::string& path) {
  const std::shared_ptr<Elf> whole = map_file(path);
  if (elf_kind(whole.get()) == ELF_K_ELF) return {ElfFile(path)};
  std::vector<ElfFile> members;
  for (bool more = elf_kind(whole.get()) == ELF_K_AR; more;) {
    ElfFile member;
    member.archive_ = whole;
    member.elf_ = {elf_begin(-1, ELF_C_READ_MMAP, whole.get()), elf_end};
    const Elf_Arhdr* entry = elf_getarhdr(member.elf_.get());
    if (!entry) break;
    member.member_name_ = entry->ar_name;
    more = elf_next(member.elf_.get()) != ELF_C_NULL;
    if (gelf_getehdr(member.elf_.get(), &member.header_)) members.push_back(std::move(member));
  }
  return members;
}

std::vector<GElf_Phdr> ElfFile::segments() const {
  std::vector<GElf_Phdr> all;
  for (GElf_Phdr segment; gelf_getphdr(elf_.get(), static_cast<int>(all.size()), &segment);) {
    all.push_back(segment);
  }
  return all;
}

std::vector<ElfSection> ElfFile::sections() const {
  std::size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  std::vector<ElfSection> all;
  for (GElf_Shdr header; gelf_getshdr(elf_getscn(elf_.get(), all.size()), &header);) {
    all.push_back({std::string(string_at(names, header.sh_name)), header});
  }
  return all;
}

std::vector<ElfSymbol> ElfFile::symbols() const {
  std::vector<ElfSymbol> all;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section));) {
    GElf_Shdr table;
    if (!gelf_getshdr(section, &table)) continue;
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym entry;
    for (int index = 1; gelf_getsym(data, index, &entry); ++index) {
      all.push_back({string_at(table.sh_link, entry.st_name), entry});
    }
  }
  if (header_.e_machine == EM_PPC64 && header_.e_type != ET_REL) follow_descriptors(*this, all);
  return all;
}

std::vector<ElfRelocation> ElfFile::relocations() const {
  // Little-endian MIPS has the symbol in the low half of r_info, and the first type in the top
  // byte.
  const bool is_mips64el = header_.e_machine == EM_MIPS &&
                           header_.e_ident[EI_CLASS] == ELFCLASS64 &&
                           header_.e_ident[EI_DATA] == ELFDATA2LSB;
  const std::vector<ElfSymbol> named = symbols();
  std::vector<ElfRelocation> all;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section));) {
    GElf_Shdr table;
    if (!gelf_getshdr(section, &table) || (table.sh_type != SHT_REL && table.sh_type != SHT_RELA)) {
      continue;
    }
    const std::string_view raw = bytes(table.sh_offset, table.sh_size);
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Rela with_addend;
    GElf_Rel entry;
    for (int index = 0;; ++index) {
      if (gelf_getrela(data, index, &with_addend)) {
        entry = {with_addend.r_offset, with_addend.r_info};
      } else if (!gelf_getrel(data, index, &entry)) {
        break;
      }
      if (is_mips64el) {
        // Only newer versions of libelf know that.
        std::memcpy(&entry.r_info, &raw.at(index * sizeof(Elf64_Rela) + 8), sizeof entry.r_info);
        entry.r_info = GELF_R_INFO(le64toh(entry.r_info) & 0xffffffff, le64toh(entry.r_info) >> 56);
      }
      const std::size_t symbol = GELF_R_SYM(entry.r_info) - 1;
      all.push_back({table.sh_info, entry.r_offset,
                     static_cast<unsigned>(GELF_R_TYPE(entry.r_info)),
                     symbol < named.size() ? named[symbol].name : ""});
    }
  }
  return all;
}

std::optional<std::uint32_t> ElfFile::property(std::uint32_t type) const {
  const std::size_t address_size = header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  const std::vector<ElfSection> all = sections();
  std::optional<std::uint32_t> value;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].name != ".note.gnu.property") continue;
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), index), nullptr);
    GElf_Nhdr note;
    std::size_t name = 0;
    std::size_t start = 0;
    for (std::size_t at = 0; (at = gelf_getnote(data, at, &note, &name, &start)) != 0;) {
      if (note.n_type != NT_GNU_PROPERTY_TYPE_0) continue;
      const std::string_view properties(static_cast<const char*>(data->d_buf) + start,
                                        note.n_descsz);
      value = value.value_or(0) | find_property(properties, type, address_size);
    }
  }
  return value;
}

std::string_view ElfFile::bytes(std::size_t offset, std::size_t size) const {
  std::size_t total = 0;
  const char* image = elf_rawfile(elf_.get(), &total);
  if (!image || offset > total || size > total - offset) return {};
  return {image + offset, size};
}

std::string_view ElfFile::string_at(std::size_t table, std::size_t offset) const {
  const char* text = elf_strptr(elf_.get(), table, offset);
  return text ? text : "";
}

}  // namespace xtc::host
