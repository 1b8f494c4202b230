#define RED_ZONE 288
#define CALLEE_AREA 112
#include "power.inc"
