#include "cuda/ir/arena.h"

#include <glib.h>
#include <stdalign.h>
#include <stdarg.h>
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
        Arena *chunk = g_malloc0(sizeof *chunk + capacity);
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
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *arena_format(Arena **arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_take(arena, text);
}

char *arena_take(Arena **arena, char *text)
{
    char *copy = arena_copy(arena, text, strlen(text));
    g_free(text);
    return copy;
}

void arena_free(Arena *arena)
{
    while (arena) {
        Arena *older = arena->older;
        g_free(arena);
        arena = older;
    }
}
