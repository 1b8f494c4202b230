/* Two fibers take turns on one thread, and each returns a value. */
#include <stdio.h>
#include <xtc_async.h>

static intptr_t count_to_three(void* name) {
  intptr_t sum = 0;
  for (int i = 1; i <= 3; ++i) {
    printf("%s%d ", (const char*)name, i);
    sum += i;
    xtc_yield();
  }
  return sum;
}

int main(void) {
  xtc_loop_t* loop;
  if (xtc_loop_init(&loop) != XTC_OK) return 1;

  xtc_task_t* first;
  intptr_t sum = 0;
  int code = xtc_async(loop, count_to_three, "A", &first);
  if (code == XTC_OK) code = xtc_async(loop, count_to_three, "B", NULL);
  if (code == XTC_OK) code = xtc_loop_run(loop);
  if (code == XTC_OK) code = xtc_await(first, &sum);

  if (code == XTC_OK) {
    printf("sum %d\n", (int)sum);
  } else {
    fprintf(stderr, "%s\n", xtc_strerror(code));
  }
  xtc_loop_fini(loop);
  return code != XTC_OK;
}
