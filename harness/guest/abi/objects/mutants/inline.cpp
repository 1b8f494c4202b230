// The same as C++.
#include "inline.c"  // NOLINT(bugprone-suspicious-include)
