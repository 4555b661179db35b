#include "cuda/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/util.h"

enum { CHUNK_BYTES = 16 << 10, ALIGNMENT = 8 };

struct Arena {
    Arena *older;
    size_t used, capacity;
    alignas(ALIGNMENT) char bytes[];
};

void *arena_allocate(Arena **arena, size_t size)
{
    size = round_up(size, ALIGNMENT);
    if (!*arena || (*arena)->capacity - (*arena)->used < size) {
        size_t capacity = MAX(size, CHUNK_BYTES);
        Arena *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk) return NULL;
        chunk->older = *arena;
        chunk->capacity = capacity;
        *arena = chunk;
    }
    (*arena)->used += size;
    return (*arena)->bytes + (*arena)->used - size;
}

void *arena_copy(Arena **arena, const void *bytes, size_t size)
{
    void *copy = arena_allocate(arena, size + 1);
    if (copy && size) memcpy(copy, bytes, size);
    return copy;
}

char *arena_format(Arena **arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return NULL;
    char *copy = arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

void arena_free(Arena *arena)
{
    while (arena) {
        Arena *older = arena->older;
        free(arena);
        arena = older;
    }
}
