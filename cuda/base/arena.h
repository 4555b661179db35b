// Many small allocations that are freed together. A NULL Arena* is an empty one.
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

// All give NULL when out of memory.
void *arena_allocate(Arena **arena, size_t size);                // zeroed
void *arena_copy(Arena **arena, const void *bytes, size_t size); // a NUL follows the copy
char *arena_format(Arena **arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

void arena_free(Arena *arena);
