// The same as C++.
#include "inline.c"
