// How a guest gets to run: by itself, under QEMU or Wine, in a booted kernel, or through a command
// of the user's.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "harness/host/selection/targets.hpp"
#include "harness/host/system/process.hpp"

namespace xtc::host {

// Make it on the main thread, as it may keep a Child. Any thread may then use it.
class Runner {
 public:
  virtual ~Runner() = default;

  // Puts a guest within reach, and returns the path to give to invocation().
  virtual std::string place(const std::filesystem::path& guest) { return guest; }
  virtual Invocation invocation(const std::string& guest) const = 0;

  virtual bool emulated() const = 0;
  // False where the guest meets a real kernel, whatever runs that.
  virtual bool emulates_system_calls() const { return emulated(); }
  // For the report: "qemu-aarch64 7.2".
  virtual std::string description() const = 0;

  // Whether this ending is the runner's own trouble, which says nothing about the guest.
  virtual bool broke(const Ending&) const { return false; }
  // Ends any guest that killing its process here did not reach.
  virtual void end_strays() {}
};

std::unique_ptr<Runner> native_runner();
std::unique_ptr<Runner> qemu_runner(const Target& target);
std::unique_ptr<Runner> wine_runner(const Target& target);
// `command` is in shell syntax, and runs the program named after it: "ssh board", "taskset 2".
std::unique_ptr<Runner> command_runner(const std::string& command);
// Boots a Linux image under qemu-system, and waits until it is up.
std::unique_ptr<Runner> kernel_runner(const Target& target, const std::string& image);

// The user's command or kernel:IMAGE if there is one, else the target's usual runner.
std::unique_ptr<Runner> runner_for(const Target& target, const std::string& command);

Invocation qemu_invocation(const Target& target, const Words& options, const std::string& guest);

}  // namespace xtc::host
