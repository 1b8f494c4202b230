// Prints the order in which two fibers ran, and whether a cancel ran a C cleanup handler, which it
// does only if the package's -fexceptions reached this file.
#include <stdio.h>
#include <xtc_async.h>
#include <xtc_loop.h>
#include <xtc_proc.h>

static void print_word(const char* const* word) { printf("%s", *word); }

static intptr_t sleeper(void* unused) {
  (void)unused;
  __attribute__((cleanup(print_word), unused)) const char* word = "unwound";
  printf("first ");
  return xtc_proc_sleep(60 * INT64_C(1000000000));
}

static intptr_t canceller(void* task) {
  printf("second ");
  return xtc_cancel(task);
}

int main(void) {
  xtc_loop_t* loop;
  xtc_task_t* task;
  return xtc_loop_init(&loop) != XTC_OK || xtc_async(loop, sleeper, NULL, &task) != XTC_OK ||
         xtc_async(loop, canceller, task, NULL) != XTC_OK || xtc_loop_run(loop) != XTC_OK ||
         xtc_loop_fini(loop) != XTC_OK;
}
