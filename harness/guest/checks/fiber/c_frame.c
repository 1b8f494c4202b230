#include "harness/guest/checks/fiber/c_frames.h"

static void set_flag(int** flag) { **flag = 1; }

void call_through_c(void (*wait)(void), int* cleaned, int* returned) {
  __attribute__((cleanup(set_flag), unused)) int* guard = cleaned;
  wait();
  *returned = 1;
}
