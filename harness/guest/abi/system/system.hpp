// What the ABI checks need from the operating system.
#pragma once

#include <optional>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

// Zeroed, and above 4 GiB where that exists, so that a pointer cut to 32 bits is a wrong one.
Word map_memory(std::size_t size);
void unmap_memory(Word address, std::size_t size);

// Empty where an object cannot ask for that.
std::optional<bool> stack_is_executable();

struct Fault {
  const char* name;
  Word address;
};

// Call it once, before the first run of the probe.
void catch_faults();

// xtc_probe_run, with a crash on the way turned into an arrival at Site::fault.
std::optional<Fault> run_probe();

// The moment before one instruction of a switch.
struct Step {
  Word pc;
  Word sp;  // without the bias
  bool signals_blocked;
  bool thread_pointer_moved;
};

class StepObserver {
 public:
  // Runs in a handler, on a stack of its own. Returning true makes this step a real interruption,
  // with whatever the kernel would itself write to the interrupted stack.
  virtual bool on_step(const Step& step) = 0;

  // False lets the switch run on unobserved.
  virtual bool wants_steps() const { return true; }

 protected:
  ~StepObserver() = default;
};

// Whether each step writes below the stack pointer, whatever its observer does.
extern const bool steps_use_the_stack;

// Past this a switch runs on unobserved: stepping a load-reserved loop would never end.
constexpr int max_steps_per_switch = 2000;

// run_probe, stopping before every instruction from the departure's function to the arrival,
// both included.
std::optional<Fault> step_probe(StepObserver& observer);

}  // namespace xtc::guest::abi
