// The modules that one process has loaded, and where.
#pragma once

#include <memory>

#include "harness/host/watch/cpu.hpp"
#include "harness/host/watch/module.hpp"

namespace xtc::host::watch {

// The loader calls this empty function before and after each change to its list.
inline constexpr std::string_view loader_hook = "_dl_debug_state";

struct Loaded {
  std::shared_ptr<const Module> module;
  Word bias;  // added to the file's addresses
};

class Image {
 public:
  // For a process that is at its first instruction.
  Image(Cpu& cpu, const std::string& program, std::string sysroot);

  // At the loader's hook. `folder` is the process's working directory.
  void follow_loader(Cpu& cpu, const std::string& folder);

  // The program comes first.
  const std::vector<Loaded>& modules() const { return modules_; }
  const Loaded* module_at(Word address) const;
  const Module::Function* function_at(Word address) const;
  // "worker+0x1c", or "libfoo.so:0x11a0" where there is no symbol.
  std::string describe(Word address) const;

 private:
  void add(const std::string& path, Word bias, const Machine& machine);

  std::string sysroot_;
  std::vector<Loaded> modules_;
  std::size_t permanent_;  // the program and its loader
  Word rendezvous_ = 0;    // the loader's r_debug
  std::map<std::string, std::shared_ptr<const Module>> read_;
};

}  // namespace xtc::host::watch
