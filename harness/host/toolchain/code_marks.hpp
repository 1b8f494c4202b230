// Tells the guest which of the user's instructions a compiler wrote, and which of those are calls.
// Only the compiler's own listing still shows where inline assembly begins and ends.
#pragma once

#include <string>
#include <string_view>

namespace xtc::host {

// Adds local labels to the output of `-S -g`, and the table of them that
// guest/abi/glue/compiled_code.hpp describes. No instruction changes.
std::string mark_compiled_code(std::string_view listing, bool windows);

}  // namespace xtc::host
