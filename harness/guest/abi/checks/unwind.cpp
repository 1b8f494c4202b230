#include <unwind.h>

#include "harness/guest/abi/glue/first_functions.hpp"
#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

// A fiber's real frames number three or four.
constexpr int too_many_frames = 200;

// What the fiber has got through. It cannot report for itself: its registers may be anything.
enum class Progress { none, entered, caught, traced };
volatile Progress progress = Progress::none;
int frames = 0;

struct Thrown {};

[[gnu::noinline]] void throw_one() { throw Thrown{}; }

_Unwind_Reason_Code count_frame(_Unwind_Context*, void*) {
  return ++frames < too_many_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((no_sanitize("address", "thread"))) void unwind_in_fiber() {
  progress = Progress::entered;
  try {
    throw_one();
  } catch (const Thrown&) {
    progress = Progress::caught;
  }
  _Unwind_Backtrace(count_frame, nullptr);
  progress = Progress::traced;
  xtc_probe_entry_0();
  __builtin_trap();
}

constexpr const char* advice =
    "An unwinder must find an end behind the entry function: a return address of zero, or a "
    "trampoline whose unwind information says that it has no caller";

void check_unwinder() {
  Rig rig({});
  rig.end_in({.entry = unwind_in_fiber});
  const std::string trouble = rig.defects().explain();
  if (progress == Progress::entered) {
    fail("an exception cannot be thrown and caught inside a fiber: " + trouble);
  }
  if (progress == Progress::caught) {
    fail(text("a backtrace in a fiber broke after %d frames: %s. %s", frames, trouble.c_str(),
              advice));
  }
  if (frames >= too_many_frames) fail(text("a backtrace in a fiber never ends. %s", advice));
  rig.defects().fail_if_any();
}

// Follows the chain as a profiler does: each link leads further up the same stack, until zero. `sp`
// has no bias.
void follow_frame_chain(Word sp, const RegisterValues& registers, const Context& fiber,
                        Defects& defects) {
  const FrameChain& chain = *convention().frame_chain;
  const Word head = chain.head == nullptr
                        ? sp
                        : address_of(&registers[convention().registers[chain.head].offset]);
  const Word top = fiber.stack->is_within_fences(sp) ? fiber.stack->end() : sp + Fenced::fence_size;
  Word floor = sp;
  for (Word link = at<Word>(head); link != 0;) {
    const Word next = link + convention().stack.bias + chain.link_offset;
    if (next < floor || next > top - sizeof(Word) || next % sizeof(Word) != 0) {
      defects.add(
          {"frame chain",
           "a new context's frame-pointer chain does not end in 0, so a profiler may crash on it",
           text("from %s it leads to %s, which is no frame of this stack",
                chain.head != nullptr ? chain.head : "the back chain", hex(link).c_str())});
      return;
    }
    floor = next + sizeof(Word);
    link = at<Word>(next);
  }
}

void inspect_frame_chain(const Hop& hop, Defects& defects) {
  if (!hop.at_entry) return;
  follow_frame_chain(hop.arrival.sp + convention().stack.bias, hop.arrival.registers, hop.to,
                     defects);
}

// Glue that is compiled without frame pointers uses that register as it likes, so the chain is
// judged where the glue starts. False if none runs before the entry function.
bool check_frame_chain_under_glue() {
  if (compiled_code().empty()) return false;
  const RegisterMap map;
  Defects defects;
  const bool has_glue =
      visit_first_functions(&map, [&](const FirstFunction& first, const Context& fiber) {
        follow_frame_chain(first.step.sp, first.registers, fiber, defects);
      });
  defects.warn_if_any();
  return has_glue;
}

void check_frame_chain() {
  if (check_frame_chain_under_glue()) return;
  Rig rig({inspect_frame_chain});
  rig.tour();
  rig.defects().warn_if_any();
}

}  // namespace

CHECK("abi/unwind", "Exceptions and backtraces work inside a fiber, and stop at its entry") {
  if (convention().frame_chain) check_frame_chain();
  check_unwinder();
}

}  // namespace xtc::guest::abi
