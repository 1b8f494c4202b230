#include "harness/host/runners/runner.hpp"
#include "harness/host/toolchain/tools.hpp"

namespace xtc::host {
namespace {

class QemuRunner : public Runner {
 public:
  explicit QemuRunner(const Target& target) : target_(target) {}

  Invocation invocation(const std::string& guest) const override {
    return qemu_invocation(target_, {}, guest);
  }
  bool emulated() const override { return true; }
  std::string description() const override {
    return target_.emulator + " " + version_of(target_.emulator);
  }

 private:
  const Target& target_;
};

}  // namespace

Invocation qemu_invocation(const Target& target, const Words& options, const std::string& guest) {
  Words words = {target.emulator};
  append(words, target.emulator_flags);
  append(words, options);
  words.push_back(guest);
  return {words};
}

std::unique_ptr<Runner> qemu_runner(const Target& target) {
  return std::make_unique<QemuRunner>(target);
}

}  // namespace xtc::host
