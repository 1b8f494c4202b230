// Two threads take turns, each with contexts of its own. A byte of the switch's data that changes
// under both belongs to no context and to no thread, so they would race for it if they ran at once.
#include <algorithm>
#include <cstring>

#include "harness/guest/abi/objects/facts.hpp"
#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

class VariableWatch final : public StepObserver {
 public:
  explicit VariableWatch(const std::vector<ObjectFact>& facts) {
    for (const ObjectFact& fact : facts) {
      const std::vector<unsigned char> zeros(fact.size);
      variables_.push_back({fact, zeros, zeros});
    }
  }

  // What `make` writes is left out: it is rare enough to be done under a lock.
  void tour(Rig& rig, unsigned char thread_bit) {
    Context& a = rig.spawn();
    Context& b = rig.spawn();
    thread_bit_ = thread_bit;
    for (Variable& variable : variables_)
      std::memcpy(variable.seen.data(), variable.bytes(), variable.fact.size);
    for (Context* next : {&a, &b, &a, &rig.thread(), &b, &rig.thread()}) {
      rig.switch_to(*next);
      for (Variable& variable : variables_) note_changes(variable);
    }
  }

  // Their names, with commas.
  std::string changed_by(unsigned char thread_bits) const {
    std::string names;
    for (const Variable& variable : variables_) {
      if (std::ranges::count(variable.writers, thread_bits) == 0) continue;
      names.append(names.empty() ? "" : ", ").append(variable.fact.text);
    }
    return names;
  }

 private:
  struct Variable {
    ObjectFact fact;
    std::vector<unsigned char> seen;
    std::vector<unsigned char> writers;  // of each byte

    const unsigned char* bytes() const { return &at<unsigned char>(fact.address); }
  };

  // For a value that is put back before the switch ends. A pool of stacks would take too long.
  bool on_step(const Step&) override {
    constexpr std::size_t largest = 4096;
    for (Variable& variable : variables_) {
      if (variable.fact.size <= largest) note_changes(variable);
    }
    return false;
  }

  void note_changes(Variable& variable) const {
    const unsigned char* now = variable.bytes();
    if (std::memcmp(now, variable.seen.data(), variable.fact.size) == 0) return;
    for (std::size_t i = 0; i < variable.fact.size; ++i) {
      if (now[i] != variable.seen[i]) variable.writers[i] |= thread_bit_;
      variable.seen[i] = now[i];
    }
  }

  std::vector<Variable> variables_;
  unsigned char thread_bit_ = 0;
};

}  // namespace

CHECK("abi/shared-state", "Two threads can switch at the same time") {
  require_objects();
  const std::vector<ObjectFact> variables = facts_about(Topic::variable);
  if (variables.empty()) return require_all_read();

  enum : unsigned char { first = 1, second = 2 };
  VariableWatch watch(variables);
  Rig rig({}, &watch);
  watch.tour(rig, first);
  if (rig.defects().has(Rig::derailed)) fail("even on one thread, " + rig.defects().explain());
  stage("switching on a second thread");
  rig.on_another_thread([&] { watch.tour(rig, second); });

  const std::string names = watch.changed_by(first | second);
  if (names.empty()) return require_all_read();
  warn(
      "the switch writes to " + names +
      ", which all threads share, so two that switch at once race. Keep that in a register, in the "
      "context or in a thread-local variable. If it is atomic or locked, or only one thread "
      "switches, waive this");
}

}  // namespace xtc::guest::abi
