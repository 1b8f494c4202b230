// Resumes on a second thread a context that the first has suspended.
#include <pthread.h>
#include <unistd.h>

void xtc_context_make(void* context, void* stack, size_t size, void (*entry)(void*),
                      void* argument);
void xtc_context_switch(void* from, void* to);

static _Alignas(64) char thread[1024], fiber[1024], stack[65536];

static void run(void* unused) {
  (void)unused;
  xtc_context_switch(fiber, thread);
  // Nothing that needs the thread's own variables, which it may have lost.
  _exit(write(STDOUT_FILENO, "moved\n", 6) != 6);
}

static void* resume(void* unused) {
  xtc_context_switch(thread, fiber);
  return unused;
}

int main(void) {
  xtc_context_make(fiber, stack, sizeof stack, run, NULL);
  resume(NULL);
  pthread_t second;
  return pthread_create(&second, NULL, resume, NULL) || pthread_join(second, NULL);
}
