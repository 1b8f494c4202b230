#define RED_ZONE 288
#define CALLEE_AREA 32
#include "power.inc"
