// What the ABI checks need from the operating system.
#pragma once

#include <optional>
#include <span>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

// Zeroed, and above 4 GiB where that exists, so that a pointer cut to 32 bits is a wrong one.
Word map_memory(std::size_t size);
void unmap_memory(Word address, std::size_t size);

// Whether there is memory for a frame below `sp`. It may overwrite some of it.
bool has_room_below(Word sp);

// What thread-local variables are found from, read afresh.
Word thread_pointer();

// Empty where an object cannot ask for that.
std::optional<bool> stack_is_executable();

struct Fault {
  const char* name;
  Word address;
};

// Call it once, before the first run of the probe; and the second on any other thread, one at a
// time.
void catch_faults();
void catch_faults_on_this_thread();

// xtc_probe_run, with a crash on the way turned into an arrival at Site::fault.
std::optional<Fault> run_probe();

// The moment before one instruction of a switch.
struct Step {
  Word pc;
  Word sp;  // without the bias
  bool signals_blocked;
  bool thread_pointer_moved;
  std::optional<Word> entry_register{};
};

class StepObserver {
 public:
  // Runs in a handler, on a stack of its own. Returning true makes this step a real interruption,
  // with whatever the kernel would itself write to the interrupted stack.
  virtual bool on_step(const Step& step) = 0;

  // False lets the switch run on unobserved.
  virtual bool wants_steps() const { return true; }

  // Whether it also observes calls that are no switch, such as that of `make`.
  virtual bool wants_calls() const { return false; }

  // Past this a switch runs on unobserved: stepping a load-reserved loop would never end.
  virtual int step_limit() const { return 2000; }

 protected:
  ~StepObserver() = default;
};

// Whether each step writes below the stack pointer, whatever its observer does.
extern const bool steps_use_the_stack;

// run_probe, stopping before every instruction from the departure's function to the arrival,
// both included.
std::optional<Fault> step_probe(StepObserver& observer);

// The next two are for on_step.

// The system's record of the interrupted registers. Changes take effect if on_step returns true.
std::span<unsigned char> interrupted_state();

// Walks the interrupted stack as a sampling profiler does, and counts up to `limit` frames: none
// if the unwinder cannot get out of a handler.
int count_frames(int limit);

}  // namespace xtc::guest::abi
