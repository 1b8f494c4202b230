#define RED_ZONE 0
#define CALLEE_AREA 16
#include "power.inc"
