#include "harness/guest/abi/glue/first_functions.hpp"

#include <algorithm>

#include "harness/guest/abi/rig.hpp"

namespace xtc::guest::abi {
namespace {

class FirstFunctions final : public StepObserver {
 public:
  // A step may interrupt malloc, so the room is taken here.
  explicit FirstFunctions(const RegisterMap* map) : map_(map) { entries_.reserve(8); }

  const std::vector<FirstFunction>& entries() const { return entries_; }

 private:
  bool on_step(const Step& step) override;
  bool wants_steps() const override { return !has_arrived_; }
  bool wants_calls() const override { return true; }
  bool is_new_stack(Word sp) const;

  const CompiledCode& code_ = compiled_code();
  const RegisterMap* map_;
  std::vector<FirstFunction> entries_;
  Word threads_sp_ = 0;
  bool was_compiled_ = false;
  bool has_arrived_ = false;
};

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
  return !are_near(sp, threads_sp_) &&
         std::ranges::none_of(
             entries_, [&](const FirstFunction& entry) { return are_near(sp, entry.step.sp); });
}

}  // namespace

bool visit_first_functions(const RegisterMap* map, const FirstFunctionVisitor& visit) {
  FirstFunctions watch(map);
  Rig rig({}, &watch);
  Context& fiber = rig.spawn();
  rig.switch_to(fiber);
  rig.switch_to(rig.thread());
  for (const FirstFunction& first : watch.entries()) visit(first, fiber);
  return !watch.entries().empty();
}

}  // namespace xtc::guest::abi
