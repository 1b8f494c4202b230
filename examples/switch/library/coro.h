// A coroutine library as many are: it allocates its own stacks, and a coroutine can only yield to
// whoever resumed it.
#pragma once

#include <stddef.h>

struct coro;

// Null if there is no memory.
struct coro* coro_create(void (*function)(void*), void* argument, size_t stack_size);
void coro_resume(struct coro* coro);
void coro_yield(struct coro* self);
void coro_free(struct coro* coro);
