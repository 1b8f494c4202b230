// How a guest learns that it runs under a debugger, which keeps SIGTRAP for itself.
#pragma once

#include <cstdlib>

namespace xtc::protocol {

inline constexpr const char* debugged_variable = "XTC_GUEST_DEBUGGED";

inline bool is_debugged() { return std::getenv(debugged_variable) != nullptr; }

}  // namespace xtc::protocol
