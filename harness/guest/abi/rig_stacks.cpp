// The part of the rig that decides whether a new context is on a stack that it may run on.
#include <algorithm>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/session.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {

bool Rig::start_running(Context& fiber) {
  const Word sp = callers_sp(xtc_probe_arrival.sp);
  fiber.frames_end = sp - convention().stack.return_address;
  fiber.has_own_stack = !fiber.stack->is_within_fences(sp);
  const bool is_usable = !fiber.has_own_stack || has_room_below(sp);
  if (is_usable && convention().passing.in_registers == 0) {
    xtc_probe_arrival.arguments = {at<Word>(sp), at<Word>(sp + sizeof(Word))};
  }
  if (!fiber.has_own_stack) return true;
  const bool may_own = subject::traits().may_own_stacks;
  if (is_usable && (allows_any_stack_ || (may_own && !is_taken(sp)))) return true;

  Defects so_far = defects_;
  if (is_usable && !allows_any_stack_ && copies_stacks(fiber)) {
    abandon({protocol::Status::error, protocol::copies_stacks});
  }
  defects_ = std::move(so_far);
  const bool lacks_destroy =
      is_usable && !may_own && subject::traits().shape == subject::Shape::xtc;
  derail(may_own && is_usable ? "a new context started on another context's stack"
                              : "a new context did not start on its stack",
         text("its stack pointer is %s, and the stack is %s to %s%s", hex(sp).c_str(),
              hex(fiber.stack->begin()).c_str(), hex(fiber.stack->end()).c_str(),
              lacks_destroy ? "; a `make` that allocates stacks needs the role `destroy`" : ""));
  return false;
}

bool Rig::is_taken(Word sp) const {
  return room_below(sp) != 0 || std::ranges::any_of(contexts_, [&](const Context& other) {
           return other.started && are_near(sp, other.frames_end);
         });
}

// Lets another fiber take the place of this one, which has just started, and sees whether the
// switch brings its frame back. The rig is good for nothing afterwards.
bool Rig::copies_stacks(Context& fiber) {
  allows_any_stack_ = true;
  inspections_.clear();
  observer_ = nullptr;
  arrive(fiber, fiber.argument);
  switch_to(thread());
  Context& other = spawn();
  switch_to(other);
  switch_to(thread());
  if (defects_.has(derailed) || !are_near(other.frames_end, fiber.frames_end)) return false;
  fill(fiber.guard_address, fiber.result, 0);
  switch_to(fiber);
  return !defects_.has(derailed) && !damage_to_frame(fiber);
}

}  // namespace xtc::guest::abi
