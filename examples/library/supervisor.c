/* A process starts a worker, hears when it fails, and starts another. */
#include <stdio.h>
#include <xtc_proc.h>

static void worker(void* unused) {
  (void)unused;
  void* message;
  if (xtc_recv(&message, NULL, -1) != XTC_OK) xtc_exit_self(1);
  const int divisor = *(const int*)message;
  xtc_free(message);

  if (divisor == 0) {
    xtc_exit_self(2);
  } else {
    printf("12 / %d = %d\n", divisor, 12 / divisor);
  }
}

/* Gives the worker's exit reason, or an error. */
static int run_worker(int divisor) {
  const xtc_proc_opts_t options = {.name = "worker"};
  xtc_pid_t pid;
  void* notice;
  size_t size;
  int code = xtc_proc_spawn(xtc_loop_current(), worker, NULL, &options, &pid);
  if (code == XTC_OK) code = xtc_monitor(pid, NULL);
  if (code == XTC_OK) code = xtc_send(pid, &divisor, sizeof divisor);
  if (code == XTC_OK) code = xtc_recv(&notice, &size, -1);
  if (code != XTC_OK) return code;

  int reason;
  code = xtc_down_decode(notice, size, NULL, &reason);
  xtc_free(notice);
  return code == XTC_OK ? reason : code;
}

static void supervisor(void* unused) {
  (void)unused;
  for (int divisor = 0; divisor <= 2; ++divisor) {
    const int reason = run_worker(divisor);
    if (reason != 0) printf("worker failed with reason %d\n", reason);
  }
}

int main(void) {
  xtc_loop_t* loop;
  if (xtc_loop_init(&loop) != XTC_OK) return 1;
  int code = xtc_proc_spawn(loop, supervisor, NULL, NULL, NULL);
  if (code == XTC_OK) code = xtc_loop_run(loop);
  xtc_loop_fini(loop);
  return code != XTC_OK;
}
