/* A timer cancels a fiber that takes too long, and the fiber's defer frees what it held. */
#include <stdio.h>
#include <stdlib.h>
#include <xtc_async.h>
#include <xtc_proc.h>

static const int64_t millisecond = 1000000;

static void release(void* buffer) {
  free(buffer);
  puts("buffer freed");
}

static void give_up(void* task) { xtc_cancel(task); }

static intptr_t slow_job(void* loop) {
  void* buffer = malloc(4096);
  int code = xtc_defer(release, buffer);
  if (code != XTC_OK) {
    free(buffer);
    return code;
  }
  /* If the job ends first, the timer's cancel does nothing. */
  code = xtc_timer_set(loop, 5 * millisecond, give_up, xtc_task_current(), NULL);
  if (code != XTC_OK) return code;

  puts("working");
  return xtc_proc_sleep(60000 * millisecond);
}

int main(void) {
  xtc_loop_t* loop;
  if (xtc_loop_init(&loop) != XTC_OK) return 1;

  xtc_task_t* job;
  int code = xtc_async(loop, slow_job, loop, &job);
  if (code == XTC_OK) code = xtc_await(job, NULL); /* runs the loop until the job ends */
  puts(code == XTC_E_ABORTED ? "timed out" : xtc_strerror(code));
  xtc_loop_fini(loop);
  return code != XTC_E_ABORTED;
}
