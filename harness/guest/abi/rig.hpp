// Plays the thread and its fibers through the switch under test, and has each arrival inspected.
#pragma once

#include <functional>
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
  // Compiled code to start at, in place of the probe.
  void (*entry)() = nullptr;
  // Compiled code that calls `make` in a way of its own.
  void (*make)(Context* fiber) = nullptr;
};

// One switch that reached the place where it should. A call of `make` or `get` is a hop from the
// thread to itself.
struct Hop {
  const Context& from;
  const Context& to;
  const Snapshot& arrival;
  bool at_entry;
  std::optional<subject::Handover> handover;
  const char* role = nullptr;  // of such a call

  bool is_switch() const { return role == nullptr; }

  // "switch 2, fiber A to the thread"
  std::string when() const;
  // "expected 0x10, found 0x20; switch 2, fiber A to the thread"
  std::string mismatch(std::uint64_t expected, std::uint64_t found) const;
};

using Inspection = void (*)(const Hop& hop, Defects& defects);

// The stack pointer as it was before the call instruction, and without the bias.
Word callers_sp(Word sp_at_entry);

// Whether two stack pointers are close enough to be taken for one stack's.
bool are_near(Word sp, Word other);

// "switch+0x1c"
std::string describe_code(Word pc);

// It holds the thread's stack, so it must be a local variable. Once a switch has gone astray,
// which is a defect under the key `derailed`, nothing more is run.
class Rig {
 public:
  static constexpr const char* derailed = Defects::derailed;

  explicit Rig(std::vector<Inspection> inspections, StepObserver* observer = nullptr);
  ~Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  Context& thread() { return *thread_.context; }

  // Only while the thread runs.
  Context& spawn(const FiberPlan& plan = {});
  // Calls `get`, for a context that runs on the thread's stack.
  Context& checkpoint();
  // Calls a function that returns.
  void call(const char* role, const subject::Call& call);
  // Runs `body` on a new thread, which is thread() meanwhile and must be running at its end.
  void on_another_thread(const std::function<void()>& body);

  // With `ontop`, by the role of that name.
  void switch_to(Context& to, Word ontop = 0);

  // Spawns two fibers, and makes each kind of switch once: into a new context from the thread and
  // from a fiber, between fibers, and to and from the thread.
  void tour(const FiberPlan& plan = {});

  // Starts a fiber at compiled code, which must end by calling xtc_probe_entry_0. There is no way
  // back to the thread's context from there, so it is the last thing that a check does.
  void end_in(const FiberPlan& plan);

  // Starts a fiber whose entry returns, and expects the thread to go on.
  void run_to_return(const FiberPlan& plan);

  // For contexts that a check has tampered with: `destroy` will not get them.
  void leak_contexts() { leaks_ = true; }

  // How much of a stack lies below `sp`; 0 if it is on none of the rig's.
  Word room_below(Word sp) const;

  void inspect_fences();
  const Defects& defects() const { return defects_; }

 private:
  struct Thread {
    Context* context;
    Snapshot registers;
  };

  void adopt_this_thread(const char* name, std::span<char> stack);
  void call_from(Context& caller, const char* role, const subject::Call& call);
  std::optional<Fault> run(Context& from, const subject::Call& call, bool is_switch);
  bool run_switch(Context& to, const Context& destination, std::uint64_t value, Word ontop = 0);
  void arrive(Context& to, std::uint64_t value);
  void inspect(const Hop& hop);

  // In rig_stacks.cpp.
  bool start_running(Context& fiber);
  bool is_taken(Word sp) const;
  bool copies_stacks(Context& fiber);

  void derail(const std::string& summary, const std::string& detail);

  std::vector<Inspection> inspections_;
  StepObserver* observer_;
  Defects defects_;
  std::list<Context> contexts_;
  Thread thread_{};
  Context* running_ = nullptr;
  int fibers_ = 0;
  bool leaks_ = false;
  bool allows_any_stack_ = false;
  // Part of the real one, since Windows knows where that is.
  std::array<char, 128 * 1024> thread_stack_;
};

}  // namespace xtc::guest::abi
