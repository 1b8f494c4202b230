// Beside inline.cpp: both objects get a copy of the one inline function.
#include "twin.hpp"

int count_twice() { return next_number() + next_number(); }
