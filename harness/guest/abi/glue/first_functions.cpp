#include "harness/guest/abi/glue/first_functions.hpp"

#include <algorithm>

#include "harness/guest/abi/rig.hpp"

namespace xtc::guest::abi {

// A step may interrupt malloc, so the room is taken here.
FirstFunctions::FirstFunctions(const RegisterMap* map) : map_(map) { entries_.reserve(8); }

bool FirstFunctions::on_step(const Step& step) {
  if (threads_sp_ == 0) threads_sp_ = step.sp;
  const CodeMark* code = code_.around(step.pc);
  // A direct call skips the two instructions that use the entry register.
  const Word skipped = convention().entry_register != nullptr ? 8 : 0;
  const bool is_start = code != nullptr && code->kind == CodeMark::Kind::start &&
                        (step.pc == code->begin || step.pc == code->begin + skipped);
  if (is_start && !was_compiled_ && is_new_stack(step.sp) &&
      entries_.size() < entries_.capacity()) {
    entries_.push_back({code, step});
    if (map_ != nullptr) entries_.back().registers = map_->read_all(interrupted_state());
  }
  was_compiled_ = code != nullptr;
  has_arrived_ = step.pc == first_instruction(address_of(xtc_probe_entry_0));
  return false;
}

bool FirstFunctions::is_new_stack(Word sp) const {
  return !are_near(sp, threads_sp_) && std::ranges::none_of(entries_, [&](const Entry& entry) {
    return are_near(sp, entry.step.sp);
  });
}

}  // namespace xtc::guest::abi
