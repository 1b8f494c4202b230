// Plays the thread and its fibers through the switch under test, and has each arrival inspected.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "harness/guest/abi/context.hpp"
#include "harness/guest/abi/defects.hpp"
#include "harness/guest/abi/patterns.hpp"
#include "harness/guest/abi/system/system.hpp"

namespace xtc::guest::abi {

struct FiberPlan {
  std::size_t stack_size = 64 * 1024;
  std::size_t stack_skew = 0;
  std::uint32_t poison = stack_poison;
};

// One switch that reached the place where it should. A call of `make` is a hop from the thread to
// itself.
struct Hop {
  const Context& from;
  const Context& to;
  const Snapshot& arrival;
  bool at_entry;
  std::optional<subject::Handover> handover;

  bool is_make() const { return &from == &to; }

  // "switch 2, fiber A to the thread"
  std::string when() const;
  // "expected 0x10, found 0x20; switch 2, fiber A to the thread"
  std::string mismatch(std::uint64_t expected, std::uint64_t found) const;
};

using Inspection = void (*)(const Hop& hop, Defects& defects);

// The stack pointer as it was before the call instruction, and without the bias.
Word callers_sp(const Snapshot& at_entry);

// "switch+0x1c"
std::string describe_code(Word pc);

// It holds the thread's stack, so it must be a local variable. Once a switch has gone astray,
// which is a defect under the key `derailed`, nothing more is run.
class Rig {
 public:
  static constexpr const char* derailed = "derailed";

  explicit Rig(std::vector<Inspection> inspections, StepObserver* observer = nullptr);
  ~Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  Context& thread() { return contexts_.front(); }

  // Only while the thread runs.
  Context& spawn(const FiberPlan& plan = {});
  void switch_to(Context& to);

  // Spawns two fibers, and makes each kind of switch once: into a new context from the thread and
  // from a fiber, between fibers, and to and from the thread.
  void tour(const FiberPlan& plan = {});

  // Starts a fiber at compiled code, which must end by calling xtc_probe_entry_0. There is no way
  // back to the thread's context from there, so it is the last thing that a check does.
  void end_in(void (*entry)());

  // How much of a stack lies below `sp`; 0 if it is on none of the rig's.
  Word room_below(Word sp) const;

  void inspect_fences();
  const Defects& defects() const { return defects_; }

 private:
  Context& make(const FiberPlan& plan, void (*entry)(), Site site);
  bool run_switch(Context& to, std::uint64_t value);
  void inspect(const Hop& hop);
  bool start_running(Context& fiber);
  void derail(const std::string& summary, const std::string& detail);

  std::vector<Inspection> inspections_;
  StepObserver* observer_;
  Defects defects_;
  std::list<Context> contexts_;
  Context* running_;
  // Part of the real one, since Windows knows where that is.
  std::array<char, 128 * 1024> thread_stack_;
};

}  // namespace xtc::guest::abi
