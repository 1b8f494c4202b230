#include "harness/guest/abi/glue/inner_calls.hpp"

#include <algorithm>
#include <cstring>

#include "harness/guest/abi/glue/register_map.hpp"
#include "harness/guest/abi/rig.hpp"
#include "harness/guest/verdict.hpp"
#include "harness/protocol/debugging.hpp"

namespace xtc::guest::abi {
namespace {

// A step may interrupt malloc, so every list has its room from the start.
constexpr std::size_t most_calls = 256;

// A call instruction that has returned from another stack.
struct SwitchingCall {
  const CodeMark* mark;
  bool is_system_v = false;
};

// One execution of a call instruction.
struct OpenCall {
  const CodeMark* mark;
  Word sp;
  int stack_changes;  // before it
  bool may_return_twice;
  bool has_returned = false;
  RegisterValues real{};
  RegisterValues given{};
};

struct Difference {
  const Register* in;
  const CodeMark* call;
  RegisterValues given;
  RegisterValues found;
};

bool differs(const Register& r, const RegisterValues& a, const RegisterValues& b) {
  return std::memcmp(&a[r.offset], &b[r.offset], r.size) != 0;
}

// On Windows a routine may be declared `sysv_abi`. Its callers then save these themselves.
bool is_scratch_in_system_v(const Register& r) {
  return r.name == "rdi" || r.name == "rsi" || r.name.starts_with("xmm");
}

bool looks_like_system_v(const RegisterValues& given, const RegisterValues& found) {
  if (!convention().has_teb) return false;
  const Registers& all = convention().registers;
  const auto is_lost = [&](const Register& r) { return differs(r, given, found); };
  return (is_lost(all["rdi"]) || is_lost(all["rsi"])) &&
         std::ranges::all_of(all, [&](const Register& r) { return r.size < 16 || is_lost(r); });
}

class WatchedTour final : StepObserver {
 public:
  WatchedTour(const RegisterMap& map, std::vector<SwitchingCall> to_plant)
      : map_(map), to_plant_(std::move(to_plant)) {
    open_.reserve(most_calls);
    switching_.reserve(most_calls);
    differences_.reserve(map.entries().size());
    Rig rig({}, this);
    if (!to_plant_.empty()) rig.leak_contexts();
    rig.tour();
    if (is_inside_ || is_overrun_) {
      obstacle_ = text(
          "a switch takes more than %d instructions or %zu calls, or has one that "
          "cannot be stepped",
          step_limit(), most_calls);
    }
    if (!rig.defects().empty()) obstacle_ = rig.defects().explain();
  }

  const std::vector<SwitchingCall>& switching_calls() const { return switching_; }

  InnerCalls findings() const {
    InnerCalls calls{{}, obstacle_};
    for (const Difference& m : differences_) {
      const auto part = [&](const RegisterValues& all) {
        return std::vector(&all[m.in->offset], &all[m.in->offset] + m.in->size);
      };
      calls.losses.push_back({m.in, m.call, part(m.given), part(m.found)});
    }
    return calls;
  }

 private:
  int step_limit() const override { return 10'000; }
  bool wants_steps() const override { return !is_overrun_; }

  bool on_step(const Step& step) override {
    const bool is_first = step.pc == first_instruction(xtc_probe_departure.pc) &&
                          step.sp + convention().stack.return_address ==
                              xtc_probe_departure.sp + convention().stack.bias;
    is_overrun_ |= is_first && is_inside_;  // the end of the last switch was not seen
    is_inside_ = !is_in_probe(step.pc);
    if (!are_near(step.sp, last_sp_)) ++stack_changes_;
    last_sp_ = step.sp;

    const CodeMark* code = code_.around(step.pc);
    const CodeMark* returned = code_.call_returning_to(step.pc);
    bool has_edited = false;
    if (calling_ == nullptr) {
      // A branch within the function may lead there too.
      if (returned != nullptr && returned->function != last_function_) {
        has_edited = end_call(*returned, step.sp);
      }
    } else if (!convention().has_delay_slots || step.pc != calling_->begin + 4) {
      if (returned != calling_) has_edited = begin_call(*calling_, code);
      calling_ = nullptr;
    }
    if (const CodeMark* call = code_.call_at(step.pc)) {
      calling_ = call;
      calling_sp_ = step.sp;
    }
    last_function_ = code != nullptr ? code->function : nullptr;
    return has_edited;
  }

  const SwitchingCall* planned(const CodeMark& call) const {
    const auto found = std::ranges::find(to_plant_, &call, &SwitchingCall::mark);
    return found == to_plant_.end() ? nullptr : &*found;
  }

  bool is_owed(const CodeMark& call, const Register& r) const {
    const SwitchingCall* plan = planned(call);
    return plan == nullptr || !plan->is_system_v || !is_scratch_in_system_v(r);
  }

  // At the callee's first instruction, so that the call itself may go through any register.
  bool begin_call(const CodeMark& call, const CodeMark* callee) {
    std::erase_if(open_,
                  [&](const OpenCall& old) { return old.mark == &call && old.sp == calling_sp_; });
    is_overrun_ |= open_.size() == most_calls;
    if (is_overrun_) return false;
    const bool is_compiled = callee != nullptr && callee->kind == CodeMark::Kind::start;
    OpenCall& open = open_.emplace_back(OpenCall{&call, calling_sp_, stack_changes_, !is_compiled});
    const std::span<unsigned char> state = interrupted_state();
    open.real = map_.read_all(state);
    for (const RegisterMap::Entry& entry : map_.entries()) {
      if (planned(call) != nullptr && entry.takes_any_value && is_owed(call, *entry.of)) {
        RegisterMap::write(entry, xtc_probe_departure.registers, state);
      }
    }
    open.given = map_.read_all(state);
    return true;
  }

  bool end_call(const CodeMark& call, Word sp) {
    // A callee may have popped its arguments.
    constexpr Word most_popped = 64;
    const auto distance = [&](const OpenCall& c) { return c.mark == &call ? sp - c.sp : ~Word{0}; };
    const auto open = std::ranges::min_element(open_, {}, distance);
    if (open == open_.end() || distance(*open) > most_popped) return false;

    const bool has_switched = open->stack_changes != stack_changes_;
    const bool is_judged = has_switched || planned(call) != nullptr;
    if (is_judged) judge(*open, has_switched);
    open->has_returned = true;
    if (!open->may_return_twice) open_.erase(open);
    return is_judged;
  }

  // The caller gets its own values back, so that it runs on whatever was lost.
  void judge(const OpenCall& open, bool has_switched) {
    const CodeMark& call = *open.mark;
    const std::span<unsigned char> state = interrupted_state();
    const RegisterValues found = map_.read_all(state);
    if (has_switched && switching_.size() < most_calls &&
        std::ranges::count(switching_, &call, &SwitchingCall::mark) == 0) {
      switching_.push_back({&call, looks_like_system_v(open.given, found)});
    }
    // The second return of a setjmp finds a window as its function last left it.
    const bool is_exact = !open.has_returned || !convention().registers.has(Role::outer_window);
    for (const RegisterMap::Entry& entry : map_.entries()) {
      const Register& r = *entry.of;
      if (!is_owed(call, r)) continue;
      if (is_exact && differs(r, open.given, found) &&
          std::ranges::count(differences_, &r, &Difference::in) == 0) {
        differences_.push_back({&r, &call, open.given, found});
      }
      RegisterMap::write(entry, open.real, state);
    }
  }

  const CompiledCode& code_ = compiled_code();
  const RegisterMap& map_;
  std::vector<SwitchingCall> to_plant_;
  std::vector<SwitchingCall> switching_;
  std::vector<OpenCall> open_;
  std::vector<Difference> differences_;
  std::string obstacle_;

  const CodeMark* calling_ = nullptr;  // its callee is yet to be reached
  Word calling_sp_ = 0;
  const char* last_function_ = nullptr;
  Word last_sp_ = 0;
  int stack_changes_ = 0;
  bool is_inside_ = false;
  bool is_overrun_ = false;
};

}  // namespace

InnerCalls watch_inner_calls() {
  if (!compiled_code().has_calls()) return {};
  if (protocol::is_debugged()) return {{}, "they cannot be stepped under a debugger"};
  const RegisterMap map;
  const WatchedTour survey(map, {});
  InnerCalls seen = survey.findings();
  // Patterns are safe only where each return is seen.
  if (!seen.obstacle.empty() || survey.switching_calls().empty()) return seen;
  return WatchedTour(map, survey.switching_calls()).findings();
}

}  // namespace xtc::guest::abi
