// The same as C++, with what the two copies of it, and the guest, would each define.
#include <string>

#include "inline.c"  // NOLINT(bugprone-suspicious-include)
#include "twin.hpp"

inline int calls;
std::string count_call() { return std::to_string(++calls + next_number()); }
