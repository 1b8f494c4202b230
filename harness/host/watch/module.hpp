// The code symbols of a program or a shared library, at the addresses that its file gives.
#pragma once

#include "harness/host/system/elf_file.hpp"
#include "harness/host/watch/machines.hpp"

namespace xtc::host::watch {

// Empty for a static program.
std::string loader_of(const ElfFile& file);
// As QEMU finds a file: in the sysroot if it is there.
std::string in_sysroot(const std::string& sysroot, const std::string& path);

class Module {
 public:
  struct Function {
    std::string_view name;
    Word begin;
    Word end;
    Word entry;  // which every call passes
  };

  Module(const std::string& path, const Machine& machine);

  const std::string& path() const { return path_; }
  std::string file_name() const;
  const ElfFile& file() const { return file_; }
  const std::vector<Function>& functions() const { return functions_; }

  bool has_code_at(Word address) const;
  const Function* function_at(Word address) const;
  // Zero if it has no such object.
  Word object(std::string_view name) const;
  Word program_headers() const;

 private:
  std::string path_;
  ElfFile file_;
  std::vector<GElf_Phdr> loads_;
  std::vector<Function> functions_;  // by address
};

// "ns::function", without its parameters or Rust's hash. Any other name stays as it is.
std::string plain_name(std::string_view symbol);

}  // namespace xtc::host::watch
