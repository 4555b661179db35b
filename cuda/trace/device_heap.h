// The device heap: malloc and free in a kernel. Both back ends compile this.
//
// The heap is a kernel's first __device__ variable. Its books lie before the window's bytes, where no kernel can harm
// them: a HeapHeader, and then a mark for each granule. A chunk has a power of two of granules: a head, the block that
// was asked for, and a gap as long as that block. Freed chunks are left alone until the heap has grown large, so that a
// stale pointer is seen as one.
#pragma once

#include "cuda/trace/tally.h"

enum { HEAP_WINDOW = FIRST_GLOBAL_WINDOW, HEAP_GRANULE = 16, HEAP_HEAD_GRANULES = 4, HEAP_LONGEST_GAP = 4096 };
enum { HEAP_CLASSES = 28, HEAP_STRIPES = 512, HEAP_FRESH_BYTES = 32 << 20 };
enum { HEAP_BLOCK_OVERHEAD = 32 }; // less than a GPU's, so that a heap runs out here only if it would there

// A mark's low bits count the granule's bytes that are in a block. The granule just before a block has MARK_OF_HEAD,
// and above that its chunk's class. A free chunk's first mark has there the link to the next. A block's own
// granules have there a bit for each byte that has been written (cuda/checks/check_unset_heap.c).
enum { MARK_BYTES = 31, MARK_OF_FREED = 32, MARK_OF_HEAD = 64, MARK_SHIFT = 7 };

typedef struct {
    uint64_t top;         // the bytes that chunks have taken; it may overshoot
    uint64_t live, limit; // with overheads
    uint64_t spare[5];
    uint64_t free_chunks[HEAP_STRIPES][HEAP_CLASSES]; // a count of changes, and then a link: 0, or a chunk's number + 1
} HeapHeader;

PORTABLE uint32_t *heap_marks(const Window *heap)
{
    return (uint32_t *)heap->data - heap->size / HEAP_GRANULE;
}

PORTABLE HeapHeader *heap_header(const Window *heap)
{
    return (HeapHeader *)heap_marks(heap) - 1;
}

// Whether an access that is within the window lies in a block.
PORTABLE bool heap_holds(const Window *heap, uint64_t offset, uint32_t size)
{
    uint64_t last = offset + size - 1;
    const uint32_t *marks = heap_marks(heap);
    return (PEEK(&marks[offset / HEAP_GRANULE]) & MARK_BYTES) &&
           last % HEAP_GRANULE < (PEEK(&marks[last / HEAP_GRANULE]) & MARK_BYTES);
}

PORTABLE uint64_t heap_next_list(uint64_t list, uint32_t link)
{
    return ((list >> 32) + 1) << 32 | link;
}

// Gives a link.
PORTABLE uint32_t heap_pop(const Window *heap, uint64_t *list)
{
    for (uint64_t found = PEEK(list); (uint32_t)found;) {
        order_memory();
        uint32_t next = PEEK(&heap_marks(heap)[(size_t)((uint32_t)found - 1) * HEAP_HEAD_GRANULES]) >> MARK_SHIFT;
        uint64_t expected = found;
        found = atomic_swap_if64(list, expected, heap_next_list(expected, next));
        if (found == expected) return (uint32_t)found;
    }
    return 0;
}

PORTABLE uint32_t heap_find_chunk(const Window *heap, HeapTally *tally, uint32_t size_class, uint32_t thread)
{
    HeapHeader *header = heap_header(heap);
    uint64_t bytes = (uint64_t)HEAP_GRANULE << size_class;
    uint32_t link = PEEK(&header->top) < HEAP_FRESH_BYTES
                        ? 0
                        : heap_pop(heap, &header->free_chunks[thread % HEAP_STRIPES][size_class]);
    if (!link && PEEK(&header->top) + bytes <= heap->size) {
        uint64_t start = atomic_add64(&header->top, bytes);
        if (start + bytes <= heap->size) {
            atomic_raise64(&tally->top, start + bytes);
            return (uint32_t)(start / HEAP_GRANULE / HEAP_HEAD_GRANULES) + 1;
        }
    }
    for (uint32_t i = 0; !link && i < HEAP_STRIPES; i++)
        link = heap_pop(heap, &header->free_chunks[(thread + i) % HEAP_STRIPES][size_class]);
    order_memory();
    return link;
}

// The block's address, or 0.
PORTABLE uint64_t heap_allocate(const Window *heap, HeapTally *tally, uint64_t size, uint32_t thread,
                                uint32_t instruction)
{
    HeapHeader *header = heap_header(heap);
    atomic_set_bits(&tally->flags, HEAP_CHANGED);
    uint64_t granules = (MIN(size, header->limit) + HEAP_GRANULE - 1) / HEAP_GRANULE,
             cost = granules * HEAP_GRANULE + HEAP_BLOCK_OVERHEAD;
    bool possible = cost <= header->limit;
    if (!possible || atomic_add64(&header->live, cost) + cost > header->limit) {
        if (possible) atomic_add64(&header->live, 0 - cost);
        atomic_add64(&tally->refusals, 1);
        culprit_note(&tally->first_refused, thread, instruction);
        return 0;
    }
    uint32_t size_class = 3;
    while (1ULL << size_class < HEAP_HEAD_GRANULES + granules + MIN(granules, (uint64_t)HEAP_LONGEST_GAP)) size_class++;
    uint32_t link = size_class < HEAP_CLASSES ? heap_find_chunk(heap, tally, size_class, thread) : 0;
    if (!link) {
        atomic_set_bits(&tally->flags, HEAP_OVERFLOWED);
        return 0;
    }
    uint64_t first = (uint64_t)link * HEAP_HEAD_GRANULES;
    uint32_t *marks = heap_marks(heap) + first;
    marks[-1] = MARK_OF_HEAD | size_class << MARK_SHIFT;
    for (uint64_t i = 0; i < granules; i++) marks[i] = (uint32_t)MIN(size - i * HEAP_GRANULE, (uint64_t)HEAP_GRANULE);
    for (uint64_t i = granules; PEEK(&marks[i]) == MARK_OF_FREED; i++) marks[i] = 0;
    return window_address(HEAP_WINDOW) + first * HEAP_GRANULE;
}

PORTABLE void heap_release(const Window *heap, HeapTally *tally, uint64_t address, uint32_t thread,
                           uint32_t instruction)
{
    if (!address) return;
    uint64_t offset = address - window_address(HEAP_WINDOW), first = offset / HEAP_GRANULE;
    bool plausible = first && offset < heap->size && offset % HEAP_GRANULE == 0;
    uint32_t *marks = heap_marks(heap) + (plausible ? first : 0);
    uint32_t head = plausible && PEEK(&marks[-1]) & MARK_OF_HEAD ? atomic_or32(&marks[-1], MARK_OF_FREED) : 0;
    if (!head || head & MARK_OF_FREED) {
        culprit_note(head ? &tally->first_freed_again : &tally->first_stray_free, thread, instruction);
        return;
    }
    atomic_set_bits(&tally->flags, HEAP_CHANGED);
    uint64_t granules = 0;
    for (; PEEK(&marks[granules]) & MARK_BYTES; granules++) marks[granules] = MARK_OF_FREED;
    HeapHeader *header = heap_header(heap);
    atomic_add64(&header->live, 0 - (granules * HEAP_GRANULE + HEAP_BLOCK_OVERHEAD));
    uint64_t *list = &header->free_chunks[thread % HEAP_STRIPES][head >> MARK_SHIFT];
    for (uint64_t found = PEEK(list), expected = ~found; found != expected;) {
        expected = found;
        marks[-HEAP_HEAD_GRANULES] = (uint32_t)expected << MARK_SHIFT;
        order_memory();
        found = atomic_swap_if64(list, expected, heap_next_list(expected, (uint32_t)(first / HEAP_HEAD_GRANULES)));
    }
}
