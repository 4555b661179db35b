#include "cuda/capture/device/init_state.h"

#include <stdlib.h>
#include <string.h>

void init_map_release(InitMap *map)
{
    free(map->states);
    map->states = NULL;
}

bool init_map_resize(InitMap *map, uint64_t size)
{
    if (map->states && size > map->size) {
        uint8_t *states = realloc(map->states, size);
        if (!states) return false;
        memset(states + map->size, INIT_NEVER, size - map->size);
        map->states = states;
    }
    map->size = size;
    return true;
}

static bool spell_out(InitMap *map)
{
    if (map->states) return true;
    map->states = calloc(map->size, 1);
    if (map->states && map->all != INIT_NEVER) memset(map->states, (int)map->all, map->size);
    return map->states != NULL;
}

bool init_map_set(InitMap *map, uint64_t offset, uint64_t size, InitState state)
{
    g_assert(offset + size <= map->size);
    if (size == map->size) {
        init_map_release(map);
        map->all = state;
    }
    if (init_map_is_all(map, state)) return true;
    if (!spell_out(map)) return false;
    memset(map->states + offset, (int)state, size);
    return true;
}

bool init_map_copy(InitMap *to, uint64_t to_offset, const InitMap *from, uint64_t from_offset, uint64_t size)
{
    if (!from->states) return init_map_set(to, to_offset, size, from->all);
    if (!spell_out(to)) return false;
    memmove(to->states + to_offset, from->states + from_offset, size);
    return true;
}

bool init_map_add_owners(InitMap *map, const Blob *owners, uint32_t cell_shift)
{
    if (!spell_out(map)) return false;
    const uint32_t *words = (const uint32_t *)owners->data;
    uint64_t cells = owners->size / sizeof *words;
    for (uint64_t cell = 0; cell < cells; cell++) {
        uint64_t first = cell;
        while (cell < cells && owner_exists(words[cell])) cell++;
        uint64_t start = first << cell_shift, end = MIN(cell << cell_shift, map->size);
        if (start < end) memset(map->states + start, INIT_BY_KERNEL, end - start);
    }
    return true;
}

static InitState state_at(const InitMap *map, uint64_t offset)
{
    return map->states ? map->states[offset] : map->all;
}

// Bytes `start` to `end` hold no padding.
static void add_holes(const InitMap *map, uint64_t start, uint64_t end, uint32_t step, uint64_t least, Holes *holes)
{
    for (uint64_t at = round_up(start, step); at < end; at += step) {
        uint64_t first = at, undefined = 0;
        for (; at < end && state_at(map, at) != INIT_BY_KERNEL; at += step)
            undefined += state_at(map, at) == INIT_NEVER;
        if (at == first || at - first < least) continue;
        if (!holes->count) holes->first = first;
        holes->count += (at - first) / step;
        holes->undefined += undefined;
    }
}

Holes init_map_holes(const InitMap *map, const Shape *shape, ByteRectangle area, uint64_t least)
{
    Holes holes = {0};
    if (init_map_is_all(map, INIT_BY_KERNEL)) return holes;
    bool padded = shape_pitch(shape) != shape_line_bytes(shape);
    uint64_t pitch = padded ? shape_pitch(shape) : shape_bytes(shape), used = padded ? shape_line_bytes(shape) : pitch;
    for (uint64_t row = 0; row < area.height; row++) {
        uint64_t start = area.offset + row * area.pitch, end = MIN(start + area.width, shape_bytes(shape));
        for (uint64_t line = start / pitch * pitch; line < end; line += pitch)
            add_holes(map, MAX(line, start), MIN(line + used, end), element_size(shape->type), least, &holes);
    }
    return holes;
}
