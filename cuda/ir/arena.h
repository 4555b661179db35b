// Many small allocations that are freed together. A NULL Arena* is an empty one.
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

// Like GLib's allocations, none of these can fail.
void *arena_allocate(Arena **arena, size_t size);                // zeroed
void *arena_copy(Arena **arena, const void *bytes, size_t size); // a NUL follows the copy
char *arena_format(Arena **arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_take(Arena **arena, char *text); // moves in a string that was to be g_free()d

void arena_free(Arena *arena);
