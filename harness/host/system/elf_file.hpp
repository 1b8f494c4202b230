// An ELF file of any target, read through libelf.
#pragma once

#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xtc::host {

struct ElfSection {
  std::string name;
  GElf_Shdr header;
};

// The name lives as long as its file.
struct ElfSymbol {
  std::string_view name;
  GElf_Sym entry;
};

struct ElfRelocation {
  std::size_t section;  // the index of the one that it changes
  std::uint64_t offset;
  unsigned type;
  std::string_view symbol;  // empty for a section's
};

class ElfFile {
 public:
  // Throws an InputError if the file cannot be read, or is not ELF.
  explicit ElfFile(const std::string& path);

  // The file itself if it is ELF, or the ELF members of an archive. None if it is neither.
  static std::vector<ElfFile> all_in(const std::string& path);

  // Empty unless it is a member of an archive.
  const std::string& member_name() const { return member_name_; }
  const GElf_Ehdr& header() const { return header_; }
  std::vector<GElf_Phdr> segments() const;
  std::vector<ElfSection> sections() const;
  // Of the static table and the dynamic one, so a name may come twice. In a linked file, a
  // function's value is the address of its code.
  std::vector<ElfSymbol> symbols() const;
  // Of a relocatable object.
  std::vector<ElfRelocation> relocations() const;
  // A word of .note.gnu.property, on a little-endian target: 0 if the note lacks it, and nothing if
  // there is no note.
  std::optional<std::uint32_t> property(std::uint32_t type) const;
  // Empty if the file is shorter than that.
  std::string_view bytes(std::size_t offset, std::size_t size) const;

 private:
  ElfFile() = default;
  std::string_view string_at(std::size_t table, std::size_t offset) const;

  std::shared_ptr<Elf> archive_;  // a member must end first
  std::shared_ptr<Elf> elf_;
  std::string member_name_;
  GElf_Ehdr header_{};
};

}  // namespace xtc::host
