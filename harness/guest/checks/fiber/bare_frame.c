/* The build compiles this file without unwind tables. */
#include "harness/guest/checks/fiber/c_frames.h"

void call_without_unwind_tables(void (*wait)(void), int* returned) {
  wait();
  *returned = 1;
}
