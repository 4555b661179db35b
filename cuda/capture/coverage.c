#include "cuda/capture/coverage.h"

#include <stdlib.h>
#include <string.h>

void coverage_release(Coverage *coverage)
{
    free(coverage->givers);
    coverage->givers = NULL;
}

bool coverage_resize(Coverage *coverage, uint64_t size)
{
    if (coverage->givers && size > coverage->size) {
        uint8_t *givers = realloc(coverage->givers, size);
        if (!givers) return false;
        memset(givers + coverage->size, GIVEN_NEVER, size - coverage->size);
        coverage->givers = givers;
    }
    coverage->size = size;
    return true;
}

static bool spell_out(Coverage *coverage)
{
    if (coverage->givers) return true;
    coverage->givers = calloc(coverage->size, 1);
    if (coverage->givers && coverage->all != GIVEN_NEVER) memset(coverage->givers, (int)coverage->all, coverage->size);
    return coverage->givers != NULL;
}

bool coverage_set(Coverage *coverage, uint64_t offset, uint64_t size, Giver giver)
{
    if (size == coverage->size) {
        coverage_release(coverage);
        coverage->all = giver;
    }
    if (!coverage->givers && coverage->all == giver) return true;
    if (!spell_out(coverage)) return false;
    memset(coverage->givers + offset, (int)giver, size);
    return true;
}

bool coverage_copy(Coverage *to, uint64_t to_offset, const Coverage *from, uint64_t from_offset, uint64_t size)
{
    if (!from->givers) return coverage_set(to, to_offset, size, from->all);
    if (!spell_out(to)) return false;
    memmove(to->givers + to_offset, from->givers + from_offset, size);
    return true;
}

bool coverage_add_owners(Coverage *coverage, const Blob *owners, uint32_t cell_shift)
{
    if (!spell_out(coverage)) return false;
    const uint32_t *words = (const uint32_t *)owners->data;
    uint64_t cells = owners->size / sizeof *words;
    for (uint64_t cell = 0; cell < cells; cell++) {
        uint64_t first = cell;
        while (cell < cells && owner_exists(words[cell])) cell++;
        uint64_t start = first << cell_shift, end = MIN(cell << cell_shift, coverage->size);
        if (start < end) memset(coverage->givers + start, GIVEN_BY_KERNEL, end - start);
    }
    return true;
}

static Giver giver_at(const Coverage *coverage, uint64_t offset)
{
    return coverage->givers ? coverage->givers[offset] : coverage->all;
}

// Bytes `start` to `end` hold no padding.
static void add_holes(const Coverage *coverage, uint64_t start, uint64_t end, uint32_t step, uint64_t least,
                      Holes *holes)
{
    for (uint64_t at = round_up(start, step); at < end; at += step) {
        uint64_t first = at, undefined = 0;
        for (; at < end && giver_at(coverage, at) != GIVEN_BY_KERNEL; at += step)
            undefined += giver_at(coverage, at) == GIVEN_NEVER;
        if (at == first || at - first < least) continue;
        if (!holes->count) holes->first = first;
        holes->count += (at - first) / step;
        holes->undefined += undefined;
    }
}

Holes coverage_holes(const Coverage *coverage, const Shape *shape, Rectangle area, uint64_t least)
{
    Holes holes = {0};
    if (!coverage->givers && coverage->all == GIVEN_BY_KERNEL) return holes;
    bool padded = shape_pitch(shape) != shape_line_bytes(shape);
    uint64_t pitch = padded ? shape_pitch(shape) : shape_bytes(shape), used = padded ? shape_line_bytes(shape) : pitch;
    for (uint64_t row = 0; row < area.height; row++) {
        uint64_t start = area.offset + row * area.pitch, end = MIN(start + area.width, shape_bytes(shape));
        for (uint64_t line = start / pitch * pitch; line < end; line += pitch)
            add_holes(coverage, MAX(line, start), MIN(line + used, end), element_size(shape->type), least, &holes);
    }
    return holes;
}
