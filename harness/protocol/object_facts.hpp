// What the host reads in a user's objects. It links these into the guest as a table, so that the
// checks can hold them against the running switch.
#pragma once

#include <cstdint>

namespace xtc::protocol {

// The comments say what a fact's text is.
enum class Topic : std::uintptr_t {
  end,
  inspected,         // nothing; there are ELF objects
  unreadable,        // a file
  code,              // the object; one fact for each executable section
  role,              // the role; the fact has the address of its function
  executable_stack,  // the object
  no_stack_note,     // the object
  no_property_note,  // the object
  text_relocation,   // where it is
  untyped_function,  // the symbol and its object
  inlined,           // nothing; the fact has the address of an xtc_inlined_switch
  not_inlined,       // why not
  inlining_error,    // the compiler's words
  variable,          // its name, or its section's; it is writable, and not thread-local
};

// What a property note claims.
enum Claim : std::uintptr_t { landing_pads = 1, shadow_stack = 2, return_signing = 4 };

// Every member is one word of the guest's.
struct ObjectFact {
  Topic topic;
  const char* text;
  std::uintptr_t address;
  std::uintptr_t size;
  std::uintptr_t claims;
};

}  // namespace xtc::protocol
