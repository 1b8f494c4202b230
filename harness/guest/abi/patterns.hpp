// The values that the checks plant, and telling afterwards whose a value was.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/guest/abi/convention.hpp"
#include "harness/rules/symptoms.hpp"

namespace xtc::guest::abi {

// Fills for memory, 32 bits at a time. Neither is a valid pointer, but both are values that every
// floating-point control register accepts: reading them by mistake is then one check's finding
// and not a crash in all of them.
constexpr std::uint32_t stack_poison = 0x00005a51;
constexpr std::uint32_t handler_litter = 0x00006b61;

void fill(Word begin, Word end, std::uint32_t pattern);

// Numbers the switches of a process from 1, and remembers which context made each.
int number_next_switch(const std::string& from);

// Gives every callee-saved register a value that no other register or switch has.
void plant_patterns(Snapshot& departure, int switch_number);

// Who was given `bytes`, which were found in `found_in`.
std::optional<Owner> owner_of(const unsigned char* bytes, const Register& found_in);

}  // namespace xtc::guest::abi
