#include "harness/rules/symptoms.hpp"

#include <algorithm>
#include <cstring>

namespace xtc::rules {
namespace {

std::string hex_bytes(Bytes value, std::endian order) {
  std::string digits = "0x";
  for (std::size_t i = 0; i < value.size(); ++i) {
    digits += hex(0x100 | value[order == std::endian::little ? value.size() - 1 - i : i]).substr(3);
  }
  return digits;
}

std::string describe(const Mismatch& values) {
  return values.r.name + (values.r.role == Role::outer_window ? " of the caller's caller" : "") +
         ": expected " + hex_bytes(values.expected, values.order) + ", found " +
         hex_bytes(values.found, values.order);
}

std::string symptom(const Mismatch& values, const Origin& origin) {
  const auto& [r, expected, found, order] = values;
  if (origin.owner) {
    if (origin.owner->planted_in->name != r.name) return "came back with another register's value";
    return origin.is_same_context ? "came back with an older value of its own"
                                  : "came back with the other context's value";
  }
  if (std::all_of(found.begin(), found.end(), [](unsigned char byte) { return byte == 0; })) {
    return "came back as zero, as if restored but never saved";
  }
  if (r.size == 1) return "came back changed";
  if (origin.symptom != nullptr) return origin.symptom;

  const std::size_t half = r.size / 2;
  const bool first_kept = std::memcmp(expected.data(), found.data(), half) == 0;
  const bool last_kept = std::memcmp(&expected[half], &found[half], half) == 0;
  if (!first_kept && !last_kept) return "came back changed";
  const bool lower_kept = first_kept == (order == std::endian::little);
  return std::string("came back without the ") + (lower_kept ? "upper " : "lower ") +
         std::to_string(half * 8) + " bits";
}

}  // namespace

std::uint64_t scramble(std::uint64_t seed) {
  std::uint64_t x = (seed + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

void write_pattern(unsigned char* bytes, const Register& r, int switch_number) {
  if (r.role == Role::field) {
    // Four bits are too few to leave to chance: never zero, and unlike those of nearby switches
    // and of the other fields.
    *bytes = 1 + (switch_number + 5 * r.offset) % 15;
    return;
  }
  for (std::size_t done = 0; done < r.size; done += 8) {
    const std::uint64_t value = scramble(std::uint64_t(switch_number) << 16 | (r.offset + done));
    std::memcpy(bytes + done, &value, std::min(sizeof value, r.size));
  }
}

std::string mismatch(std::uint64_t expected, std::uint64_t found, const std::string& when) {
  return "expected " + hex(expected) + ", found " + hex(found) + "; " + when;
}

Defect lost_register(const Convention& convention, const Mismatch& values, const Origin& origin,
                     const std::string& when) {
  std::string detail = describe(values);
  if (const auto& owner = origin.owner) {
    detail += ", which " + owner->context + " had in " + owner->planted_in->name + " at switch " +
              std::to_string(owner->switch_number);
  }
  return {values.r.name, symptom(values, origin), detail + "; " + when,
          std::string(convention.callee_saved) + " are callee-saved", true};
}

Defect changed_reserved_register(const Mismatch& values, const std::string& when) {
  return {values.r.name, "changed", describe(values) + "; " + when,
          values.r.name + " is reserved, and holds the same value in every context", true};
}

Defect changed_stack_pointer(Word expected, Word found, const std::string& when) {
  return {"stack pointer", "the stack pointer came back changed",
          rules::mismatch(expected, found, when), "a call leaves the stack pointer where it was"};
}

Defect direction_flag_set(const std::string& when) {
  return {"direction flag", "the direction flag is set", when,
          "the direction flag is clear at every entry and return"};
}

Defect lost_fp_field(const Convention& convention, const FpField& field, Word expected, Word found,
                     Word others, const std::string& when) {
  return {"fp leak",
          std::string(field.name) + (found == others ? " leaks from one context into the next"
                                                     : " is not kept across a switch"),
          "under the mask " + hex(field.mask) + ": " + rules::mismatch(expected, found, when),
          convention.fp.rule};
}

std::optional<Defect> misaligned_entry(const StackRules& stack, Word sp,
                                       const std::string& function) {
  if ((sp + stack.bias + stack.return_address) % stack.alignment == 0) return std::nullopt;
  const auto residue = [&](Word value) {
    return std::to_string(value % stack.alignment) + " mod " + std::to_string(stack.alignment);
  };
  const bool lacks_bias = stack.bias != 0 && sp % 2 == 0;
  return Defect{
      "alignment",
      function + (lacks_bias ? "'s stack pointer has no bias" : " starts with a misaligned stack"),
      "the stack pointer is " + hex(sp) + ", which is " + residue(sp),
      stack.bias != 0
          ? "the stack pointer plus its bias of " + std::to_string(stack.bias) + " is " + residue(0)
          : "at a function's first instruction the stack pointer is " +
                residue(-stack.return_address)};
}

}  // namespace xtc::rules
