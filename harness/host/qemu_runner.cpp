#include "harness/host/runner.hpp"
#include "harness/host/tools.hpp"

namespace xtc::host {
namespace {

class QemuRunner : public Runner {
 public:
  explicit QemuRunner(const Target& target)
      : target_(target),
        in_blocks_(qemu_words(target, Stepping::blocks)),
        single_stepping_(qemu_words(target, Stepping::single)) {}

  Invocation invocation(const std::string& guest, Stepping stepping) const override {
    Invocation invocation{stepping == Stepping::single ? single_stepping_ : in_blocks_};
    invocation.words.push_back(guest);
    return invocation;
  }
  bool emulated() const override { return true; }
  std::string description() const override {
    return target_.emulator + " " + version_of(target_.emulator);
  }

 private:
  const Target& target_;
  Words in_blocks_;
  Words single_stepping_;
};

}  // namespace

Words qemu_words(const Target& target, Stepping stepping) {
  Words words = {target.emulator};
  append(words, target.emulator_flags);
  if (stepping == Stepping::single) {
    // QEMU 8.1 renamed the option.
    const std::string newer = "-one-insn-per-tb";
    const std::string help = run_tool({{target.emulator, "-h"}}).output;
    words.push_back(help.find(newer) != std::string::npos ? newer : "-singlestep");
  }
  return words;
}

std::unique_ptr<Runner> qemu_runner(const Target& target) {
  return std::make_unique<QemuRunner>(target);
}

}  // namespace xtc::host
