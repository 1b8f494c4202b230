#include "harness/host/runners/runner.hpp"

namespace xtc::host {
namespace {

class NativeRunner : public Runner {
 public:
  Invocation invocation(const std::string& guest) const override { return {{guest}}; }
  bool emulated() const override { return false; }
  std::string description() const override { return ""; }
};

}  // namespace

std::unique_ptr<Runner> native_runner() { return std::make_unique<NativeRunner>(); }

std::unique_ptr<Runner> runner_for(const Target& target, const std::string& command) {
  constexpr std::string_view kernel = "kernel:";
  if (command.starts_with(kernel)) return kernel_runner(target, command.substr(kernel.size()));
  if (!command.empty()) return command_runner(command);
  if (target.is_host()) return native_runner();
  return target.windows ? wine_runner(target) : qemu_runner(target);
}

}  // namespace xtc::host
