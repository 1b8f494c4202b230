// Finds the first compiled function on each new stack, in `make` as in a switch.
#pragma once

#include "harness/guest/abi/glue/compiled_code.hpp"
#include "harness/guest/abi/glue/register_map.hpp"
#include "harness/guest/abi/system/system.hpp"

namespace xtc::guest::abi {

class FirstFunctions final : public StepObserver {
 public:
  struct Entry {
    const CodeMark* code;
    Step step;
    RegisterValues registers{};  // if there is a map
  };

  explicit FirstFunctions(const RegisterMap* map = nullptr);

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  bool on_step(const Step& step) override;
  bool wants_steps() const override { return !has_arrived_; }
  bool wants_calls() const override { return true; }
  bool is_new_stack(Word sp) const;

  const CompiledCode& code_ = compiled_code();
  const RegisterMap* map_;
  std::vector<Entry> entries_;
  Word threads_sp_ = 0;
  bool was_compiled_ = false;
  bool has_arrived_ = false;
};

}  // namespace xtc::guest::abi
