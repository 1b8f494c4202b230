// The defects that both the abi/* checks and `watch` can see, so that both say the same.
// `when` is as in "switch 2, fiber A to the thread".
#pragma once

#include <bit>
#include <span>

#include "harness/rules/defects.hpp"

namespace xtc::rules {

using Bytes = std::span<const unsigned char>;

// What a register should have held, and what it did.
struct Mismatch {
  const Register& r;
  Bytes expected;
  Bytes found;
  std::endian order = std::endian::native;
};

// Who was given a pattern.
struct Owner {
  std::string context;
  const Register* planted_in;
  int switch_number;
};

// Where a wrong value came from, as far as is known.
struct Origin {
  std::optional<Owner> owner{};
  bool is_same_context = false;
  const char* symptom = nullptr;  // for a value that has no owner but is known all the same
};

// SplitMix64's output function, from which the patterns are made.
std::uint64_t scramble(std::uint64_t seed);
// Writes r.size bytes that no other register or switch has.
void write_pattern(unsigned char* bytes, const Register& r, int switch_number);

// "expected 0x10, found 0x20; switch 2, fiber A to the thread"
std::string mismatch(std::uint64_t expected, std::uint64_t found, const std::string& when);

Defect lost_register(const Convention& convention, const Mismatch& values, const Origin& origin,
                     const std::string& when);
Defect changed_reserved_register(const Mismatch& values, const std::string& when);
Defect changed_stack_pointer(Word expected, Word found, const std::string& when);
Defect direction_flag_set(const std::string& when);

// The three values are the field's bits; `others` are those of the context that switched away.
Defect lost_fp_field(const Convention& convention, const FpField& field, Word expected, Word found,
                     Word others, const std::string& when);

// `sp` is the register at a function's first instruction.
std::optional<Defect> misaligned_entry(const StackRules& stack, Word sp,
                                       const std::string& function = "the entry function");

}  // namespace xtc::rules
