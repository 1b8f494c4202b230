// An ordinary program on a switch of the `xtc` shape: three fibers take turns at a sum.
#include <stdio.h>
#include <stdlib.h>

extern const size_t xtc_context_size;
void xtc_context_make(void* context, void* stack, size_t size, void (*entry)(void*),
                      void* argument);
void xtc_context_switch(void* from, void* to);

enum { fibers = 3, stack_size = 64 * 1024 };
static void* contexts[fibers + 1];
static long sum;

static void work(void* argument) {
  const long self = (void**)argument - contexts;
  for (long turn = 1;; ++turn) {
    sum += self * turn;
    xtc_context_switch(contexts[self], contexts[(self + 1) % (fibers + 1)]);
  }
}

int main(void) {
  for (int i = 0; i <= fibers; ++i) {
    contexts[i] = aligned_alloc(64, (xtc_context_size + 63) / 64 * 64);
    for (size_t at = 0; at < xtc_context_size; ++at) ((char*)contexts[i])[at] = 0;
    if (i > 0) xtc_context_make(contexts[i], malloc(stack_size), stack_size, work, &contexts[i]);
  }
  for (int round = 0; round < 10; ++round) xtc_context_switch(contexts[0], contexts[1]);
  printf("sum %ld\n", sum);
  return 0;
}
