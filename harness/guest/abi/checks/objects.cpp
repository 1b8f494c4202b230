// Hazards that the host finds by reading a user's objects.
#include "harness/guest/abi/objects/facts.hpp"
#include "harness/guest/abi/objects/protection.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {

CHECK("abi/property-note", "No assembly file turns control-flow protection off by saying nothing") {
  if (protection() == nullptr) skip(no_such_hazard);
  require_objects();
  const std::string objects = listed(Topic::no_property_note);
  if (objects.empty()) return require_all_read();
  warn(
      text("there is no .note.gnu.property in %s, which turns %s and %s off for any program that "
           "links it. Add a note that claims what the code supports",
           objects.c_str(), protection()->landing_pads, protection()->shadow_stack));
}

CHECK("abi/text-relocations", "The switch can go in a shared library or a PIE") {
  require_objects();
  const std::string places = listed(Topic::text_relocation);
  if (places.empty()) return require_all_read();
  warn(
      "read-only code or data holds an address that is known only once it is loaded, which keeps "
      "the switch out of a shared library or a PIE: " +
      places + ". Use addresses relative to the program counter, or the GOT and the PLT");
}

CHECK("abi/symbol-types", "On arm, a function's symbol says whether it is Arm or Thumb code") {
#ifndef __arm__
  skip(no_such_hazard);
#endif
  require_objects();
  const std::string symbols = listed(Topic::untyped_function);
  if (symbols.empty()) return require_all_read();
  fail(
      "the linker does not know that this is a function, so a caller in the other instruction set "
      "enters it without changing state: " +
      symbols + ". Add .type NAME, %function");
}

}  // namespace xtc::guest::abi
