#include "harness/host/watch/image.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>

#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

std::map<Word, Word> auxiliary_vector(Cpu& cpu) {
  const std::string bytes = cpu.remote().object("auxv");
  const std::size_t size = cpu.machine().word_size;
  const auto word = [&](std::size_t at) { return cpu.to_number({&bytes[at], &bytes[at] + size}); };
  std::map<Word, Word> values;
  for (std::size_t at = 0; at + 2 * size <= bytes.size(); at += 2 * size)
    values[word(at)] = word(at + size);
  if (!values.contains(AT_PHDR)) throw InconclusiveError("cannot tell where the program is loaded");
  return values;
}

std::string string_at(Cpu& cpu, Word address) {
  std::string text;
  for (Blob part;
       text.size() < PATH_MAX && !(part = cpu.remote().read(address + text.size(), 128)).empty();) {
    const auto end = std::ranges::find(part, 0);
    text.append(part.begin(), end);
    if (end != part.end()) break;
  }
  return text;
}

}  // namespace

Image::Image(Cpu& cpu, const std::string& program, std::string sysroot)
    : sysroot_(std::move(sysroot)) {
  std::map<Word, Word> auxiliary = auxiliary_vector(cpu);
  add(program, 0, cpu.machine());
  modules_[0].bias = auxiliary[AT_PHDR] - modules_[0].module->program_headers();
  if (const std::string loader = loader_of(modules_[0].module->file()); !loader.empty()) {
    add(in_sysroot(sysroot_, loader), auxiliary[AT_BASE], cpu.machine());
  }
  permanent_ = modules_.size();
}

void Image::add(const std::string& path, Word bias, const Machine& machine) {
  std::shared_ptr<const Module>& module = read_[path];
  if (!module) module = std::make_shared<Module>(path, machine);
  modules_.push_back({module, bias});
}

void Image::follow_loader(Cpu& cpu, const std::string& folder) {
  if (rendezvous_ == 0) {
    const auto& [loader, bias] = modules_[permanent_ - 1];
    if (const Word glibc = loader->object("_r_debug")) rendezvous_ = glibc + bias;
    if (const Word musl = loader->object("_dl_debug_addr")) rendezvous_ = cpu.word_at(musl + bias);
  }
  // Both r_debug and link_map have their members a word apart.
  const std::size_t word = cpu.machine().word_size;
  const Word state = cpu.to_number(cpu.remote().read(rendezvous_ + 3 * word, 4));
  if (state == r_debug::RT_ADD) return;
  // Breakpoints must go before their library does, and the loader does not say which will.
  modules_.resize(permanent_);
  if (state != r_debug::RT_CONSISTENT) return;

  for (Word entry = cpu.word_at(rendezvous_ + word); entry != 0;
       entry = cpu.word_at(entry + 3 * word)) {
    const Word bias = cpu.word_at(entry);
    const std::string name = string_at(cpu, cpu.word_at(entry + word));
    if (name.empty() || std::ranges::count(modules_, bias, &Loaded::bias) != 0) continue;
    std::error_code absent;  // the vDSO has no file
    const std::string path = name.starts_with('/')
                                 ? in_sysroot(sysroot_, name)
                                 : canonical(std::filesystem::path(folder) / name, absent).string();
    if (std::filesystem::is_regular_file(path, absent)) add(path, bias, cpu.machine());
  }
}

const Loaded* Image::module_at(Word address) const {
  for (const Loaded& loaded : modules_) {
    if (loaded.module->has_code_at(address - loaded.bias)) return &loaded;
  }
  return nullptr;
}

const Module::Function* Image::function_at(Word address) const {
  const Loaded* loaded = module_at(address);
  return loaded ? loaded->module->function_at(address - loaded->bias) : nullptr;
}

std::string Image::describe(Word address) const {
  const Loaded* loaded = module_at(address);
  if (!loaded) return fmt::format("{:#x}", address);
  const Word offset = address - loaded->bias;
  const Module::Function* function = loaded->module->function_at(offset);
  return function ? fmt::format("{}+{:#x}", shortened(plain_name(function->name)),
                                offset - function->begin)
                  : fmt::format("{}:{:#x}", loaded->module->file_name(), offset);
}

}  // namespace xtc::host::watch
