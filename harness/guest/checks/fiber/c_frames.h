/* Frames compiled as C. Each calls wait(), and sets *returned if that returns. */
#ifndef XTC_GUEST_C_FRAMES_H
#define XTC_GUEST_C_FRAMES_H

#ifdef __cplusplus
extern "C" {
#endif

/* With the flags that the library exports. Its clean-up attribute sets *cleaned. */
void call_through_c(void (*wait)(void), int* cleaned, int* returned);

void call_without_unwind_tables(void (*wait)(void), int* returned);

#ifdef __cplusplus
}
#endif
#endif
