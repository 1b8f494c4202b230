#include "harness/host/watch/calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "harness/utility/error.hpp"

namespace xtc::host::watch {
namespace {

using rules::FpField;
using rules::FpSetting;
using rules::Register;
using rules::Role;

// Where no loader puts code, and unlike any number that a stack is likely to hold.
constexpr Word first_trap_32 = 0xe5a50000;
constexpr Word first_trap_64 = 0xa5a5a50000;
constexpr Word trap_spacing = 16;

// How far below a call its routine may throw. Any further might be another context's stack.
constexpr Word unwinding_reach = 8192;

Word bits_of(const FpField& field, const FpSetting& setting) {
  return setting[field.word] & field.mask;
}

void copy_bits(const FpField& field, const FpSetting& from, FpSetting& to) {
  to[field.word] = (to[field.word] & ~field.mask) | bits_of(field, from);
}

bool is_saved(const Register& r) { return r.role == Role::saved || r.role == Role::field; }

}  // namespace

Calls::Calls(Cpu& cpu, Findings& findings)
    : cpu_(cpu), machine_(cpu.machine()), convention_(machine_.convention()), findings_(findings) {
  for (const Register& r : convention_.registers) {
    if (is_saved(r) && !cpu.has(r))
      throw InconclusiveError("the debugging stub does not show " + r.name);
    if (is_saved(r) || (r.role == Role::reserved && cpu.has(r))) {
      registers_.push_back(r);
    } else if (r.role != Role::platform) {
      add_once(findings.unjudged, r.role == Role::outer_window ? "outer register windows" : r.name);
    }
  }
  if (machine_.thread_pointer == nullptr) return;
  const Register pointer{machine_.thread_pointer, 0, machine_.word_size, Role::reserved};
  if (cpu.has(pointer)) {
    registers_.push_back(pointer);
  } else {
    add_once(findings.unjudged, "the thread pointer");
  }
}

bool Calls::any_suspended() const {
  return std::ranges::any_of(calls_, [](const Call& call) { return !call.returned; });
}

bool Calls::is_suspended_near(Word sp) const {
  return std::ranges::any_of(
      calls_, [&](const Call& call) { return !call.returned && call.sp + 64 - sp < 4096; });
}

Word Calls::trap_of(const Call& call) const {
  return (machine_.word_size == 4 ? first_trap_32 : first_trap_64) +
         trap_spacing * (call.number - 1);
}

Word Calls::planted_link(const Call& call) const {
  return (trap_of(call) - machine_.return_offset) | (call.link & machine_.mode_bits);
}

Call* Calls::returning_to(Word pc) {
  if (calls_.empty()) return nullptr;
  const Word index = (pc - trap_of(calls_.front())) / trap_spacing;
  return index < calls_.size() && trap_of(calls_[index]) == pc ? &calls_[index] : nullptr;
}

Call& Calls::plant(const std::string& routine, const Image& image) {
  const Word link = cpu_.link();
  const Word site = (link & ~machine_.mode_bits) + machine_.return_offset;
  const Call* outer = returning_to(site);  // which has made a tail call
  const FpSetting fp = cpu_.fp_control();
  Call& call = calls_.emplace_back(Call{static_cast<int>(calls_.size()) + 1,
                                        routine,
                                        outer ? outer->site : image.describe(site),
                                        cpu_.sp(),
                                        link,
                                        {},
                                        {},
                                        fp,
                                        fp});
  for (const Register& r : registers_) {
    Blob value = call.own.emplace_back(cpu_.get(r));
    if (is_saved(r) && (machine_.unplanted == nullptr || r.name != machine_.unplanted)) {
      rules::write_pattern(value.data(), r, call.number);
      cpu_.set(r, value);
    }
    call.given.push_back(value);
  }
  cpu_.set_link(planted_link(call));
  ++findings_.calls;
  add_once(findings_.routines, routine);
  return call;
}

void Calls::plant_fp_control(Call& call) {
  // A program with several settings needs none of ours, which could be taken for one of its own.
  if (std::ranges::any_of(calls_, [&](const Call& other) {
        return std::ranges::any_of(convention_.fp.fields, [&](const FpField& field) {
          return bits_of(field, other.own_fp) != bits_of(field, call.own_fp);
        });
      })) {
    return;
  }
  for (const FpField& field : convention_.fp.fields) {
    // Unmasking a trap would raise any exception that the program has left pending.
    if (std::string_view(field.name).ends_with("trap mask")) continue;
    call.given_fp[field.word] ^= field.mask & -field.mask;
  }
  cpu_.set_fp_control(call.given_fp);
}

bool Calls::withdraw_fp_control(const Call& call) {
  if (call.given_fp == call.own_fp) return false;
  FpSetting setting = cpu_.fp_control();
  const FpSetting before = setting;
  for (const FpField& field : convention_.fp.fields) {
    if (bits_of(field, setting) == bits_of(field, call.given_fp))
      copy_bits(field, call.own_fp, setting);
  }
  cpu_.set_fp_control(setting);
  return setting != before;
}

rules::Origin Calls::origin_of(const Blob& found, const Register& r, const Call& call,
                               const Call* from) const {
  for (const Call& other : calls_ | std::views::reverse) {
    // A field's few values recur, so only the latest call can be told by them.
    if (r.role == Role::field && &other != from) continue;
    for (std::size_t i = 0; i < registers_.size(); ++i) {
      const bool is_pattern = other.given[i] != other.own[i] || &other == from;
      if (!is_pattern || other.given[i] != found) continue;
      return {rules::Owner{"the call at " + other.site, &registers_[i], other.number},
              &other != from && other.sp == call.sp};
    }
  }
  return {};
}

void Calls::judge_registers(const Call& call, const Call* from, const std::string& when) {
  rules::Defects& defects = findings_.registers;
  // getcontext leaves SPARC's window on the stack, where a later call overwrites it. C allows that.
  const bool window_is_gone = call.returned && convention_.registers.has(Role::outer_window);
  if (window_is_gone) add_once(findings_.unjudged, "the register window at a second return");
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    const Register& r = registers_[i];
    const Blob found = cpu_.get(r);
    if (defects.has(r.name) || (window_is_gone && is_saved(r))) continue;
    if (!is_saved(r)) {
      // A context may have moved to another thread, so the other side's value is the right one.
      if (from == nullptr || found == from->own[i]) continue;
      defects.add(rules::changed_reserved_register({r, from->own[i], found, machine_.order}, when));
    } else if (found != call.given[i] && !(call.unwound && found == call.own[i])) {
      defects.add(rules::lost_register(convention_, {r, call.given[i], found, machine_.order},
                                       origin_of(found, r, call, from), when));
    }
  }
  const Word expected = call.sp + convention_.stack.return_address;
  const bool popped_result =
      convention_.passing.pops_result_address && cpu_.sp() == expected + machine_.word_size;
  if (cpu_.sp() != expected && !popped_result)
    defects.add(rules::changed_stack_pointer(expected, cpu_.sp(), when));
  constexpr Word direction_flag = 0x400;
  if (machine_.flags != nullptr && (cpu_.get(machine_.flags) & direction_flag) != 0) {
    defects.add(rules::direction_flag_set(when));
  }
}

void Calls::judge_fp_control(const Call& call, const Departure& from, const std::string& when) {
  const FpSetting setting = cpu_.fp_control();
  bool sides_differ = false;
  for (const FpField& field : convention_.fp.fields) {
    const Word expected = bits_of(field, call.given_fp);
    const Word found = bits_of(field, setting);
    const Word others = bits_of(field, from.fp);
    sides_differ = sides_differ || expected != others;
    if (found == expected) continue;
    findings_.fp_control.add(
        rules::lost_fp_field(convention_, field, expected, found, others, when));
  }
  if (sides_differ) ++findings_.fp_switches;
}

// To what it would be without us: a setting that leaks is still the other side's.
void Calls::restore_fp_control(const Call& call, const Departure& from) {
  FpSetting setting = cpu_.fp_control();
  for (const FpField& field : convention_.fp.fields) {
    const Word found = bits_of(field, setting);
    if (found == bits_of(field, call.given_fp)) {
      copy_bits(field, call.own_fp, setting);
    } else if (from.call != nullptr && found == bits_of(field, from.fp)) {
      copy_bits(field, from.call->own_fp, setting);
    }
  }
  cpu_.set_fp_control(setting);
}

void Calls::finish(Call& call, const Departure& from) {
  const bool is_switch = from.call != nullptr && from.call != &call;
  const std::string when =
      is_switch ? fmt::format("switch {}, {} to {}", from.call->number, from.call->site, call.site)
                : fmt::format("the return of {} to {}", call.routine, call.site);
  judge_registers(call, from.call, when);
  if (is_switch) {
    ++findings_.switches;
    findings_.sites.insert(call.site);
    if (call.fp_is_certain && !call.unwound) judge_fp_control(call, from, when);
  }

  restore_fp_control(call, from);
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    if (is_saved(registers_[i])) cpu_.set(registers_[i], call.own[i]);
  }
  if (machine_.link != nullptr && cpu_.link() == planted_link(call)) cpu_.set_link(call.link);
  cpu_.jump((call.link & ~machine_.mode_bits) + machine_.return_offset);
  call.returned = true;
}

void Calls::clear_for_unwinding() {
  // The innermost first: its own values may be an outer call's patterns.
  for (Call& call : calls_ | std::views::reverse) {
    if (!call.returned && call.sp + 64 - cpu_.sp() < unwinding_reach) clear_frames(call);
  }
}

void Calls::clear_frames(Call& call) {
  const std::size_t word = machine_.word_size;
  const Word bottom = cpu_.sp() + convention_.stack.bias;
  const Word top = call.sp + convention_.stack.bias + convention_.stack.callee_area + 4 * word;
  const Blob frames = cpu_.remote().read(bottom, top > bottom ? top - bottom : 0);
  const auto replace = [&](const Blob& planted, const Blob& own) {
    bool any = false;
    for (std::size_t at = 0; at + planted.size() <= frames.size(); at += word) {
      if (!std::equal(planted.begin(), planted.end(), &frames[at])) continue;
      cpu_.remote().write(bottom + at, own);
      any = true;
    }
    return any;
  };

  const bool in_register = machine_.link != nullptr && cpu_.link() == planted_link(call);
  if (in_register) cpu_.set_link(call.link);
  if (!replace(cpu_.to_bytes(planted_link(call), word), cpu_.to_bytes(call.link, word)) &&
      !in_register) {
    return;  // it is not this context's
  }
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    const Register& r = registers_[i];
    if (call.given[i] == call.own[i]) continue;
    if (r.role != Role::field) replace(call.given[i], call.own[i]);
    // A switch that loses the register leaves another call's pattern in it.
    const Blob found = cpu_.get(r);
    if (found == call.given[i] || origin_of(found, r, call, nullptr).owner)
      cpu_.set(r, call.own[i]);
  }
  withdraw_fp_control(call);
  call.unwound = true;
}

}  // namespace xtc::host::watch
