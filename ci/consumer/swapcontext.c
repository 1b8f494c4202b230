/* A program for the Action to watch, which any target's C compiler builds alone. */
#include <ucontext.h>

static ucontext_t thread, fiber;
static char stack[1 << 16];
static int turns;

static void take_turns(void) {
  for (;;) {
    ++turns;
    swapcontext(&fiber, &thread);
  }
}

int main(void) {
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = sizeof stack;
  makecontext(&fiber, take_turns, 0);
  while (turns < 5) swapcontext(&thread, &fiber);
  return 0;
}
