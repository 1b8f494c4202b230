#include "harness/host/watch/module.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <filesystem>

#include "harness/utility/text.hpp"

namespace xtc::host::watch {

std::string loader_of(const ElfFile& file) {
  for (const GElf_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_INTERP) continue;
    const std::string_view name = file.bytes(segment.p_offset, segment.p_filesz);
    return std::string(name.substr(0, name.find('\0')));
  }
  return "";
}

std::string in_sysroot(const std::string& sysroot, const std::string& path) {
  std::error_code absent;
  return std::filesystem::exists(sysroot + path, absent) ? sysroot + path : path;
}

Module::Module(const std::string& path, const Machine& machine)
    : path_(path), file_(path), loads_(file_.segments()) {
  std::erase_if(loads_, [](const GElf_Phdr& segment) { return segment.p_type != PT_LOAD; });
  for (const auto& [name, symbol] : file_.symbols()) {
    // Assembly often gives a routine no type. Names with $ or .L only mark places in one.
    const int type = GELF_ST_TYPE(symbol.st_info);
    if ((type != STT_FUNC && type != STT_NOTYPE) || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_shndx == SHN_ABS || name.empty() || name.starts_with('$') ||
        name.starts_with(".L")) {
      continue;
    }
    const Word begin = symbol.st_value & ~machine.mode_bits;
    if (!has_code_at(begin)) continue;
    const Word skipped =
        machine.elf_machine == EM_PPC64 ? PPC64_LOCAL_ENTRY_OFFSET(symbol.st_other) : 0;
    functions_.push_back(
        {name.substr(0, name.find('@')), begin, begin + symbol.st_size, begin + skipped});
  }
  std::ranges::stable_sort(functions_, {}, &Function::begin);
  // One without a size is taken to reach the next, within reason: the file may be stripped.
  for (Function& function : functions_) {
    if (function.end != function.begin) continue;
    const auto next = std::ranges::upper_bound(functions_, function.begin, {}, &Function::begin);
    function.end =
        std::min(function.begin + 2048, next == functions_.end() ? ~Word{0} : next->begin);
  }
}

std::string Module::file_name() const { return std::filesystem::path(path_).filename(); }

bool Module::has_code_at(Word address) const {
  return std::ranges::any_of(loads_, [&](const GElf_Phdr& segment) {
    return (segment.p_flags & PF_X) != 0 && address - segment.p_vaddr < segment.p_memsz;
  });
}

const Module::Function* Module::function_at(Word address) const {
  const auto next = std::ranges::upper_bound(functions_, address, {}, &Function::begin);
  return next != functions_.begin() && address < next[-1].end ? &next[-1] : nullptr;
}

Word Module::object(std::string_view name) const {
  for (const ElfSymbol& symbol : file_.symbols()) {
    if (symbol.name == name && symbol.entry.st_shndx != SHN_UNDEF) return symbol.entry.st_value;
  }
  return 0;
}

Word Module::program_headers() const {
  return loads_.empty() ? 0 : loads_[0].p_vaddr - loads_[0].p_offset + file_.header().e_phoff;
}

std::string plain_name(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  name = replace_all(boost::core::demangle(name.c_str()), "(anonymous namespace)::", "");
  constexpr std::size_t hash = 19;  // "::h" and 16 digits
  if (name.size() > hash && name.compare(name.size() - hash, 3, "::h") == 0 &&
      symbol.ends_with('E')) {
    name.resize(name.size() - hash);
  }
  return name.substr(0, name.find('('));
}

}  // namespace xtc::host::watch
